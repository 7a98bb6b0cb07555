// Starts a thread, and hears what it reports. `Worker` and the thread of `module.register` are built on it.

import * as kernel from "binding:kernel";
import * as pipes from "binding:pipes";
import { errnoName } from "internal/errno";
import { Watcher } from "internal/loop";
import { startedAt, timeOrigin } from "internal/process/clock";
import { process } from "internal/process/object";
import { serializeMessage } from "internal/serializer/message";
import { signalNumbers } from "internal/signal_names";
import { joinBus } from "internal/worker/bus";
import { Endpoint, valueOf } from "internal/worker/endpoint";
import { ERR_WORKER_INIT_FAILED } from "internal/worker/errors";
import { environmentData, thread } from "internal/worker/identity";
import { openSockets } from "internal/worker/link";
import type { Port } from "internal/worker/port";
import { Receiver } from "internal/worker/receiver";
import type { Thrown } from "internal/worker/thrown";

/** The first argument of a process that is a thread. Its control socket and its bus follow the standard streams. */
export const THREAD_FLAG = "--nodecell-thread";
export const CONTROL_FD = 3;
export const BUS_FD = 4;

const NODE = "/usr/local/bin/node";
/** Only the main thread can count its workers, so the workers of workers are numbered by their pids, from here. */
const NESTED_IDS = 1 << 20;

export interface Job {
  kind: "file" | "url" | "code" | "hooks";
  /** The path, URL or code. */
  entry: string;
  argv: string[];
  execArgv: string[];
  env: Record<string, string | undefined>;
  sharesEnvironment: boolean;
  name: string;
  workerData?: unknown;
  parentPort?: Port;
  hasStdin?: boolean;
  resourceLimits: Record<string, number>;
}

export interface Briefing extends Job {
  pid: number;
  clock: { startedAt: number; origin: number };
  environmentData: Map<unknown, unknown>;
}

/** From a thread to its parent. */
export type Report =
  | { kind: "online" }
  | { kind: "stdout" | "stderr"; chunk: Uint8Array | string }
  | { kind: "error"; thrown: Thrown }
  | { kind: "exit"; code: number }
  | { kind: "answer"; serial: number; value?: unknown; thrown?: Thrown };

/** From a parent to its thread, after the briefing and the id. */
export type Order =
  | { kind: "stdin"; chunk: Uint8Array | null }
  | { kind: "question"; serial: number; topic: string; args: unknown[] };

export interface Supervisor {
  onReport(report: Report): void;
  /** `signal` is 0 if it ended by itself. */
  onExit(status: number, signal: number): void;
}

let lastId = 0;

export class Thread {
  readonly id: number;
  readonly pid: number;
  readonly control: Receiver;
  /** Delivers what it has broadcast, or changed in a shared environment. */
  readonly drainBus: () => void;
  readonly #exit: Watcher;
  #hasEnded = false;

  constructor(job: Job, transferList: unknown[], supervisor: Supervisor, resource?: object) {
    const clock = { startedAt, origin: timeOrigin() };
    const briefing = serializeMessage({ ...job, pid: process.pid, clock, environmentData }, transferList);
    const [control, bus] = [openSockets(), openSockets()];
    const standard = [0, 1, 2].map((fd) => (typeof pipes.kind(fd) === "number" ? undefined : fd));
    const child = kernel.spawn({
      file: NODE,
      args: [process.argv0, THREAD_FLAG],
      env: [],
      cwd: undefined,
      descriptors: [...standard, control[1], bus[1]],
      detached: false,
      attached: true,
    });
    for (const fd of typeof child === "number" ? [...control, ...bus] : [control[1], bus[1]]) pipes.close(fd);
    if (typeof child === "number") throw new ERR_WORKER_INIT_FAILED(errnoName(child));

    this.pid = child[0];
    this.id = thread.isMainThread ? ++lastId : NESTED_IDS + this.pid;
    this.drainBus = joinBus(Endpoint.over(bus[0]), this.id, job.sharesEnvironment);
    const endpoint = Endpoint.over(control[0]);
    this.control = new Receiver(endpoint, { onMessage: (message) => supervisor.onReport(valueOf(message)) });
    this.control.isStarted = true;
    this.#exit = new Watcher(child[1], "Worker", resource);
    this.#watchExit(supervisor);
    try {
      endpoint.send(briefing);
    } catch (error) {
      this.#exit.close();
      pipes.close(child[1]);
      this.kill();
      throw error;
    }
    endpoint.post(this.id);
  }

  #watchExit(supervisor: Supervisor): void {
    this.#exit.whenReadable(() => {
      const ending = kernel.wait(this.#exit.fd);
      if (typeof ending === "number") return this.#watchExit(supervisor);
      this.#hasEnded = true;
      this.control.drain();
      this.drainBus();
      supervisor.onExit(...ending);
      this.#exit.close();
      pipes.close(this.#exit.fd);
    });
  }

  set isReferenced(isOn: boolean) {
    if (isOn) this.#exit.ref();
    else this.#exit.unref();
  }

  order(order: Order, transferList?: unknown[]): void {
    this.control.endpoint?.post(order, transferList);
  }

  kill(): void {
    if (!this.#hasEnded) kernel.kill(this.pid, signalNumbers.SIGKILL);
  }
}
