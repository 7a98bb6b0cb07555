import { Buffer } from "internal/buffer";
import { bytesOf } from "internal/buffer/bytes";
import { shapeAsWebInterface } from "internal/define";
import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE } from "internal/errors";
import { isArrayBuffer } from "internal/util/types";
import type { ReadableStream } from "internal/webstream/readable";
import { inspectAs } from "internal/webstream/support";
import { TransformStream, type TransformStreamDefaultController } from "internal/webstream/transform";
import type { WritableStream } from "internal/webstream/writable";
import { constants } from "internal/zlib/constants";
import { ERR_TRAILING_JUNK_AFTER_STREAM_END, Handle } from "internal/zlib/handle";

const MODES = new Map([
  ["deflate", { compress: constants.DEFLATE, decompress: constants.INFLATE }],
  ["deflate-raw", { compress: constants.DEFLATERAW, decompress: constants.INFLATERAW }],
  ["gzip", { compress: constants.GZIP, decompress: constants.GUNZIP }],
  ["brotli", { compress: constants.BROTLI_ENCODE, decompress: constants.BROTLI_DECODE }],
]);

function toBytes(chunk: unknown): Uint8Array {
  if (typeof chunk === "string") return Buffer.from(chunk);
  if (isArrayBuffer(ArrayBuffer.isView(chunk) ? chunk.buffer : chunk)) return bytesOf(chunk as ArrayBuffer);
  throw new ERR_INVALID_ARG_TYPE("chunk", ["ArrayBuffer", "Buffer", "TypedArray", "DataView"], chunk);
}

function createPair(format: unknown, direction: "compress" | "decompress"): TransformStream {
  const mode = MODES.get(`${format}`)?.[direction];
  if (!mode) throw new ERR_INVALID_ARG_VALUE("format", format);
  const handle = new Handle(mode, { rejectGarbageAfterEnd: true });
  const output = new Uint8Array(64 * 1024);

  function run(bytes: Uint8Array, flush: number, controller: TransformStreamDefaultController): void {
    let input = bytes;
    for (let produced = output.length, consumed; produced === output.length; input = input.subarray(consumed)) {
      try {
        [consumed, produced] = handle.step(input, output, flush);
      } catch (cause) {
        throw Object.assign(new TypeError((cause as Error).message, { cause }), {
          code: (cause as { code: string }).code,
        });
      }
      if (produced > 0) controller.enqueue(output.slice(0, produced));
    }
    if (input.length > 0) throw new ERR_TRAILING_JUNK_AFTER_STREAM_END();
  }

  return new TransformStream(
    {
      transform: (chunk, controller) => run(toBytes(chunk), constants.Z_NO_FLUSH, controller),
      flush(controller) {
        run(new Uint8Array(), handle.family.finish, controller);
        handle.close();
      },
      cancel: () => handle.close(),
    },
    undefined,
    // As in Node, a short write is over before anything is read.
    { highWaterMark: output.length, size: (chunk: Uint8Array) => chunk.length },
  );
}

export class CompressionStream {
  #pair: TransformStream;

  constructor(format: string) {
    this.#pair = createPair(format, "compress");
  }

  get readable(): ReadableStream {
    return this.#pair.readable;
  }

  get writable(): WritableStream {
    return this.#pair.writable;
  }
}

export class DecompressionStream {
  #pair: TransformStream;

  constructor(format: string) {
    this.#pair = createPair(format, "decompress");
  }

  get readable(): ReadableStream {
    return this.#pair.readable;
  }

  get writable(): WritableStream {
    return this.#pair.writable;
  }
}

for (const Face of [CompressionStream, DecompressionStream]) {
  shapeAsWebInterface(Face);
  inspectAs<{ readable: unknown; writable: unknown }>(Face, ({ readable, writable }) => ({ readable, writable }));
}
