// `fs.ReadStream` and `fs.WriteStream`.

import { Buffer } from "internal/buffer";
import { ERR_INVALID_ARG_TYPE, ERR_INVALID_THIS, ERR_METHOD_NOT_IMPLEMENTED, ERR_OUT_OF_RANGE } from "internal/errors";
import { es5Class } from "internal/es5_class";
import { type Options, toFd, toOptions, toPath } from "internal/fs/arguments";
import { wantsFlush } from "internal/fs/contents";
import type { FileHandle } from "internal/fs/file_handle";
import type { Callback } from "internal/fs/job";
import { type FileOperations, patchable } from "internal/fs/patchable";
import { ERR_STREAM_DESTROYED } from "internal/stream/errors";
import { finished } from "internal/stream/finished";
import { failStream } from "internal/stream/lifecycle";
import { Readable, type ReadableOptions } from "internal/stream/readable";
import type { Done } from "internal/stream/state";
import { Writable, type WritableOptions } from "internal/stream/writable";
import type { PendingWrite } from "internal/stream/write_state";
import { SystemError } from "internal/system_error";
import { nextTick } from "internal/ticks";
import { isURL } from "internal/url/url";
import { deprecate } from "internal/util/deprecate";
import { assertFunction, assertInteger } from "internal/validate";

const kOperations: unique symbol = Symbol("kFs");
/** While a call is under way: what to do after it, if the stream is destroyed meanwhile. */
const kAfterCall: unique symbol = Symbol("kAfterCall");
/** How a `FileHandle` lends itself to a stream. */
export const kLend: unique symbol = Symbol("kLend");

const MAX_EMPTY_WRITES = 5;

interface FileFields {
  fd: number | null;
  path: unknown;
  flags: unknown;
  mode: unknown;
  start: number | undefined;
  pos: number | undefined;
  flush?: boolean;
  [kOperations]: FileOperations;
  [kAfterCall]: Done | null;
}
type FileStream = ReadStream | WriteStream;

const ignore: Done = () => {};

/** Returns the options for the stream's parent class. */
function setUp(stream: FileStream, path: unknown, given: Options, flags: string): Options {
  // Inherited options count too.
  const options: Options = {};
  for (const name in given) options[name] = given[name];
  stream[kOperations] = (options.fs as FileOperations | undefined) || patchable;
  stream[kAfterCall] = null;
  const { fd, start } = options;
  if (fd == null) {
    stream.fd = null;
    assertFunction(stream[kOperations].open, "options.fs.open");
    const name = toPath(path);
    stream.path = isURL(path) ? name : path;
    stream.flags = options.flags === undefined ? flags : options.flags;
    stream.mode = options.mode === undefined ? 0o666 : options.mode;
  } else if (typeof fd === "number") stream.fd = toFd(fd);
  else if (typeof fd === "object" && kLend in fd) {
    if (options.fs) throw new ERR_METHOD_NOT_IMPLEMENTED("FileHandle with fs");
    const handle = fd as FileHandle;
    stream.fd = toFd(handle.fd);
    stream[kOperations] = handle[kLend]();
    handle.on("close", () => stream.close());
  } else throw new ERR_INVALID_ARG_TYPE("options.fd", ["number", "FileHandle"], fd);
  options.autoDestroy = options.autoClose === undefined || options.autoClose;
  if (options.autoDestroy) assertFunction(stream[kOperations].close, "options.fs.close");
  if (start !== undefined) assertInteger(start, "start", 0);
  stream.start = stream.pos = start;
  return options;
}

const openDeprecated = (name: string): (() => void) =>
  deprecate(() => {}, `${name}.prototype.open() is deprecated`, "DEP0135");
const [openForReading, openForWriting] = [openDeprecated("ReadStream"), openDeprecated("WriteStream")];

