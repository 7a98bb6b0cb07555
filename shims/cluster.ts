// The worker's side is here. The primary's is in `internal/cluster/primary`.

import "internal/child_process/ipc";
import { cluster } from "internal/cluster/primary";
import { notify, onNotice, Worker, type WorkerProcess } from "internal/cluster/worker";
import type { EventEmitter } from "internal/events/emitter";
import type { Address } from "internal/net/handle";
import { type Binding, bindThrough } from "internal/net/sharing";
import path from "path";
import { process } from "internal/process/object";
import { onStart } from "internal/startup";

type Server = EventEmitter & { close(callback: () => void): void; address(): Address | string | null };

/** The servers and UDP sockets that listen on the primary's ports. */
const servers = new Set<Server>();
const replies = new Map<number, (fd: number) => void>();
/** The Nth server that a worker binds to an address shares the port with every other worker's Nth. */
const keysInUse = new Set<string>();
let lastRequest = 0;

class OwnWorker extends Worker {
  override disconnect(): this {
    if (this.state === "disconnecting") return this;
    this.state = "disconnecting";
    this.exitedAfterDisconnect = true;
    notify(this, { act: "leaving" });
    const closed = Array.from(servers, (server) => new Promise<void>((done) => server.close(done)));
    void Promise.allSettled(closed).then(() => this.isConnected() && this.process.disconnect());
    return this;
  }

  override destroy(): void {
    this.exitedAfterDisconnect = true;
    notify(this, { act: "leaving" });
    process.exit(0);
  }
}

function announceListening(worker: Worker, server: Server, { kind, host, port }: Binding): void {
  const isAnyAddress = host === "::" || host === "0.0.0.0";
  const family = port === undefined ? -1 : host.includes(":") && host !== "::" ? 6 : 4;
  const address = {
    addressType: kind === "stream" ? family : kind,
    address: isAnyAddress ? null : host,
    port: Object(server.address()).port ?? -1,
  };
  worker.state = "listening";
  notify(worker, { act: "listening", address });
}

function requestBinding(
  worker: Worker,
  given: Binding,
  server: Server,
  done: (fd: number, isOwn: boolean) => void,
): void {
  const binding =
    given.port === undefined && !given.host.startsWith("\0") ? { ...given, host: path.resolve(given.host) } : given;
  let key = JSON.stringify(binding);
  while (keysInUse.has(key)) key += "+";
  keysInUse.add(key);
  replies.set(++lastRequest, (fd) => {
    if (fd < 0) keysInUse.delete(key);
    else {
      servers.add(server);
      server.once("listening", () => announceListening(worker, server, given));
      server.once(
        "close",
        () => servers.delete(server) && keysInUse.delete(key) && notify(worker, { act: "unbind", key }),
      );
    }
    done(fd, false);
  });
  notify(worker, { act: "bind", request: lastRequest, key, binding });
}

function becomeWorker(id: number): void {
  const worker = new OwnWorker({ id, state: "online", process: process as unknown as WorkerProcess });
  Object.assign(cluster, { isWorker: true, isPrimary: false, isMaster: false, worker, workers: undefined });
  bindThrough((binding, server, done) => requestBinding(worker, binding, server as Server, done));
  onNotice(worker, (notice, fd) => {
    if (notice.act === "leave") worker.disconnect();
    if (notice.act !== "bound") return;
    replies.get(notice.request)!(fd ?? notice.status);
    replies.delete(notice.request);
  });
  process.once("disconnect", () => {
    worker.emit("disconnect");
    // The primary has died.
    if (!worker.exitedAfterDisconnect) process.exit(0);
  });
  notify(worker, { act: "online" });
}

onStart(() => {
  const id = process.env.NODE_UNIQUE_ID;
  if (id === undefined || !process.connected) return;
  delete process.env.NODE_UNIQUE_ID;
  becomeWorker(Number(id));
});

export default cluster;
