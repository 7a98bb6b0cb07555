// Reading and writing whole files. One call to the host does it, unless a descriptor is needed.

import * as binding from "binding:fs";
import * as pipes from "binding:pipes";
import { asBuffer, Buffer } from "internal/buffer";
import { EAGAIN, EBADF, EFBIG, EISDIR, ENOSPC } from "internal/errno";
import { ERR_INVALID_ARG_TYPE } from "internal/errors";
import { type Options, throwIfAborted, toFlags, toOptions, toPathOrFd } from "internal/fs/arguments";
import { constants } from "internal/fs/constants";
import { DATA_TYPES, writeRange } from "internal/fs/descriptors";
import { check, ERR_FS_FILE_TOO_LARGE } from "internal/fs/errors";
import { Blocked, type Job } from "internal/fs/job";
import { fields, typeOf } from "internal/fs/stats";
import { assertBoolean, parseFileMode } from "internal/validate";

const READ_CHUNK = 1024 * 1024;

/** Runs the job that `use` makes on `file`'s descriptor. A path is opened first, and closed after. */
function withDescriptor<T>(file: string | number, flags: number, mode: number, use: (fd: number) => Job<T>): Job<T> {
  if (typeof file === "number") return use(file);
  const fd = check(binding.open(file, flags, mode), "open", file);
  const job = use(fd);
  return () => {
    let result: T | Blocked | undefined;
    try {
      return (result = job());
    } finally {
      if (!(result instanceof Blocked)) pipes.close(fd);
    }
  };
}

function readToEnd(fd: number, { encoding, signal }: Options): Job<Buffer | string> {
  const chunks: Uint8Array[] = [];
  return () => {
    if (chunks.length === 0) throwIfTooLarge(fd);
    for (;;) {
      throwIfAborted(signal);
      const chunk = pipes.read(fd, READ_CHUNK);
      if (chunk === EAGAIN) return new Blocked(fd, pipes.READABLE);
      if (typeof chunk === "number") check(chunk, "read");
      else if (chunk.length > 0) chunks.push(chunk);
      else return decode(chunks.length === 1 ? asBuffer(chunks[0]) : Buffer.concat(chunks), encoding);
    }
  };
}

function throwIfTooLarge(file: string | number): void {
  if (typeOf(file, true) === constants.S_IFREG && fields[6] >= 2 ** 31) throw new ERR_FS_FILE_TOO_LARGE(fields[6]);
}

const isUtf8 = (encoding: unknown): boolean => encoding === "utf8" || encoding === "utf-8";
const decode = (bytes: Buffer, encoding: Options["encoding"]): Buffer | string =>
  encoding && encoding !== "buffer" ? bytes.toString(encoding) : bytes;

/** The contents, or `undefined` for a pipe or terminal. */
export function readRegularFile(path: string, encoding: Options["encoding"]): Buffer | string | undefined {
  const result = isUtf8(encoding) ? binding.readText(path) : binding.readFile(path);
  if (typeof result === "string") return result;
  if (typeof result !== "number") return decode(asBuffer(result), encoding);
  if (result === EFBIG) throwIfTooLarge(path);
  if (result === EISDIR) check(result, "read");
  if (result !== EAGAIN) check(result, "open", path);
  return undefined;
}

export function readFile(given: unknown, givenOptions: unknown): Job<Buffer | string> {
  const options = toOptions(givenOptions);
  const [file, flags] = [toPathOrFd(given), toFlags(options.flag)];
  let slow: Job<Buffer | string> | undefined;
  const job: Job<Buffer | string> = () => {
    if (slow) return slow();
    throwIfAborted(options.signal);
    const contents = typeof file === "string" && flags === 0 ? readRegularFile(file, options.encoding) : undefined;
    return contents ?? (slow = withDescriptor(file, flags, 0o666, (fd) => readToEnd(fd, options)))();
  };
  job.signal = options.signal;
  return job;
}

export function wantsFlush(options: Options): boolean {
  const flush = options.flush ?? false;
  assertBoolean(flush, "options.flush");
  return flush;
}

function store(given: unknown, data: unknown, options: Options, defaultFlag: string): Job {
  const flush = wantsFlush(options);
  if (typeof data !== "string" && !ArrayBuffer.isView(data)) throw new ERR_INVALID_ARG_TYPE("data", DATA_TYPES, data);
  const [file, flags, mode] = [
    toPathOrFd(given),
    toFlags(options.flag || defaultFlag),
    parseFileMode(options.mode, "mode", 0o666),
  ];
  const payload =
    typeof data === "string" && options.encoding && !isUtf8(options.encoding)
      ? Buffer.from(data, options.encoding)
      : data;

  const writeAll = (fd: number): Job => {
    const bytes = typeof payload === "string" ? Buffer.from(payload) : payload;
    const write = writeRange(fd, bytes, 0, bytes.byteLength);
    return () => {
      const result = write();
      if (result instanceof Blocked) return result;
      return void (flush && check(binding.sync(fd), "fsync"));
    };
  };
  let slow: Job | undefined;
  const job: Job = () => {
    if (slow) return slow();
    throwIfAborted(options.signal);
    const status = typeof file === "string" && !flush ? binding.writeFile(file, flags, mode, payload) : EAGAIN;
    if (status === EAGAIN) return (slow = withDescriptor(file, flags, mode, writeAll))();
    if (status === ENOSPC || status === EBADF) check(status, "write");
    return void check(status, "open", file as string);
  };
  job.signal = options.signal;
  return job;
}

export const writeFile = (file: unknown, data: unknown, options: unknown): Job =>
  store(file, data, toOptions(options), "w");
export const appendFile = (file: unknown, data: unknown, options: unknown): Job =>
  store(file, data, toOptions(options), "a");