/** A subclass such as graceful-fs's has its own `open`, and tells how that went by an event. */
function openThroughOverride(stream: FileStream, done: Done): void {
  const { emit } = stream;
  stream.emit = (type, ...args) => {
    if (type !== "open" && type !== "error") return emit.call(stream, type, ...args);
    stream.emit = emit;
    done(type === "error" ? args[0] : undefined);
    return type === "open" && emit.call(stream, type, ...args);
  };
  stream.open();
}

function openFile(stream: FileStream, done: Done): void {
  if (typeof stream.fd === "number") return done();
  if (stream.open !== openForReading && stream.open !== openForWriting) return openThroughOverride(stream, done);
  stream[kOperations].open(stream.path, stream.flags, stream.mode, (error, fd) => {
    if (error) return done(error);
    stream.fd = fd!;
    done();
    stream.emit("open", fd);
    stream.emit("ready");
  });
}

function closeFile(stream: FileStream, cause: unknown, done: Done): void {
  if (stream[kAfterCall]) return void (stream[kAfterCall] = (error) => closeFile(stream, cause || error, done));
  const { fd, [kOperations]: operations } = stream;
  if (fd === null) return done(cause);
  const close = (error?: unknown): void => {
    operations.close(fd, (failure) => done(failure || error || cause));
    stream.fd = null;
  };
  if (stream.flush) operations.fsync(fd, close);
  else close();
}

/** Says that a call is over. Returns whether the stream still wants its result. */
function endCall(stream: FileStream, error: unknown): boolean {
  const after = stream[kAfterCall];
  stream[kAfterCall] = null;
  after?.(error);
  return !stream.destroyed;
}

const ReadBase = Readable as unknown as new () => Readable & FileFields;

class ReadMembers extends ReadBase {
  declare end: number;
  declare bytesRead: number;
  declare open: () => void;

  override _construct(done: Done): void {
    openFile(this, done);
  }

  override _read(wanted: number): void {
    const size = Math.min(wanted, this.end - (this.pos ?? this.bytesRead) + 1);
    if (size <= 0) return void this.push(null);
    const buffer = Buffer.allocUnsafeSlow(size);
    this[kAfterCall] = ignore;
    this[kOperations].read(this.fd!, buffer, 0, size, this.pos, (error, count) => {
      if (!endCall(this, error)) return;
      if (error) return failStream(this, error);
      if (!count) return void this.push(null);
      if (this.pos !== undefined) this.pos += count;
      this.bytesRead += count;
      // A copy, so that a short chunk does not keep the whole buffer alive.
      this.push(count === size ? buffer : Buffer.from(buffer.subarray(0, count)));
    });
  }

  override _destroy(error: unknown, done: Done): void {
    closeFile(this, error, done);
  }

  close(callback?: Done): void {
    if (typeof callback === "function") finished(this, callback);
    this.destroy();
  }

  get autoClose(): boolean {
    if (!this._readableState) throw new ERR_INVALID_THIS("ReadStream");
    return this._readableState.autoDestroy;
  }

  set autoClose(value: boolean) {
    this._readableState.autoDestroy = value;
  }

  get pending(): boolean {
    return this.fd === null;
  }
}
ReadMembers.prototype.open = openForReading;

export type ReadStream = ReadMembers;
export const ReadStream = es5Class(ReadMembers, function ReadStream(path: unknown, given?: unknown): unknown {
  if (!((this as unknown) instanceof ReadMembers)) return Reflect.construct(ReadStream, [path, given]);
  const options = setUp(this, path, toOptions(given), "r");
  assertFunction(this[kOperations].read, "options.fs.read");
  const { end = Infinity } = options;
  if (end !== Infinity) assertInteger(end, "end", 0);
  if (this.start! > end) throw new ERR_OUT_OF_RANGE("start", `<= "end" (here: ${end})`, this.start);
  this.end = end;
  this.bytesRead = 0;
  return Readable.call(this, { highWaterMark: 64 * 1024, ...options } as ReadableOptions);
});

