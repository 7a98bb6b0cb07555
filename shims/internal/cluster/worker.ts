// `cluster.Worker`, as both the primary and the worker itself see it.

import type { Endpoint } from "internal/child_process/ipc";
import { EventEmitter } from "internal/events/emitter";
import type { Binding } from "internal/net/sharing";

export const COMMAND = "NODE_CLUSTER";

/** What the two sides tell each other. A worker numbers its requests to bind. */
export type Notice =
  | { act: "online" | "leave" | "leaving" }
  | { act: "bind"; request: number; key: string; binding: Binding }
  | { act: "bound"; request: number; status: number }
  | { act: "listening"; address: object }
  | { act: "unbind"; key: string };

export type WorkerProcess = Endpoint & {
  exitCode?: number | null;
  signalCode?: string | null;
  kill(signal?: unknown): unknown;
};

export class Worker extends EventEmitter {
  readonly id: number;
  readonly process: WorkerProcess;
  state: string;
  exitedAfterDisconnect: boolean | undefined = undefined;

  constructor(options: { id?: number; state?: string; process?: WorkerProcess } = {}) {
    super();
    this.id = options.id ?? 0;
    this.state = options.state ?? "none";
    this.process = options.process!;
    for (const event of ["error", "message"])
      this.process?.on(event, (...args: unknown[]) => this.emit(event, ...args));
  }

  send(message: unknown, ...rest: unknown[]): boolean {
    return this.process.send(message, ...rest);
  }

  isConnected(): boolean {
    return this.process.connected;
  }

  isDead(): boolean {
    return (this.process.exitCode ?? this.process.signalCode ?? null) !== null;
  }

  kill(signal: unknown = "SIGTERM"): void {
    this.destroy(signal);
  }

  destroy(signal: unknown = "SIGTERM"): void {
    this.process.kill(signal);
  }

  disconnect(): this {
    this.exitedAfterDisconnect = true;
    notify(this, { act: "leave" });
    return this;
  }
}

export function notify(worker: Worker, notice: Notice, handle?: unknown): void {
  // The other side may be gone already, which its exit will tell.
  if (worker.isConnected()) worker.process.send({ cmd: COMMAND, ...notice }, handle, undefined, () => {});
}

export function onNotice(worker: Worker, listener: (notice: Notice, fd: number | undefined) => void): void {
  worker.process.on("internalMessage", (message: Notice & { cmd: string }, fd: number | undefined) => {
    if (message.cmd === COMMAND) listener(message, fd);
  });
}
