// The `Worker` class.

import { channel } from "internal/diagnostics/channel";
import { ERR_FEATURE_UNAVAILABLE_ON_PLATFORM } from "internal/errors";
import { EventEmitter } from "internal/events/emitter";
import { process } from "internal/process/object";
import { Readable } from "internal/stream/readable";
import { Writable } from "internal/stream/writable";
import { nextTick } from "internal/ticks";
import { warnDeprecated } from "internal/util/deprecate";
import { assertNumber, assertObject } from "internal/validate";
import { ERR_WORKER_NOT_RUNNING, ERR_WORKER_OUT_OF_MEMORY } from "internal/worker/errors";
import { readJob, type WorkerOptions } from "internal/worker/job";
import { checkPortsAreOpen, openChannel, type Port, receiverOf } from "internal/worker/port";
import { type Report, Thread } from "internal/worker/thread";
import { unpackThrown } from "internal/worker/thrown";

/** How a process ends when the sandbox's memory is spent. */
const OUT_OF_MEMORY = 134;
const created = channel("worker_threads");

type Output = "stdout" | "stderr";
type CpuUsage = Record<"user" | "system", number>;

export class Worker extends EventEmitter {
  #thread: Thread | undefined;
  readonly #port: Port;
  readonly #name: string;
  readonly #limits: Record<string, number>;
  readonly #stdin: Writable | null = null;
  /** Each is made when it is asked for. Until then, text goes straight to this thread's own stream. */
  readonly #outputs: Partial<Record<Output, Readable>> = {};
  readonly #questions = new Map<number, PromiseWithResolvers<unknown>>();
  #lastSerial = 0;
  /** `undefined` once it has exited. */
  #isReferenced: boolean | undefined = true;
  #isOnline = false;
  #exitCode: number | undefined;

