// `gzip`, `gzipSync` and their like: a whole buffer through a new stream.

import { asBuffer, Buffer } from "internal/buffer";
import { ERR_INVALID_ARG_TYPE } from "internal/errors";
import { isAnyArrayBuffer } from "internal/util/types";
import { assertFunction } from "internal/validate";
import type { Options } from "internal/zlib/formats";
import { ERR_BUFFER_TOO_LARGE, type ZlibStream } from "internal/zlib/stream";

export type Engine = new (options?: Options) => ZlibStream;
type Result = (error: unknown, result: Buffer) => void;

function toBuffer(input: unknown): Buffer {
  if (typeof input === "string") return Buffer.from(input);
  if (ArrayBuffer.isView(input)) return asBuffer(input);
  if (isAnyArrayBuffer(input)) return Buffer.from(input);
  throw new ERR_INVALID_ARG_TYPE("buffer", ["string", "Buffer", "TypedArray", "DataView", "ArrayBuffer"], input);
}

export function syncForm(Engine: Engine): (input: unknown, options?: Options) => Buffer {
  return (input, options) => {
    const engine = new Engine(options);
    const buffer = engine._processChunk(toBuffer(input), engine._finishFlushFlag)!;
    return options?.info ? ({ buffer, engine } as never) : buffer;
  };
}

export function callbackForm(Engine: Engine): (input: unknown, options: Options | Result, callback?: Result) => void {
  return (input, first, second) => {
    const [options, callback] = typeof first === "function" ? [undefined, first] : [first, second as unknown];
    const engine = new Engine(options);
    assertFunction(callback, "callback");
    const pieces: Buffer[] = [];
    let total = 0;
    engine.on("data", (piece: Buffer) => {
      pieces.push(piece);
      total += piece.length;
      if (total > engine._maxOutputLength) engine.destroy(new ERR_BUFFER_TOO_LARGE(engine._maxOutputLength));
    });
    engine.on("error", callback).on("end", () => {
      const buffer = Buffer.concat(pieces, total);
      engine.close();
      callback(null, options?.info ? { buffer, engine } : buffer);
    });
    engine.end(toBuffer(input));
  };
}
