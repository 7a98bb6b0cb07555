// Node streams that read from and write to web streams.

import { Buffer } from "internal/buffer";
import { ERR_INVALID_ARG_VALUE } from "internal/errors";
import { Duplex, type DuplexOptions } from "internal/stream/duplex";
import { ERR_STREAM_PREMATURE_CLOSE } from "internal/stream/errors";
import { destroyAny } from "internal/stream/lifecycle";
import { Readable } from "internal/stream/readable";
import type { Done } from "internal/stream/state";
import { Writable } from "internal/stream/writable";
import { nextTick } from "internal/ticks";
import { assertBoolean, assertObject } from "internal/validate";
import { ReadableStreamDefaultReader, sourceOfArgument } from "internal/webstream/readers";
import { Sink } from "internal/webstream/sink";
import { coreOfArgument } from "internal/webstream/support";
import { type WritableStream, WritableStreamDefaultWriter } from "internal/webstream/writable";

/** Calls back outside the promise, so that what the callback throws is uncaught and not a rejection. */
function report(work: Promise<unknown>, done: Done, cause?: unknown): void {
  work.then(
    () => nextTick(done, cause),
    (error) => nextTick(done, cause || error),
  );
}

export function pullFromWebReader(stream: Readable, reader: ReadableStreamDefaultReader): void {
  stream._read = () => {
    reader.read().then(
      ({ done, value }) => stream.push(done ? null : value),
      (error) => destroyAny(stream, error),
    );
  };
}

export function forwardToWebWriter(stream: Writable | Duplex, writer: WritableStreamDefaultWriter): void {
  const send = (chunks: unknown[], done: Done): void =>
    report(
      writer.ready.then(() => Promise.all(chunks.map((chunk) => writer.write(chunk)))),
      done,
    );
  stream._write = (chunk, encoding, done) => {
    const isText = typeof chunk === "string" && stream._writableState.decodeStrings && !stream.writableObjectMode;
    send([isText ? Buffer.from(chunk, encoding) : chunk], done);
  };
  stream._writev = (writes, done) =>
    send(
      writes.map(({ chunk }) => chunk),
      done,
    );
  stream._final = (done) => report(writer.close(), done);
}

function connect<T extends Readable | Writable>(stream: T, source: unknown, sink: unknown): T {
  const reader = source && new ReadableStreamDefaultReader(source);
  const writer = sink && new WritableStreamDefaultWriter(sink as WritableStream);
  const closers = new Set<(error: unknown) => Promise<void>>();
  const follow = (closed: Promise<void>, close: (error: unknown) => Promise<void>, onClosed?: () => void): void => {
    closers.add(close);
    closed.finally(() => closers.delete(close)).then(onClosed, (error) => destroyAny(stream, error));
  };
  if (reader instanceof ReadableStreamDefaultReader) {
    pullFromWebReader(stream as Readable, reader);
    follow(reader.closed, (error) => reader.cancel(error));
  }
  if (writer instanceof WritableStreamDefaultWriter) {
    const writable = stream as Writable;
    forwardToWebWriter(writable, writer);
    const close = (error: unknown): Promise<void> => (error ? writer.abort(error) : writer.close().catch(() => {}));
    follow(writer.closed, close, () => writable.writableEnded || destroyAny(stream, new ERR_STREAM_PREMATURE_CLOSE()));
  }
  stream._destroy = (error, done) => {
    if (closers.size === 0) done(error);
    else report(Promise.all([...closers].map((close) => close(error))), done, error);
  };
  return stream;
}

function toOptions(options: unknown = {}): DuplexOptions<unknown> {
  assertObject(options, "options");
  const { highWaterMark, encoding, objectMode = false, decodeStrings = true, allowHalfOpen = false, signal } = options;
  if (encoding !== undefined && !Buffer.isEncoding(encoding))
    throw new ERR_INVALID_ARG_VALUE("options.encoding", encoding);
  assertBoolean(objectMode, "options.objectMode");
  assertBoolean(decodeStrings, "options.decodeStrings");
  return { highWaterMark, encoding, objectMode, decodeStrings, allowHalfOpen, signal } as DuplexOptions<unknown>;
}

export function readableFromWeb(source: unknown, options?: unknown): Readable {
  sourceOfArgument(source, "readableStream");
  return connect(new Readable(toOptions(options)), source, undefined);
}

export function writableFromWeb(sink: unknown, options?: unknown): Writable {
  coreOfArgument(sink, Sink, "WritableStream", "writableStream");
  return connect(new Writable(toOptions(options)), undefined, sink);
}

export function duplexFromWeb(pair: unknown = {}, options?: unknown): Duplex {
  assertObject(pair, "pair");
  const { readable, writable } = pair;
  sourceOfArgument(readable, "pair.readable");
  coreOfArgument(writable, Sink, "WritableStream", "pair.writable");
  return connect(new Duplex(toOptions(options)), readable, writable);
}
