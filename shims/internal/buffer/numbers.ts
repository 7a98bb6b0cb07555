// Buffer's methods that read and write numbers. The common widths are spelled out, as parsers call them in loops.

import { readFloat, writeFloat } from "binding:buffer";
import { ERR_BUFFER_OUT_OF_BOUNDS, ERR_INVALID_ARG_TYPE, ERR_OUT_OF_RANGE } from "internal/errors";
import { assertNumber } from "internal/validate";

function refuse(value: number, name: string, min: number, max: number): never {
  assertNumber(value, name);
  if (Math.floor(value) !== value) throw new ERR_OUT_OF_RANGE(name, "an integer", value);
  if (max < min) throw new ERR_BUFFER_OUT_OF_BOUNDS();
  throw new ERR_OUT_OF_RANGE(name, `>= ${min} and <= ${max}`, value);
}

function checkOffset(bytes: Uint8Array, offset: number, size: number): void {
  if (typeof offset !== "number" || bytes[offset] === undefined || bytes[offset + size - 1] === undefined) {
    refuse(offset, "offset", 0, bytes.length - size);
  }
}

function checkSize(size: number): void {
  if (!(Number.isInteger(size) && size >= 1 && size <= 6)) refuse(size, "byteLength", 1, 6);
}

function refuseValue(value: number | bigint, size: number, isSigned: boolean): never {
  const bits = size * 8 - Number(isSigned);
  const n = typeof value === "bigint" ? "n" : "";
  const range =
    size <= 4
      ? `>= ${isSigned ? -(2 ** bits) : 0} and <= ${2 ** bits - 1}`
      : `>= ${isSigned ? `-(2${n} ** ${bits}${n})` : `0${n}`} and < 2${n} ** ${bits}${n}`;
  throw new ERR_OUT_OF_RANGE("value", range, value);
}

function readInteger(bytes: Uint8Array, offset: number, size: number, isLittle: boolean, isSigned: boolean): number {
  if (offset === undefined) throw new ERR_INVALID_ARG_TYPE("offset", "number", offset);
  checkSize(size);
  checkOffset(bytes, offset, size);
  let value = 0;
  for (let index = 0; index < size; index++)
    value = value * 256 + bytes[offset + (isLittle ? size - 1 - index : index)];
  return isSigned && value >= 256 ** size / 2 ? value - 256 ** size : value;
}

function writeInteger(
  bytes: Uint8Array,
  input: number,
  offset: number,
  size: number,
  isLittle: boolean,
  isSigned: boolean,
): number {
  checkSize(size);
  const value = +input;
  const limit = 256 ** size / (isSigned ? 2 : 1);
  if (value > limit - 1 || value < (isSigned ? -limit : 0)) refuseValue(value, size, isSigned);
  checkOffset(bytes, offset, size);
  for (let index = 0, rest = Math.trunc(value); index < size; index++, rest = Math.floor(rest / 256)) {
    bytes[offset + (isLittle ? index : size - 1 - index)] = rest;
  }
  return offset + size;
}

const scratch = new DataView(new ArrayBuffer(8));
const scratchBytes = new Uint8Array(scratch.buffer);

function loadScratch(bytes: Uint8Array, offset: number): DataView {
  checkOffset(bytes, offset, 8);
  for (let index = 0; index < 8; index++) scratchBytes[index] = bytes[offset + index];
  return scratch;
}

function writeBigInteger(
  bytes: Uint8Array,
  value: bigint,
  offset: number,
  isLittle: boolean,
  isSigned: boolean,
): number {
  if (isSigned ? value >= 2n ** 63n || value < -(2n ** 63n) : value >= 2n ** 64n || value < 0n)
    refuseValue(value, 8, isSigned);
  checkOffset(bytes, offset, 8);
  // The mask refuses a string, which `setBigUint64` would convert.
  scratch.setBigUint64(0, value & 0xffff_ffff_ffff_ffffn, isLittle);
  Uint8Array.prototype.set.call(bytes, scratchBytes, offset);
  return offset + 8;
}

function writeReal(bytes: Uint8Array, input: number, offset: number, size: 4 | 8, isLittle: boolean): number {
  const value = +input;
  checkOffset(bytes, offset, size);
  writeFloat(bytes, offset, size, isLittle, value);
  return offset + size;
}

function put8(bytes: Uint8Array, value: number, offset: number, min: number): number {
  if (value < min || value > min + 0xff) refuseValue(value, 1, min < 0);
  checkOffset(bytes, offset, 1);
  bytes[offset] = value;
  return offset + 1;
}

/** `low` is where the least significant byte goes, counted from `offset`. */
function put16(bytes: Uint8Array, value: number, offset: number, min: number, low: 0 | 1): number {
  if (value < min || value > min + 0xffff) refuseValue(value, 2, min < 0);
  checkOffset(bytes, offset, 2);
  bytes[offset + low] = value;
  bytes[offset + (low ^ 1)] = value >> 8;
  return offset + 2;
}

function put32(bytes: Uint8Array, value: number, offset: number, min: number, low: 0 | 3): number {
  if (value < min || value > min + 0xffffffff) refuseValue(value, 4, min < 0);
  checkOffset(bytes, offset, 4);
  const bits = value | 0;
  bytes[offset + low] = bits;
  bytes[offset + (low ^ 1)] = bits >> 8;
  bytes[offset + (low ^ 2)] = bits >> 16;
  bytes[offset + (low ^ 3)] = bits >> 24;
  return offset + 4;
}

function get16(bytes: Uint8Array, offset: number, low: 0 | 1): number {
  checkOffset(bytes, offset, 2);
  return bytes[offset + low] | (bytes[offset + (low ^ 1)] << 8);
}

