// `fs.Utf8Stream`: a lean, batching writer for logs.

import { Buffer } from "internal/buffer";
import {
  ERR_INVALID_ARG_TYPE,
  ERR_INVALID_ARG_VALUE,
  ERR_INVALID_ARG_VALUE_RANGE,
  ERR_INVALID_STATE,
} from "internal/errors";
import { EventEmitter } from "internal/events/emitter";
import { booleanOption } from "internal/fs/arguments";
import { patchable } from "internal/fs/patchable";
import { dirname } from "internal/path/posix";
import { Queue } from "internal/queue";
import type { Done } from "internal/stream/state";
import { nextTick } from "internal/ticks";
import { setInterval, setTimeout, type Timeout } from "internal/timers";
import {
  assertFunction,
  assertObject,
  assertOneOf,
  assertString,
  assertUint32,
  type Callback,
} from "internal/validate";

const MAX_WRITE = 16 * 1024;
const MIN_HIGH_WATER_MARK = MAX_WRITE + 3;
const RETRY_MILLISECONDS = 100;

type Data = string | Buffer;
type Result = (error: unknown, value?: unknown) => void;

function parseOptions(options: unknown) {
  assertObject(options, "options");
  const { minLength = 0, maxLength = 0, maxWrite = MAX_WRITE, periodicFlush = 0, contentMode = "utf8" } = options;
  const { mode, retryEAGAIN = () => true, fs = {} } = options;
  assertUint32(minLength, "options.minLength");
  assertUint32(maxLength, "options.maxLength");
  assertUint32(maxWrite, "options.maxWrite");
  assertUint32(periodicFlush, "options.periodicFlush");
  assertOneOf(contentMode, "options.contentMode", ["buffer", "utf8"]);
  assertFunction(retryEAGAIN, "options.retryEAGAIN");
  assertObject(fs, "options.fs");
  if (minLength >= maxWrite)
    throw new ERR_INVALID_ARG_VALUE_RANGE("minLength", minLength, `should be smaller than maxWrite (${maxWrite})`);
  const [sync, fsync, mkdir] = ["sync", "fsync", "mkdir"].map((name) => booleanOption(options, name));
  const operations = { ...patchable, ...fs } as unknown as Record<string, Callback>;
  const shown = {
    append: booleanOption(options, "append", true),
    contentMode,
    fsync,
    maxLength,
    minLength,
    mkdir,
    mode,
    periodicFlush,
    sync,
  };
  return { ...shown, maxWrite, retryEAGAIN, operations };
}

export class Utf8Stream extends EventEmitter {
  #options: ReturnType<typeof parseOptions>;
  #fd = -1;
  #file: string | undefined;
  /** Each batch is one write. `#current` is the one under way, and `#length` counts all. */
  #batches = new Queue<{ parts: Data[]; length: number }>();
  #lastBatch: { parts: Data[]; length: number } | undefined;
  #current: Data = "";
  #length = 0;
  #isWriting = false;
  #isOpening = false;
  #isEnding = false;
  #isDestroyed = false;
  #isDrainScheduled = false;
  /** What waits for the open or write that is under way. */
  #whenIdle: (() => void)[] = [];
  #flushing: Done[] = [];
  #timer: Timeout | undefined;

