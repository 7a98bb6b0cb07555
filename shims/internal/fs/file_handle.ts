// `FileHandle`, and the promise form of `writeFile`, which also takes iterables.

import { Buffer } from "internal/buffer";
import { builtins } from "internal/builtins";
import { ERR_INVALID_ARG_TYPE, ERR_INVALID_STATE } from "internal/errors";
import { EventEmitter } from "internal/events/emitter";
import { booleanOption, throwIfAborted, toOptions } from "internal/fs/arguments";
import * as contents from "internal/fs/contents";
import * as descriptors from "internal/fs/descriptors";
import { type Callback, type Job, runAsPromise } from "internal/fs/job";
import * as metadata from "internal/fs/metadata";
import type { FileOperations } from "internal/fs/patchable";
import { kLend, ReadStream, WriteStream } from "internal/fs/streams";
import { isIterable } from "internal/stream/probe";
import { assertObject } from "internal/validate";
import { emitWarning } from "internal/warnings";
import { ReadableStream } from "internal/webstream/readable";

const CLOSED = -1;

const bare = <T extends object>(fields: T): T => Object.assign(Object.create(null), fields);

export class FileHandle extends EventEmitter {
  #fd: number;
  /** The handle itself, each call under way and each stream hold one. The last to let go closes. */
  #holds = 1;
  #closing: PromiseWithResolvers<void> | undefined;
  #hasWebStream = false;

  constructor(fd: number) {
    super();
    this.#fd = fd;
  }

  get fd(): number {
    return this.#fd;
  }

