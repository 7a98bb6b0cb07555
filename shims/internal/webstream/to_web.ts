// Web streams that read from and write to Node streams.

import { Buffer } from "internal/buffer";
import { AbortError, ERR_INVALID_ARG_TYPE } from "internal/errors";
import type { Duplex } from "internal/stream/duplex";
import { finished } from "internal/stream/finished";
import { destroyAny } from "internal/stream/lifecycle";
import { isDestroyed, isReadable, isWritable, readErrorOf } from "internal/stream/probe";
import type { Readable } from "internal/stream/readable";
import type { Writable } from "internal/stream/writable";
import { isAnyArrayBuffer } from "internal/util/types";
import { assertObject, assertOneOf } from "internal/validate";
import { ByteSource } from "internal/webstream/byte_source";
import { DefaultSource } from "internal/webstream/default_source";
import { ReadableStream } from "internal/webstream/readable";
import { Sink } from "internal/webstream/sink";
import { faceOf, ignore, limitsOf, type QueuingStrategy } from "internal/webstream/support";
import { WritableStream } from "internal/webstream/writable";

/** To the web, a stream that closes early was aborted. */
const asWebError = (error: unknown): unknown =>
  (error as { code?: unknown }).code === "ERR_STREAM_PREMATURE_CLOSE"
    ? new AbortError(undefined, { cause: error })
    : error;

/** Reports once how the stream ended. Errors after that have nobody to go to. */
function whenOver(stream: Readable | Writable, sides: object, report: (error: unknown) => void): void {
  const detach = finished(stream, sides, (error) => {
    detach();
    stream.on("error", ignore);
    report(error && asWebError(error));
  });
}

const lengthOf = (chunk: unknown): number => (chunk as Partial<Uint8Array>).byteLength ?? (chunk as string).length;

export function readableToWeb(stream: Readable, options: unknown = {}): ReadableStream {
  if (typeof stream?._readableState !== "object")
    throw new ERR_INVALID_ARG_TYPE("streamReadable", "stream.Readable", stream);
  assertObject(options, "options");
  if (options.type !== undefined) assertOneOf(options.type, "options.type", ["bytes", undefined]);
  const { readableObjectMode: objectMode, readableHighWaterMark: highWaterMark } = stream;
  const strategy = (options.strategy as QueuingStrategy | undefined) ?? {
    highWaterMark,
    size: objectMode ? undefined : lengthOf,
  };
  const limits = limitsOf(strategy, 1);
  const hooks = { pull: () => stream.resume(), cancel: (reason: unknown) => destroyAny(stream, reason) };
  const source =
    options.type === "bytes"
      ? new ByteSource(hooks, limits.highWaterMark).start()
      : new DefaultSource(hooks, limits).start();
  const end = (error: unknown): void =>
    error ? source.error(error) : source instanceof ByteSource ? source.closeAndRespond() : source.close();
  if (isDestroyed(stream) || !isReadable(stream)) end(readErrorOf(stream));
  else {
    whenOver(stream, { writable: false }, end);
    stream.pause().on("data", (chunk: unknown) => {
      // A copy, since a buffer may share its memory with others.
      source.enqueue((!objectMode && chunk instanceof Buffer ? new Uint8Array(chunk) : chunk) as Uint8Array);
      if (source.desiredSize! <= 0) stream.pause();
    });
  }
  return faceOf<ReadableStream>(ReadableStream, source);
}

export function writableToWeb(stream: Writable | Duplex): WritableStream {
  if (typeof stream?.write !== "function" || typeof stream.on !== "function") {
    throw new ERR_INVALID_ARG_TYPE("streamWritable", "stream.Writable", stream);
  }
  if (isDestroyed(stream) || !isWritable(stream)) {
    const closed = new WritableStream();
    void closed.close();
    return closed;
  }
  let waiting: PromiseWithResolvers<void> | undefined;
  let isEnding = false;
  const wait = (): Promise<void> => (waiting = Promise.withResolvers()).promise;
  const sink = new Sink(
    {
      write(chunk) {
        const data = isAnyArrayBuffer(chunk) && !stream.writableObjectMode ? new Uint8Array(chunk) : chunk;
        return stream.write(data) || !stream.writableNeedDrain ? undefined : wait();
      },
      close() {
        if (stream.writableEnded) return undefined;
        isEnding = true;
        stream.end();
        return wait();
      },
      abort: (reason) => destroyAny(stream, reason),
    },
    {
      highWaterMark: stream.writableHighWaterMark ?? 1,
      size: stream.writableObjectMode ? undefined : (chunk) => lengthOf(chunk ?? "") ?? 1,
    },
  ).start();
  stream.on("drain", () => waiting?.resolve());
  whenOver(stream, { readable: false }, (error) => {
    if (error) waiting?.reject(error);
    else waiting?.resolve();
    if (error || !isEnding) sink.error(error || new AbortError());
  });
  return faceOf(WritableStream, sink);
}

export function duplexToWeb(
  stream: Duplex,
  options: unknown = {},
): { readable: ReadableStream; writable: WritableStream } {
  if (typeof stream?._writableState !== "object" || typeof stream._readableState !== "object") {
    throw new ERR_INVALID_ARG_TYPE("duplex", "stream.Duplex", stream);
  }
  assertObject(options, "options");
  const writable = writableToWeb(stream);
  return { writable, readable: readableToWeb(stream, { type: options.readableType ?? options.type }) };
}
