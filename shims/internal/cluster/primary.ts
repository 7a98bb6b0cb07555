// The primary binds each port once and hands it to the workers, of which the first that is idle accepts.

import * as pipes from "binding:pipes";
import fs from "fs";
import { BareDescriptor } from "internal/child_process/handles";
import { fork as forkProcess } from "internal/child_process/spawn";
import { type Notice, notify, onNotice, Worker, type WorkerProcess } from "internal/cluster/worker";
import { EventEmitter } from "internal/events/emitter";
import { bindDirectly, type Binding } from "internal/net/sharing";
import { process } from "internal/process/object";
import { nextTick } from "internal/ticks";

export const cluster = Object.assign(new EventEmitter(), {
  isWorker: false,
  isPrimary: true,
  isMaster: true,
  Worker,
  worker: undefined as Worker | undefined,
  workers: {} as Record<number, Worker>,
  settings: {} as Record<string, unknown>,
  SCHED_NONE: 1,
  SCHED_RR: 2,
  schedulingPolicy: 1,
  setupPrimary,
  setupMaster: setupPrimary,
  fork,
  disconnect,
});

const shared = new Map<string, { fd: number; binding: Binding; users: Set<Worker> }>();
let lastId = 0;
let whenAllGone: (() => void)[] = [];

function setupPrimary(options?: object): void {
  const defaults = { args: process.argv.slice(2), exec: process.argv[1], execArgv: process.execArgv, silent: false };
  const settings = (cluster.settings = { ...defaults, ...cluster.settings, ...options });
  nextTick(() => cluster.emit("setup", settings));
}

function share(worker: Worker, { key, binding, request }: Notice & { act: "bind" }): void {
  const fd = shared.get(key)?.fd ?? bindDirectly(binding);
  if (fd < 0) return notify(worker, { act: "bound", request, status: fd });
  if (!shared.has(key)) shared.set(key, { fd, binding, users: new Set() });
  shared.get(key)!.users.add(worker);
  notify(worker, { act: "bound", request, status: 0 }, new BareDescriptor(fd));
}

function unshare(worker: Worker, key: string): void {
  const entry = shared.get(key);
  if (!entry?.users.delete(worker) || entry.users.size > 0) return;
  shared.delete(key);
  pipes.close(entry.fd);
  const { host, port } = entry.binding;
  if (port === undefined && !host.startsWith("\0")) fs.rmSync(host, { force: true });
}

function announce(worker: Worker, event: string, ...details: unknown[]): void {
  worker.emit(event, ...details);
  cluster.emit(event, worker, ...details);
}

function onWorkerNotice(worker: Worker, notice: Notice): void {
  if (notice.act === "bind") share(worker, notice);
  else if (notice.act === "unbind") unshare(worker, notice.key);
  else if (notice.act === "leaving") worker.exitedAfterDisconnect = true;
  else if (notice.act === "online") announce(worker, (worker.state = "online"));
  else if (notice.act === "listening") announce(worker, (worker.state = "listening"), notice.address);
}

function onGone(worker: Worker, state: string, event: string, details: unknown[]): void {
  for (const key of shared.keys()) unshare(worker, key);
  if (worker.isDead() && !worker.isConnected()) delete cluster.workers[worker.id];
  worker.exitedAfterDisconnect ??= false;
  worker.state = state;
  announce(worker, event, ...details);
  if (Object.keys(cluster.workers).length === 0) runWaiters();
}

function runWaiters(): void {
  const waiters = whenAllGone;
  whenAllGone = [];
  for (const waiter of waiters) waiter();
}

function fork(env?: object): Worker {
  setupPrimary();
  const id = ++lastId;
  const { exec, args, ...options } = cluster.settings;
  const child = forkProcess(exec, args, { ...options, env: { ...process.env, ...env, NODE_UNIQUE_ID: `${id}` } });
  const worker = (cluster.workers[id] = new Worker({ id, process: child as unknown as WorkerProcess }));
  worker.on("message", (...message: unknown[]) => cluster.emit("message", worker, ...message));
  child.once("exit", (...ending: unknown[]) => onGone(worker, "dead", "exit", ending));
  child.once("disconnect", () => onGone(worker, "disconnected", "disconnect", []));
  onNotice(worker, (notice) => onWorkerNotice(worker, notice));
  nextTick(() => cluster.emit("fork", worker));
  return worker;
}

function disconnect(callback?: unknown): void {
  const workers = Object.values(cluster.workers);
  if (typeof callback === "function") whenAllGone.push(callback as () => void);
  if (workers.length === 0) nextTick(runWaiters);
  for (const worker of workers) if (worker.isConnected()) worker.disconnect();
}