  constructor(filename: unknown, options: WorkerOptions = {}) {
    super();
    const job = readJob(filename, options);
    const transferList = [...((options.transferList ?? []) as unknown[])];
    checkPortsAreOpen(transferList);
    const [port, parentPort] = openChannel();
    const supervisor = { onReport: this.#onReport.bind(this), onExit: this.#onExit.bind(this) };
    const resource = { hasRef: () => this.#isReferenced };
    const thread = (this.#thread = new Thread(
      { ...job, parentPort },
      [parentPort, ...transferList],
      supervisor,
      resource,
    ));
    [this.#port, this.#name, this.#limits] = [port, job.name, job.resourceLimits];

    for (const type of ["message", "messageerror"]) port.on(type, (value: unknown) => this.emit(type, value));
    receiverOf(port)!.beforeDelivery = () => {
      if (!this.#isOnline) thread.control.drain();
      if (job.sharesEnvironment) thread.drainBus();
    };
    port.unref();
    this.on("newListener", (type: unknown) => type === "message" && this.listenerCount(type) === 0 && port.ref());
    this.on("removeListener", (type: unknown) => type === "message" && this.listenerCount(type) === 0 && port.unref());

    for (const name of ["stdout", "stderr"] as const)
      if (options[name]) this.#outputs[name] = new Readable({ read() {} });
    if (job.hasStdin) {
      const send = (chunk: unknown, done: () => void): void => {
        thread.order({ kind: "stdin", chunk: chunk as Uint8Array | null });
        done();
      };
      this.#stdin = new Writable({ write: (chunk, _, done) => send(chunk, done), final: (done) => send(null, done) });
    }
    nextTick(() => process.emit("worker", this));
    if (created.hasSubscribers) created.publish({ worker: this });
  }

  #onReport(report: Report): void {
    switch (report.kind) {
      case "online":
        this.#isOnline = true;
        return void this.emit("online");
      case "error":
        // What it posted before it failed comes first.
        receiverOf(this.#port)!.drain();
        return void this.emit("error", unpackThrown(report.thrown));
      case "exit":
        return void (this.#exitCode = report.code);
      case "answer":
        this.#questions.get(report.serial)?.resolve(report.value);
        return void this.#questions.delete(report.serial);
      default:
        if (this.#outputs[report.kind]) this.#outputs[report.kind]!.push(report.chunk);
        else process[report.kind].write(report.chunk);
    }
  }

  #onExit(status: number, signal: number): void {
    receiverOf(this.#port)!.drain();
    this.#port.close();
    this.#thread = undefined;
    for (const { reject } of this.#questions.values()) reject(new ERR_WORKER_NOT_RUNNING());
    for (const output of Object.values(this.#outputs)) output.push(null);
    const isOutOfMemory = this.#exitCode === undefined && status === OUT_OF_MEMORY;
    if (isOutOfMemory) this.emit("error", new ERR_WORKER_OUT_OF_MEMORY());
    this.emit("exit", this.#exitCode ?? (signal === 0 && !isOutOfMemory ? status : 1));
    this.removeAllListeners();
    this.#isReferenced = undefined;
  }

  #output(name: Output): Readable {
    if (this.#outputs[name] === undefined) {
      this.#outputs[name] = new Readable({ read() {} }).on("data", (chunk: unknown) => process[name].write(chunk));
      if (this.#thread === undefined) this.#outputs[name].push(null);
    }
    return this.#outputs[name];
  }

  async #ask<T>(topic: string): Promise<T> {
    if (this.#thread === undefined) throw new ERR_WORKER_NOT_RUNNING();
    const answer = Promise.withResolvers<unknown>();
    this.#questions.set(++this.#lastSerial, answer);
    this.#thread.order({ kind: "question", serial: this.#lastSerial, topic, args: [] });
    return answer.promise as Promise<T>;
  }

  postMessage(...args: [value: unknown, transfer?: unknown]): void {
    if (this.#thread !== undefined) this.#port.postMessage(...args);
  }

  async terminate(callback?: unknown): Promise<number | undefined> {
    if (this.#thread === undefined) return undefined;
    if (typeof callback === "function") {
      warnDeprecated(
        "Passing a callback to worker.terminate() is deprecated. It returns a Promise instead.",
        "DEP0132",
      );
      this.once("exit", (code: number) => callback(null, code));
    }
    this.ref();
    this.#thread.kill();
    return new Promise((resolve) => this.once("exit", resolve));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.terminate();
  }

  ref(): void {
    if (this.#thread === undefined) return;
    this.#thread.isReferenced = this.#isReferenced = true;
    this.#port.ref();
  }

  unref(): void {
    if (this.#thread === undefined) return;
    this.#thread.isReferenced = this.#isReferenced = false;
    this.#port.unref();
  }

  get threadId(): number {
    return this.#thread?.id ?? -1;
  }

  get threadName(): string | null {
    return this.#thread === undefined ? null : this.#name;
  }

  get resourceLimits(): Record<string, number> {
    return this.#thread === undefined ? {} : { ...this.#limits };
  }

  get stdin(): Writable | null {
    return this.#stdin;
  }

  get stdout(): Readable {
    return this.#output("stdout");
  }

  get stderr(): Readable {
    return this.#output("stderr");
  }

  cpuUsage(previous?: unknown): Promise<CpuUsage> {
    const since: CpuUsage = { user: 0, system: 0 };
    if (previous) {
      assertObject(previous, "prev");
      for (const name of ["user", "system"] as const) {
        const earlier = previous[name];
        assertNumber(earlier, `prev.${name}`, 0, Number.MAX_SAFE_INTEGER);
        since[name] = earlier;
      }
    }
    return this.#ask<CpuUsage>("cpuUsage").then(({ user, system }) => ({
      user: user - since.user,
      system: system - since.system,
    }));
  }

  getHeapStatistics(): Promise<object> {
    return this.#ask("heapStatistics");
  }

  async getHeapSnapshot(): Promise<never> {
    throw this.#thread === undefined
      ? new ERR_WORKER_NOT_RUNNING()
      : new ERR_FEATURE_UNAVAILABLE_ON_PLATFORM("worker.getHeapSnapshot");
  }

  async startCpuProfile(): Promise<never> {
    throw new ERR_FEATURE_UNAVAILABLE_ON_PLATFORM("worker.startCpuProfile");
  }

  async startHeapProfile(): Promise<never> {
    throw new ERR_FEATURE_UNAVAILABLE_ON_PLATFORM("worker.startHeapProfile");
  }
}
