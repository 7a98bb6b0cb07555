// How the three families of formats differ: their options, flush modes and error codes.

import type { Settings } from "binding:zlib";
import { bytesOf } from "internal/buffer/bytes";
import { defineError, ERR_INVALID_ARG_TYPE, ERR_OUT_OF_RANGE } from "internal/errors";
import { isAnyArrayBuffer } from "internal/util/types";
import { assertInteger } from "internal/validate";
import { codes, constants as c } from "internal/zlib/constants";

export type Options = Record<string, unknown>;

export interface Family {
  /** The flush modes that end the stream and that `flush()` means, and the highest one. */
  finish: number;
  fullFlush: number;
  maxFlush: number;
  settingsOf(options: Options, mode: number): Settings;
  codeOf(errno: number): unknown;
  /** The message for a parameter that the library refuses. */
  refusal: string;
}

/** A number in a range. `undefined` and NaN stand for `fallback`. */
export function numberOption(value: unknown, name: string, min: number, max: number, fallback: number): number {
  if (value === undefined || Number.isNaN(value)) return fallback;
  if (typeof value !== "number") throw new ERR_INVALID_ARG_TYPE(name, "number", value);
  if (!Number.isFinite(value)) throw new ERR_OUT_OF_RANGE(name, "a finite number", value);
  if (value < min || value > max)
    throw new ERR_OUT_OF_RANGE(name, max === Infinity ? `>= ${min}` : `>= ${min} and <= ${max}`, value);
  return Math.trunc(value);
}

const NO_DICTIONARY = new Uint8Array();

function dictionaryOf({ dictionary }: Options): Uint8Array {
  if (dictionary === undefined) return NO_DICTIONARY;
  // A copy, since `reset` needs it again.
  if (ArrayBuffer.isView(dictionary) || isAnyArrayBuffer(dictionary)) return new Uint8Array(bytesOf(dictionary));
  throw new ERR_INVALID_ARG_TYPE("options.dictionary", ["Buffer", "TypedArray", "DataView", "ArrayBuffer"], dictionary);
}

const nameOf = (prefix: string, number: number): string | undefined =>
  Object.entries(c).find(([name, value]) => value === number && name.startsWith(prefix))?.[0];

export const DEFLATE_FAMILY: Family = {
  finish: c.Z_FINISH,
  fullFlush: c.Z_FULL_FLUSH,
  maxFlush: c.Z_BLOCK,
  refusal: "Initialization failed",
  codeOf: (errno) => codes[errno],
  settingsOf(options, mode) {
    const isSizeInHeader =
      (mode === c.INFLATE || mode === c.GUNZIP || mode === c.UNZIP) && (options.windowBits ?? 0) === 0;
    return {
      windowBits: isSizeInHeader
        ? 0
        : numberOption(options.windowBits, "options.windowBits", mode === c.GZIP ? 9 : 8, 15, 15),
      level: numberOption(options.level, "options.level", c.Z_MIN_LEVEL, c.Z_MAX_LEVEL, c.Z_DEFAULT_LEVEL),
      memLevel: numberOption(
        options.memLevel,
        "options.memLevel",
        c.Z_MIN_MEMLEVEL,
        c.Z_MAX_MEMLEVEL,
        c.Z_DEFAULT_MEMLEVEL,
      ),
      strategy: numberOption(
        options.strategy,
        "options.strategy",
        c.Z_DEFAULT_STRATEGY,
        c.Z_FIXED,
        c.Z_DEFAULT_STRATEGY,
      ),
      dictionary: dictionaryOf(options),
      manyMembers: !options.rejectGarbageAfterEnd,
    };
  },
};

const ERR_BROTLI_INVALID_PARAM = defineError(
  "ERR_BROTLI_INVALID_PARAM",
  RangeError,
  (key: string) => `${key} is not a valid Brotli parameter`,
);
const ERR_ZSTD_INVALID_PARAM = defineError(
  "ERR_ZSTD_INVALID_PARAM",
  RangeError,
  (key: string) => `${key} is not a valid zstd parameter`,
);

function parametersOf(options: Options, maxKey: number, Invalid: new (key: string) => Error): Settings["parameters"] {
  const parameters = new Map<number, number>();
  for (const [name, value] of Object.entries(options.params ?? {})) {
    const key = Number(name);
    if (!Number.isInteger(key) || key < 0 || key > maxKey || parameters.has(key)) throw new Invalid(name);
    if (typeof value !== "number" && typeof value !== "boolean")
      throw new ERR_INVALID_ARG_TYPE("options.params[key]", "number", value);
    parameters.set(key, Number(value) | 0);
  }
  return [...parameters];
}

export const BROTLI_FAMILY: Family = {
  finish: c.BROTLI_OPERATION_FINISH,
  fullFlush: c.BROTLI_OPERATION_FLUSH,
  maxFlush: c.BROTLI_OPERATION_EMIT_METADATA,
  refusal: "Initialization failed",
  codeOf: (errno) => nameOf("BROTLI_DECODER_ERROR", errno)?.replace("BROTLI_DECODER", "ERR_"),
  settingsOf: (options) => ({
    parameters: parametersOf(options, c.BROTLI_PARAM_NDIRECT, ERR_BROTLI_INVALID_PARAM),
    dictionary: dictionaryOf(options),
  }),
};

export const ZSTD_FAMILY: Family = {
  finish: c.ZSTD_e_end,
  fullFlush: c.ZSTD_e_flush,
  maxFlush: c.ZSTD_e_end,
  refusal: "Setting parameter failed",
  codeOf: (errno) => nameOf("ZSTD_error", errno) ?? "ZSTD_error_GENERIC",
  settingsOf(options, mode) {
    const { pledgedSrcSize } = options;
    if (pledgedSrcSize !== undefined) assertInteger(pledgedSrcSize, "options.pledgedSrcSize", 0);
    const maxKey = mode === c.ZSTD_COMPRESS ? c.ZSTD_c_overlapLog : c.ZSTD_d_windowLogMax;
    return {
      parameters: parametersOf(options, maxKey, ERR_ZSTD_INVALID_PARAM),
      dictionary: dictionaryOf(options),
      pledgedSize: pledgedSrcSize,
    };
  },
};

export function familyOf(mode: number): Family {
  return mode <= c.UNZIP ? DEFLATE_FAMILY : mode <= c.BROTLI_ENCODE ? BROTLI_FAMILY : ZSTD_FAMILY;
}