function get32(bytes: Uint8Array, offset: number, low: 0 | 3): number {
  checkOffset(bytes, offset, 4);
  return (
    bytes[offset + low] |
    (bytes[offset + (low ^ 1)] << 8) |
    (bytes[offset + (low ^ 2)] << 16) |
    (bytes[offset + (low ^ 3)] << 24)
  );
}

function getReal(bytes: Uint8Array, offset: number, size: 4 | 8, isLittle: boolean): number {
  checkOffset(bytes, offset, size);
  return readFloat(bytes, offset, size, isLittle);
}

export class NumberMethods extends Uint8Array {
  readUInt8(offset = 0): number {
    checkOffset(this, offset, 1);
    return this[offset];
  }
  readInt8(offset = 0): number {
    checkOffset(this, offset, 1);
    return (this[offset] << 24) >> 24;
  }
  readUInt16LE(offset = 0): number {
    return get16(this, offset, 0);
  }
  readInt16LE(offset = 0): number {
    return (get16(this, offset, 0) << 16) >> 16;
  }
  readUInt32LE(offset = 0): number {
    return get32(this, offset, 0) >>> 0;
  }
  readInt32LE(offset = 0): number {
    return get32(this, offset, 0);
  }
  readUIntLE(offset: number, byteLength: number): number {
    return readInteger(this, offset, byteLength, true, false);
  }
  readIntLE(offset: number, byteLength: number): number {
    return readInteger(this, offset, byteLength, true, true);
  }
  readBigUInt64LE(offset = 0): bigint {
    return loadScratch(this, offset).getBigUint64(0, true);
  }
  readBigInt64LE(offset = 0): bigint {
    return loadScratch(this, offset).getBigInt64(0, true);
  }
  readFloatLE(offset = 0): number {
    return getReal(this, offset, 4, true);
  }
  readDoubleLE(offset = 0): number {
    return getReal(this, offset, 8, true);
  }
  readUInt16BE(offset = 0): number {
    return get16(this, offset, 1);
  }
  readInt16BE(offset = 0): number {
    return (get16(this, offset, 1) << 16) >> 16;
  }
  readUInt32BE(offset = 0): number {
    return get32(this, offset, 3) >>> 0;
  }
  readInt32BE(offset = 0): number {
    return get32(this, offset, 3);
  }
  readUIntBE(offset: number, byteLength: number): number {
    return readInteger(this, offset, byteLength, false, false);
  }
  readIntBE(offset: number, byteLength: number): number {
    return readInteger(this, offset, byteLength, false, true);
  }
  readBigUInt64BE(offset = 0): bigint {
    return loadScratch(this, offset).getBigUint64(0, false);
  }
  readBigInt64BE(offset = 0): bigint {
    return loadScratch(this, offset).getBigInt64(0, false);
  }
  readFloatBE(offset = 0): number {
    return getReal(this, offset, 4, false);
  }
  readDoubleBE(offset = 0): number {
    return getReal(this, offset, 8, false);
  }

  writeUInt8(value: number, offset = 0): number {
    return put8(this, +value, offset, 0);
  }
  writeInt8(value: number, offset = 0): number {
    return put8(this, +value, offset, -0x80);
  }
  writeUInt16LE(value: number, offset = 0): number {
    return put16(this, +value, offset, 0, 0);
  }
  writeInt16LE(value: number, offset = 0): number {
    return put16(this, +value, offset, -0x8000, 0);
  }
  writeUInt32LE(value: number, offset = 0): number {
    return put32(this, +value, offset, 0, 0);
  }
  writeInt32LE(value: number, offset = 0): number {
    return put32(this, +value, offset, -0x80000000, 0);
  }
  writeUIntLE(value: number, offset: number, byteLength: number): number {
    return writeInteger(this, value, offset, byteLength, true, false);
  }
  writeIntLE(value: number, offset: number, byteLength: number): number {
    return writeInteger(this, value, offset, byteLength, true, true);
  }
  writeBigUInt64LE(value: bigint, offset = 0): number {
    return writeBigInteger(this, value, offset, true, false);
  }
  writeBigInt64LE(value: bigint, offset = 0): number {
    return writeBigInteger(this, value, offset, true, true);
  }
  writeFloatLE(value: number, offset = 0): number {
    return writeReal(this, value, offset, 4, true);
  }
  writeDoubleLE(value: number, offset = 0): number {
    return writeReal(this, value, offset, 8, true);
  }
  writeUInt16BE(value: number, offset = 0): number {
    return put16(this, +value, offset, 0, 1);
  }
  writeInt16BE(value: number, offset = 0): number {
    return put16(this, +value, offset, -0x8000, 1);
  }
  writeUInt32BE(value: number, offset = 0): number {
    return put32(this, +value, offset, 0, 3);
  }
  writeInt32BE(value: number, offset = 0): number {
    return put32(this, +value, offset, -0x80000000, 3);
  }
  writeUIntBE(value: number, offset: number, byteLength: number): number {
    return writeInteger(this, value, offset, byteLength, false, false);
  }
  writeIntBE(value: number, offset: number, byteLength: number): number {
    return writeInteger(this, value, offset, byteLength, false, true);
  }
  writeBigUInt64BE(value: bigint, offset = 0): number {
    return writeBigInteger(this, value, offset, false, false);
  }
  writeBigInt64BE(value: bigint, offset = 0): number {
    return writeBigInteger(this, value, offset, false, true);
  }
  writeFloatBE(value: number, offset = 0): number {
    return writeReal(this, value, offset, 4, false);
  }
  writeDoubleBE(value: number, offset = 0): number {
    return writeReal(this, value, offset, 8, false);
  }
}