function dropBytes(buffers: Uint8Array[], count: number): Uint8Array[] {
  let [index, left] = [0, count];
  while (index < buffers.length && buffers[index].length <= left) left -= buffers[index++].length;
  return buffers.slice(index).map((buffer, at) => (at === 0 ? buffer.subarray(left) : buffer));
}

/** Repeats the call until everything is taken, since a replaced `write` may take a part. */
function writeFully(stream: WriteStream, buffers: Uint8Array[], isVector: boolean, done: Done, emptyWrites = 0): void {
  const onWritten: Callback<number> = (failure, taken) => {
    const isRetry = (failure as { code?: string } | undefined)?.code === "EAGAIN";
    const count = (!failure && taken) || 0;
    let error = isRetry ? undefined : failure;
    if (stream.destroyed) error ||= new ERR_STREAM_DESTROYED(isVector ? "writev" : "write");
    stream.bytesWritten += count;
    if (stream.pos !== undefined) stream.pos += count;
    const rest = dropBytes(buffers, count);
    if (!error && rest.length > 0) {
      if (count > 0 || emptyWrites < MAX_EMPTY_WRITES)
        return writeFully(stream, rest, isVector, done, count > 0 ? 0 : emptyWrites + 1);
      error = new SystemError("ERR_SYSTEM_ERROR", "A system error occurred", {
        code: "EAGAIN",
        errno: -11,
        message: "write failed",
        syscall: "write",
      });
    }
    const after = stream[kAfterCall];
    stream[kAfterCall] = null;
    done(error);
    after?.(error);
  };
  stream[kAfterCall] ??= ignore;
  if (isVector) stream[kOperations].writev(stream.fd!, buffers, stream.pos, onWritten);
  else stream[kOperations].write(stream.fd!, buffers[0], 0, buffers[0].length, stream.pos, onWritten);
}

const WriteBase = Writable as unknown as new () => Writable & FileFields;

class WriteMembers extends WriteBase {
  declare bytesWritten: number;
  declare open: () => void;

  override _construct(done: Done): void {
    openFile(this, done);
  }

  override _write(chunk: unknown, _encoding: string, done: Done): void {
    writeFully(this, [chunk as Buffer], !this[kOperations].write, done);
  }

  override _writev(writes: PendingWrite[], done: Done): void {
    writeFully(
      this,
      writes.map(({ chunk }) => chunk as Buffer),
      true,
      done,
    );
  }

  override _destroy(error: unknown, done: Done): void {
    closeFile(this, error, done);
  }

  close(callback?: Done): void {
    if (callback && this.closed) return nextTick(callback);
    if (callback) this.on("close", callback);
    if (!this.autoClose) this.on("finish", () => this.destroy());
    this.end();
  }

  get autoClose(): boolean {
    if (!this._writableState) throw new ERR_INVALID_THIS("WriteStream");
    return this._writableState.autoDestroy;
  }

  set autoClose(value: boolean) {
    this._writableState.autoDestroy = value;
  }

  get pending(): boolean {
    return this.fd === null;
  }
}
Object.assign(WriteMembers.prototype, { open: openForWriting, destroySoon: Writable.prototype.end });

export type WriteStream = WriteMembers;
export const WriteStream = es5Class(WriteMembers, function WriteStream(path: unknown, given?: unknown): unknown {
  if (!((this as unknown) instanceof WriteMembers)) return Reflect.construct(WriteStream, [path, given]);
  const options = setUp(this, path, toOptions(given), "w");
  const { write, writev, fsync } = this[kOperations];
  if (write || !writev) assertFunction(write, "options.fs.write");
  if (writev) assertFunction(writev, "options.fs.writev");
  else Reflect.set(this, "_writev", null);
  this.flush = wantsFlush(options);
  if (this.flush) assertFunction(fsync, "options.fs.fsync");
  this.bytesWritten = 0;
  Writable.call(this, { ...options, decodeStrings: true } as WritableOptions);
  if (options.encoding) this.setDefaultEncoding(options.encoding);
  return undefined;
});
