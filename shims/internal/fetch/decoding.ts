// Undoes a response's Content-Encoding.

import type { Duplex } from "internal/stream/duplex";
import type { Readable } from "internal/stream/readable";
import { PassThrough } from "internal/stream/transform";
import zlib from "zlib";

const MOST_CODINGS = 5;
const DEFLATE_METHOD = 8;
/** Like browsers, take what a truncated body holds. */
const LENIENT = { finishFlush: zlib.constants.Z_SYNC_FLUSH };

/** Each is given the first byte. Servers send both forms of deflate under that name, and zlib's starts with its method. */
const DECODERS = new Map<string, (first: number) => Duplex>([
  ["gzip", () => zlib.createGunzip(LENIENT)],
  ["x-gzip", () => zlib.createGunzip(LENIENT)],
  ["deflate", (first) => ((first & 0x0f) === DEFLATE_METHOD ? zlib.createInflate : zlib.createInflateRaw)(LENIENT)],
  ["br", () => zlib.createBrotliDecompress({ finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH })],
  ["zstd", () => zlib.createZstdDecompress()],
]);

function decodeOnce(source: Readable, name: string): Readable {
  const output = new PassThrough().on("close", () => source.destroy());
  const fail = (error: Error): unknown => output.destroy(error);
  const endEmpty = (): unknown => output.end();
  source.on("error", fail).on("end", endEmpty);
  source.once("data", (first: Uint8Array) => {
    const decoder = DECODERS.get(name)!(first[0]).on("error", fail);
    decoder.write(first);
    source.off("end", endEmpty).pipe(decoder).pipe(output);
  });
  return output;
}

/** A body in a coding that we do not know is left as it is. Destroying the result destroys `body`. */
export function decode(body: Readable, codings: string | null): Readable {
  const names = codings?.split(",").map((name) => name.trim().toLowerCase()) ?? [];
  if (names.length > MOST_CODINGS) {
    throw new Error(`too many content-encodings in response: ${names.length}, maximum allowed is ${MOST_CODINGS}`);
  }
  if (!names.every((name) => DECODERS.has(name))) return body;
  return names.reduceRight(decodeOnce, body);
}