  constructor(options: Record<string, unknown> = {}) {
    super();
    this.#options = parseOptions(options);
    const target = options.fd ?? options.dest;
    if (typeof target === "number") {
      this.#fd = target;
      nextTick(() => this.emit("ready"));
    } else if (typeof target === "string") this.#open(target);
    else throw new ERR_INVALID_ARG_TYPE("fd", ["number", "string"], target);
    if (this.#options.periodicFlush > 0)
      this.#timer = setInterval(() => this.flush(), this.#options.periodicFlush).unref();
  }

  static {
    for (const name of [
      "append",
      "contentMode",
      "fsync",
      "maxLength",
      "minLength",
      "mkdir",
      "mode",
      "periodicFlush",
      "sync",
    ] as const) {
      const get = function (this: Utf8Stream): unknown {
        return this.#options[name];
      };
      Object.defineProperty(this.prototype, name, { get, configurable: true });
    }
  }

  get fd(): number {
    return this.#fd;
  }

  get file(): string | undefined {
    return this.#file;
  }

  get writing(): boolean {
    return this.#isWriting || this.#isOpening;
  }

  /** Calls `fs[name]` or `fs[nameSync]`, as the stream's mode asks. */
  #call(name: string, args: unknown[], done: Result): void {
    const { sync, operations } = this.#options;
    if (!sync) return void operations[name](...args, done);
    let value: unknown;
    try {
      value = operations[`${name}Sync`](...args);
    } catch (error) {
      return done(error);
    }
    done(null, value);
  }

  #assertAlive(): void {
    if (this.#isDestroyed) throw new ERR_INVALID_STATE("Utf8Stream is destroyed");
  }

  #open(file: string): void {
    const { append, mkdir, mode, sync, operations } = this.#options;
    const onOpened: Result = (error, fd) => {
      this.#isOpening = false;
      if (error) {
        nextTick(() => (!sync || this.listenerCount("error") > 0) && this.emit("error", error));
        if (sync) throw error;
        return;
      }
      const previous = this.#fd;
      this.#fd = fd as number;
      if (previous >= 0) operations.close(previous, (failure: unknown) => failure && this.emit("error", failure));
      if (sync) nextTick(() => this.emit("ready"));
      else this.emit("ready");
      if (previous >= 0 && this.#length === 0) this.#scheduleDrain();
      this.#proceed();
    };
    const open = (): void => this.#call("open", [file, append ? "a" : "w", mode], onOpened);
    this.#file = file;
    this.#isOpening = true;
    if (mkdir) this.#call("mkdir", [dirname(file), { recursive: true }], (error) => (error ? onOpened(error) : open()));
    else open();
  }

