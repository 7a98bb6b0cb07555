// The `buffer` module's functions on text.

import * as binding from "binding:buffer";
import { Buffer } from "internal/buffer";
import { assertBytes, decodeBytes } from "internal/buffer/bytes";
import { ASCII, BASE64, encodingCode, ENCODING_NAMES, LATIN1, UTF16LE } from "internal/buffer/encodings";
import { ERR_INVALID_ARG_TYPE, ERR_INVALID_STATE, ERR_MISSING_ARGS } from "internal/errors";
import { isDetached } from "internal/util/intrinsics";
import { isAnyArrayBuffer, isArrayBuffer, isTypedArray } from "internal/util/types";
import { DOMException } from "internal/web/dom_exception";

export function btoa(data: string): string {
  if (arguments.length === 0) throw new ERR_MISSING_ARGS("input");
  const text = `${data}`;
  if (!binding.isLatin1(text)) throw new DOMException("Invalid character", "InvalidCharacterError");
  return decodeBytes(Buffer.from(text, "latin1"), BASE64);
}

export function atob(data: string): string {
  if (arguments.length === 0) throw new ERR_MISSING_ARGS("input");
  const result = binding.atob(`${data}`);
  if (typeof result === "string") return result;
  const message = result === -1 ? "Invalid character" : "The string to be decoded is not correctly encoded.";
  throw new DOMException(message, "InvalidCharacterError");
}

function checkedInput(input: unknown): ArrayBufferView | ArrayBufferLike {
  if (!isTypedArray(input) && !isAnyArrayBuffer(input)) {
    throw new ERR_INVALID_ARG_TYPE("input", ["ArrayBuffer", "Buffer", "TypedArray"], input);
  }
  if (isArrayBuffer(input) && isDetached(input)) throw new ERR_INVALID_STATE("Cannot validate on a detached buffer");
  return input;
}

export const isUtf8 = (input: unknown): boolean => binding.isUtf8(checkedInput(input));
export const isAscii = (input: unknown): boolean => binding.isAscii(checkedInput(input));

/** Node reports ICU's statuses. */
function transcodingError(code: string, errno: number): Error {
  return Object.assign(new Error(`Unable to transcode Buffer [${code}]`), { code, errno });
}

export function transcode(source: Uint8Array, fromEncoding: string, toEncoding: string): Buffer {
  assertBytes(source, "source");
  if (source.length === 0) return Buffer.alloc(0);
  const [from = BASE64, to = BASE64] = [fromEncoding, toEncoding].map(encodingCode);
  if (from >= BASE64 || to >= BASE64) throw transcodingError("U_ILLEGAL_ARGUMENT_ERROR", 1);
  if (to === UTF16LE && ENCODING_NAMES[from] === "utf8" && !binding.isUtf8(source)) {
    throw transcodingError("U_INVALID_CHAR_FOUND", 10);
  }
  let text = decodeBytes(source, from === ASCII ? LATIN1 : from);
  if (to === ASCII) text = text.replace(/[^\0-\x7f]/gu, "?");
  if (to === LATIN1) text = text.replace(/[^\0-\xff]/gu, "?");
  return Buffer.from(text, ENCODING_NAMES[to]);
}
