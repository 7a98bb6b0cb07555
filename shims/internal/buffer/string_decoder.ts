// Decodes a stream of bytes, holding back a character that a chunk's end has cut in two.

import { asBuffer, Buffer } from "internal/buffer";
import { decodeBytes } from "internal/buffer/bytes";
import {
  BASE64,
  BASE64URL,
  type Encoding,
  ENCODING_NAMES,
  normalizeEncoding,
  UTF16LE,
  UTF8,
} from "internal/buffer/encodings";
import { ERR_INVALID_ARG_TYPE, ERR_INVALID_THIS, ERR_UNKNOWN_ENCODING } from "internal/errors";
import { es5Class } from "internal/es5_class";

const kCode = Symbol("kCode");
const kHeld = Symbol("kHeld");

const utf8Size = (first: number): number =>
  first >= 0xf8 ? 1 : first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : first >= 0xc0 ? 2 : 1;

/** How many bytes at the end belong to an unfinished character. */
function unfinishedLength(bytes: Uint8Array, code: number, isContinuing: boolean): number {
  const { length } = bytes;
  if (code === UTF8) {
    for (let count = 1; count <= 3 && count <= length; count++) {
      const byte = bytes[length - count];
      if ((byte & 0xc0) !== 0x80) return utf8Size(byte) > count ? count : 0;
    }
    return 0;
  }
  if (code === UTF16LE) {
    const odd = length % 2;
    // Before an odd byte, Node holds a surrogate back only if it was already holding it.
    return (bytes[length - odd - 1] & 0xfc) === 0xd8 && (odd === 0 || (isContinuing && length === 3)) ? odd + 2 : odd;
  }
  return code === BASE64 || code === BASE64URL ? length % 3 : 0;
}

class Members {
  declare encoding: Encoding;
  declare [kCode]: number;
  declare [kHeld]: Buffer | undefined;

  write(chunk: string | ArrayBufferView): string {
    if (typeof chunk === "string") return chunk;
    if (!ArrayBuffer.isView(chunk)) throw new ERR_INVALID_ARG_TYPE("buf", ["Buffer", "TypedArray", "DataView"], chunk);
    const code = this[kCode];
    if (code === undefined) throw new ERR_INVALID_THIS("StringDecoder");
    const held = this[kHeld];
    const bytes = held ? Buffer.concat([held, asBuffer(chunk)]) : chunk instanceof Uint8Array ? chunk : asBuffer(chunk);
    const end = bytes.length - unfinishedLength(bytes, code, held !== undefined);
    this[kHeld] = end < bytes.length ? Buffer.from(bytes.subarray(end)) : undefined;
    return decodeBytes(bytes, code, 0, end);
  }

  end(chunk?: string | ArrayBufferView): string {
    const text = chunk === undefined ? "" : this.write(chunk);
    const held = this[kHeld];
    this[kHeld] = undefined;
    return held ? text + decodeBytes(held, this[kCode]) : text;
  }

  // The rest is undocumented, and was once how subclasses worked.
  text(chunk: Buffer, offset: number): string {
    this[kHeld] = undefined;
    return this.write(chunk.subarray(offset));
  }

  get lastChar(): Buffer {
    return Buffer.concat([this[kHeld] ?? Buffer.alloc(0)], 4);
  }

  get lastNeed(): number {
    return this.lastTotal - (this[kHeld]?.length ?? 0);
  }

  get lastTotal(): number {
    const held = this[kHeld];
    if (!held) return 0;
    return this[kCode] === UTF8 ? utf8Size(held[0]) : this[kCode] !== UTF16LE ? 3 : held.length < 2 ? 2 : 4;
  }
}

export type StringDecoder = Members;

export const StringDecoder = es5Class(Members, function StringDecoder(encoding?: string | null) {
  const name = normalizeEncoding(encoding);
  if (name === undefined) throw new ERR_UNKNOWN_ENCODING(encoding);
  this.encoding = name;
  this[kCode] = ENCODING_NAMES.indexOf(name);
  this[kHeld] = undefined;
});