  write(data: Data): boolean {
    this.#assertAlive();
    const { contentMode, maxLength, maxWrite, minLength } = this.#options;
    if (contentMode === "utf8") assertString(data, "data");
    else if (!Buffer.isBuffer(data)) throw new ERR_INVALID_ARG_TYPE("data", "Buffer", data);
    if (maxLength > 0 && this.#length + data.length > maxLength) this.emit("drop", data);
    else {
      if (!this.#lastBatch || this.#lastBatch.length + data.length > maxWrite)
        this.#batches.push((this.#lastBatch = { parts: [], length: 0 }));
      this.#lastBatch.parts.push(data);
      this.#lastBatch.length += data.length;
      this.#length += data.length;
      if (!this.writing && this.#length >= minLength) this.#writeNext();
    }
    return this.#length < Math.max(minLength, MIN_HIGH_WATER_MARK);
  }

  /** The arguments of the next write. */
  #take(): unknown[] {
    if (this.#current.length === 0) {
      const { parts = [] } = this.#batches.shift() ?? {};
      if (this.#batches.length === 0) this.#lastBatch = undefined;
      this.#current = this.#options.contentMode === "utf8" ? parts.join("") : Buffer.concat(parts as Buffer[]);
    }
    return typeof this.#current === "string" ? [this.#fd, this.#current, "utf8"] : [this.#fd, this.#current];
  }

  /** A short write can end inside a character, so what is left is kept as bytes. */
  #consume(count: unknown): void {
    const current = this.#current;
    const isWhole = typeof count !== "number" || count >= Buffer.byteLength(current);
    this.#current = isWhole ? "" : Buffer.from(current).subarray(count);
    this.#length += this.#current.length - current.length;
  }

  #shouldRetry(error: unknown): boolean {
    const { code } = error as { code?: string };
    const { length } = this.#current;
    return (code === "EAGAIN" || code === "EBUSY") && !!this.#options.retryEAGAIN(error, length, this.#length - length);
  }

  #writeNext(): void {
    this.#isWriting = true;
    this.#call("write", this.#take(), (error, count) => {
      if (error && this.#shouldRetry(error)) return void setTimeout(() => this.#writeNext(), RETRY_MILLISECONDS);
      this.#isWriting = false;
      if (error) return void this.emit("error", error);
      this.#consume(count);
      this.emit("write", count);
      if (this.#options.fsync) this.#options.operations.fsyncSync(this.#fd);
      if (this.#length === 0 && !this.#isEnding) this.#scheduleDrain();
      this.#proceed();
    });
  }

  #scheduleDrain(): void {
    if (this.#isDrainScheduled) return;
    this.#isDrainScheduled = true;
    nextTick(() => {
      this.#isDrainScheduled = false;
      this.emit("drain");
    });
  }

  /** Does whatever is due next, unless a call is under way. */
  #proceed(): void {
    while (!this.writing && this.#whenIdle.length > 0) this.#whenIdle.shift()!();
    if (this.writing || this.#isDestroyed) return;
    const isForced = this.#isEnding || this.#flushing.length > 0 || this.#current.length > 0;
    if (this.#length > 0) return void ((isForced || this.#length >= this.#options.minLength) && this.#writeNext());
    for (const done of this.#flushing.splice(0)) this.#syncFile(done);
    if (this.#isEnding) this.destroy();
  }

  #syncFile(done: Done): void {
    if (this.#options.fsync) nextTick(done);
    else
      this.#options.operations.fsync(this.#fd, (error?: { code?: string }) =>
        done(error?.code === "EBADF" ? undefined : error),
      );
  }

  flush(callback: unknown = () => {}): void {
    assertFunction(callback, "cb");
    if (this.#isDestroyed) return void callback(new ERR_INVALID_STATE("Utf8Stream is destroyed"));
    if (this.#options.minLength === 0) return void callback();
    this.#flushing.push(callback);
    if (this.#length === 0) this.#scheduleDrain();
    this.#proceed();
  }

  flushSync(): void {
    this.#assertAlive();
    if (this.#fd < 0) throw new ERR_INVALID_STATE("Invalid file descriptor");
    // A write that is under way has its bytes already.
    const underWay = this.#isWriting ? this.#current : "";
    if (underWay) this.#current = "";
    try {
      while (this.#length > underWay.length) {
        try {
          this.#consume(this.#options.operations.writeSync(...this.#take()));
        } catch (error) {
          if (!this.#shouldRetry(error)) throw error;
        }
      }
    } finally {
      if (underWay) this.#current = underWay;
    }
  }

  reopen(file?: string): void {
    this.#assertAlive();
    if (this.#isEnding) return;
    if (!this.#file)
      throw new ERR_INVALID_ARG_VALUE("file", file, "cannot be reopened, since the stream was given a descriptor");
    const target = (this.#file = file ?? this.#file);
    if (this.writing) this.#whenIdle.push(() => this.#open(target));
    else this.#open(target);
  }

  end(): void {
    this.#assertAlive();
    this.#isEnding = true;
    this.#proceed();
  }

  destroy(): void {
    if (this.#isDestroyed) return;
    this.#isDestroyed = true;
    this.#timer?.close();
    const onClosed: Done = (error) => {
      if (error) return void this.emit("error", error);
      if (this.#isEnding && this.#length === 0) this.emit("finish");
      this.emit("close");
    };
    const { operations } = this.#options;
    const close = (): unknown => (this.#fd === 1 || this.#fd === 2 ? onClosed() : operations.close(this.#fd, onClosed));
    for (const done of this.#flushing.splice(0)) this.#whenIdle.push(() => nextTick(done));
    this.#whenIdle.push(() => this.#syncFile(close));
    this.#proceed();
  }

  [Symbol.dispose](): void {
    this.destroy();
  }
}