  /** Runs `work` with the descriptor, which stays open until it is over. */
  async use<T>(syscall: string, work: (fd: number) => Promise<T>): Promise<T> {
    if (this.#fd === CLOSED) throw Object.assign(new Error("file closed"), { code: "EBADF", syscall });
    this.#holds++;
    try {
      return await work(this.#fd);
    } finally {
      this.#release();
    }
  }

  #run<T>(syscall: string, operation: (fd: number) => Job<T>): Promise<T> {
    return this.use(syscall, (fd) => runAsPromise(operation(fd)));
  }

  #release(): void {
    if (--this.#holds > 0) return;
    runAsPromise(descriptors.close(this.#fd)).then(this.#closing!.resolve, this.#closing!.reject);
    this.#fd = CLOSED;
  }

  // Bound, as in Node, so that it can be handed on as a callback.
  close = (): Promise<void> => {
    if (this.#fd === CLOSED) return Promise.resolve();
    if (this.#closing) return this.#closing.promise;
    this.#closing = Promise.withResolvers();
    this.#release();
    this.emit("close");
    return this.#closing.promise;
  };

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }

  chmod(mode: unknown): Promise<void> {
    return this.#run("fchmod", (fd) => metadata.fchmod(fd, mode));
  }

  chown(uid: unknown, gid: unknown): Promise<void> {
    return this.#run("fchown", (fd) => metadata.fchown(fd, uid, gid));
  }

  utimes(atime: unknown, mtime: unknown): Promise<void> {
    return this.#run("futimes", (fd) => metadata.futimes(fd, atime, mtime));
  }

  stat(options?: unknown): Promise<unknown> {
    return this.#run("fstat", (fd) => metadata.fstat(fd, options));
  }

  sync(): Promise<void> {
    return this.#run("fsync", descriptors.fsync);
  }

  datasync(): Promise<void> {
    return this.#run("fdatasync", descriptors.fdatasync);
  }

  truncate(length?: unknown): Promise<void> {
    return this.#run("ftruncate", (fd) => descriptors.ftruncate(fd, length));
  }

  read(
    target?: unknown,
    offset?: unknown,
    length?: unknown,
    position?: unknown,
  ): Promise<{ bytesRead: number; buffer: unknown }> {
    return this.use("read", async (fd) => {
      let args = [target];
      const fields = target as Record<string, unknown> | undefined;
      if (fields?.length === null) args = [{ ...fields, length: undefined }];
      if (ArrayBuffer.isView(target)) {
        const isOptions = typeof offset === "object" && offset !== null;
        if (isOptions) assertObject(offset, "options");
        const range = isOptions ? (offset as Record<string, unknown>) : { offset, length, position };
        args = [target, range.offset, range.length ?? target.byteLength - Number(range.offset ?? 0), range.position];
      }
      const [job, buffer] = descriptors.read(fd, args);
      return bare({ bytesRead: await runAsPromise(job), buffer });
    });
  }

  async readv(buffers: unknown, position?: unknown): Promise<{ bytesRead: number; buffers: unknown }> {
    return bare({ bytesRead: await this.#run("readv", (fd) => descriptors.readv(fd, buffers, position)), buffers });
  }

  async write(
    buffer: unknown,
    first?: unknown,
    second?: unknown,
    third?: unknown,
  ): Promise<{ bytesWritten: number; buffer: unknown }> {
    return bare({
      bytesWritten: await this.#run("write", (fd) => descriptors.write(fd, buffer, first, second, third)),
      buffer,
    });
  }

  async writev(buffers: unknown, position?: unknown): Promise<{ bytesWritten: number; buffers: unknown }> {
    return bare({
      bytesWritten: await this.#run("writev", (fd) => descriptors.writev(fd, buffers, position)),
      buffers,
    });
  }

  readFile(options?: unknown): Promise<Buffer | string> {
    return this.#run("readFile", (fd) => contents.readFile(fd, options));
  }

  writeFile(data: unknown, options?: unknown): Promise<void> {
    return writeFile(this, data, options);
  }

  appendFile(data: unknown, options?: unknown): Promise<void> {
    return writeFile(this, data, options);
  }

  createReadStream(options?: object): ReadStream {
    return new ReadStream(undefined, { ...options, fd: this });
  }

  createWriteStream(options?: object): WriteStream {
    return new WriteStream(undefined, { ...options, fd: this });
  }

  readLines(options?: object): unknown {
    const readline = builtins.get("readline") as { createInterface(options: object): unknown };
    return readline.createInterface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }

  readableWebStream(options: unknown = {}): ReadableStream {
    if (this.#closing) throw new ERR_INVALID_STATE(`The FileHandle is ${this.#fd === CLOSED ? "closed" : "closing"}`);
    if (this.#hasWebStream) throw new ERR_INVALID_STATE("The FileHandle is locked");
    assertObject(options, "options");
    const autoClose = booleanOption(options, "autoClose");
    if (options.type !== undefined && options.type !== "bytes") {
      emitWarning(
        'A non-"bytes" options.type has no effect. A byte-oriented steam is always created.',
        "ExperimentalWarning",
      );
    }
    this.#hasWebStream = true;
    let end: (() => void) | undefined;
    this.once("close", () => end?.());
    return new ReadableStream({
      type: "bytes",
      autoAllocateChunkSize: 16384,
      start(controller) {
        end = () => {
          end = undefined;
          controller.close();
          controller.byobRequest?.respond(0);
        };
      },
      pull: async (controller) => {
        const { bytesRead } = await this.read(controller.byobRequest!.view);
        if (bytesRead === 0 && autoClose) await this.close();
        if (bytesRead === 0) end?.();
        else if (end) controller.byobRequest!.respond(bytesRead);
      },
      cancel: async () => {
        end = undefined;
        if (autoClose) await this.close();
      },
    });
  }

  [kLend](): FileOperations {
    const relay = <T>(call: Promise<T>, callback: Callback<number>, count?: keyof T): void =>
      void call.then((result) => callback(null, count && (result[count] as number)), callback);
    return {
      open: () => {},
      close: (_fd, callback) => relay(this.close(), callback),
      fsync: (_fd, callback) => relay(this.sync(), callback),
      read: (_fd, into, offset, length, position, callback) =>
        relay(this.read(into, offset, length, position), callback, "bytesRead"),
      write: (_fd, from, offset, length, position, callback) =>
        relay(this.write(from, offset, length, position), callback, "bytesWritten"),
      writev: (_fd, buffers, position, callback) => relay(this.writev(buffers, position), callback, "bytesWritten"),
    };
  }
}

export async function open(path: unknown, flags?: unknown, mode?: unknown): Promise<FileHandle> {
  return new FileHandle(await runAsPromise(descriptors.open(path, flags, mode)));
}

export async function writeFile(file: unknown, data: unknown, given?: unknown, flag = "w"): Promise<void> {
  const options = toOptions(given);
  if (typeof data === "string" || ArrayBuffer.isView(data)) {
    const store = (target: unknown): Promise<void> =>
      runAsPromise((flag === "w" ? contents.writeFile : contents.appendFile)(target, data, options));
    return file instanceof FileHandle ? file.use("writeFile", store) : store(file);
  }
  if (!isIterable(data)) throw new ERR_INVALID_ARG_TYPE("data", descriptors.DATA_TYPES, data);
  const flush = contents.wantsFlush(options);
  throwIfAborted(options.signal);
  const handle = file instanceof FileHandle ? file : await open(file, options.flag || flag, options.mode);
  try {
    await handle.use("writeFile", async (fd) => {
      for await (const chunk of data) {
        const bytes = ArrayBuffer.isView(chunk) ? chunk : Buffer.from(chunk as string, options.encoding || "utf8");
        await runAsPromise(contents.writeFile(fd, bytes, { signal: options.signal }));
      }
      throwIfAborted(options.signal);
      if (flush) await runAsPromise(descriptors.fsync(fd));
    });
  } finally {
    if (handle !== file) await handle.close();
  }
}
