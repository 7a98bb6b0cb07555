// `Buffer`: its constructor and statics. The prototype is in `buffer/methods`.

import * as binding from "binding:buffer";
import { byteView, pinBuffer } from "binding:types";
import { assertBytes, fill, MAX_LENGTH, requireEncoding } from "internal/buffer/bytes";
import { type Encoding, encodingCode, UTF8 } from "internal/buffer/encodings";
import { bufferPrototype, FastBuffer } from "internal/buffer/methods";
import { ERR_BUFFER_OUT_OF_BOUNDS, ERR_INVALID_ARG_TYPE } from "internal/errors";
import { getOption } from "internal/options";
import { isCalledFromPackage } from "internal/util/call_sites";
import { isAnyArrayBuffer, isTypedArray, isUint8Array, type TypedArray } from "internal/util/types";
import { assertArray, assertInteger, assertNumber } from "internal/validate";
import { emitWarning } from "internal/warnings";

export type Buffer = FastBuffer;

const NativeArrayBuffer = ArrayBuffer;
const { isView } = ArrayBuffer;

/** The same memory as a Buffer. */
export function asBuffer(view: ArrayBufferView): Buffer {
  return byteView(bufferPrototype, view, 0, view.byteLength);
}

function allocate(size: number): Buffer {
  const memory = new NativeArrayBuffer(size);
  return byteView(bufferPrototype, memory, 0, memory.byteLength);
}

// Small buffers are cut from a shared pool, which saves an allocation for each.
let pool: ArrayBuffer;
let poolUsed = 0;
let poolSize = 0;

/** Whether the pool is for buffers of this size. If so, it now has that much room. */
function reserve(size: number): boolean {
  if (size >= Buffer.poolSize >>> 1 || size === 0) return false;
  if (size > poolSize - poolUsed) {
    pool = new NativeArrayBuffer(Buffer.poolSize);
    pinBuffer(pool);
    poolSize = pool.byteLength;
    poolUsed = 0;
  }
  return true;
}

function takeFromPool(size: number): Buffer {
  const buffer = byteView(bufferPrototype, pool, poolUsed, size);
  // Aligned, so that any typed array can be laid over a buffer.
  poolUsed += (size + 7) & ~7;
  return buffer;
}

const allocatePooled = (size: number): Buffer => (reserve(size) ? takeFromPool(size) : allocate(size));

function fromString(text: string, encoding: unknown): Buffer {
  const code = typeof encoding === "string" && encoding !== "" ? requireEncoding(encoding) : UTF8;
  // No encoding takes over three bytes a unit, so a short string need not be measured.
  const size = text.length <= 64 ? text.length * 3 : binding.byteLength(text, code);
  if (reserve(size)) return takeFromPool(binding.write(pool, text, code, poolUsed, poolUsed + size));
  const memory = new NativeArrayBuffer(size);
  return byteView(bufferPrototype, memory, 0, binding.write(memory, text, code, 0, size));
}

function fromArrayBuffer(memory: ArrayBufferLike, byteOffset: unknown, length: unknown): Buffer {
  const start = +(byteOffset as number) || 0;
  const room = memory.byteLength - start;
  if (room < 0) throw new ERR_BUFFER_OUT_OF_BOUNDS("offset");
  // With no length, the buffer follows a resizable one's.
  const size = length === undefined ? undefined : Math.max(+(length as number) || 0, 0);
  if (size !== undefined && size > room) throw new ERR_BUFFER_OUT_OF_BOUNDS("length");
  return new FastBuffer(memory as ArrayBuffer, start, size);
}

function fromList(list: ArrayLike<number>): Buffer {
  const { length } = list;
  if (typeof length !== "number" || !(length >= 1)) return allocate(0);
  const buffer = allocatePooled(Math.trunc(length));
  buffer.set(list);
  return buffer;
}

function fromObject(
  value: Record<PropertyKey, unknown>,
  encodingOrOffset: unknown,
  length: unknown,
): Buffer | undefined {
  if (isAnyArrayBuffer(value)) return fromArrayBuffer(value, encodingOrOffset, length);
  const primitive: unknown = value.valueOf?.();
  if (primitive !== value && (typeof primitive === "string" || (typeof primitive === "object" && primitive !== null))) {
    return from(primitive, encodingOrOffset, length);
  }
  if (value.length !== undefined || isAnyArrayBuffer(value.buffer))
    return fromList(value as unknown as ArrayLike<number>);
  if (value.type === "Buffer" && Array.isArray(value.data)) return fromList(value.data);
  const convert = value[Symbol.toPrimitive];
  const text: unknown = typeof convert === "function" ? convert.call(value, "string") : undefined;
  return typeof text === "string" ? fromString(text, encodingOrOffset) : undefined;
}

function from(value: unknown, encodingOrOffset?: unknown, length?: unknown): Buffer {
  if (typeof value === "string") return fromString(value, encodingOrOffset);
  const isObject = typeof value === "object" && value !== null;
  const buffer = isObject && fromObject(value as Record<PropertyKey, unknown>, encodingOrOffset, length);
  if (buffer) return buffer;
  throw new ERR_INVALID_ARG_TYPE(
    "first argument",
    ["string", "Buffer", "ArrayBuffer", "Array", "Array-like Object"],
    value,
  );
}

function copyBytesFrom(view: TypedArray, offset?: number, length?: number): Buffer {
  if (!isTypedArray(view)) throw new ERR_INVALID_ARG_TYPE("view", ["TypedArray"], view);
  if (view.length === 0) return allocate(0);
  if (offset !== undefined) assertInteger(offset, "offset", 0);
  if (length !== undefined) assertInteger(length, "length", 0);
  const start = (offset ?? 0) * view.BYTES_PER_ELEMENT;
  return fromList(asBuffer(view).subarray(start, start + (length ?? view.length) * view.BYTES_PER_ELEMENT));
}

function alloc(size: number, value?: string | number | Uint8Array, encoding?: string): Buffer {
  const buffer = allocUnsafeSlow(size);
  if (value !== undefined && value !== 0 && size > 0) fill(buffer, value, 0, buffer.length, encoding);
  return buffer;
}

function allocUnsafe(size: number): Buffer {
  assertNumber(size, "size", 0, MAX_LENGTH);
  return allocatePooled(Math.trunc(size));
}

function allocUnsafeSlow(size: number): Buffer {
  assertNumber(size, "size", 0, MAX_LENGTH);
  return allocate(size);
}

function concat(list: readonly Uint8Array[], totalLength?: number): Buffer {
  assertArray(list, "list");
  if (list.length === 0) return allocate(0);
  if (totalLength !== undefined) assertInteger(totalLength, "length", 0, MAX_LENGTH);
  let size = 0;
  for (let index = 0; index < list.length; index++) {
    if (!isUint8Array(list[index])) assertBytes(list[index], `list[${index}]`);
    size += list[index].byteLength;
  }
  const buffer = allocatePooled(totalLength ?? size);
  let used = 0;
  for (let index = 0; index < list.length; index++) used += binding.copy(list[index], 0, Infinity, buffer, used);
  return used < buffer.length ? buffer.fill(0, used) : buffer;
}

function byteLength(value: string | ArrayBufferView | ArrayBufferLike, encoding?: string): number {
  if (typeof value === "string") return binding.byteLength(value, (encoding && encodingCode(encoding)) || UTF8);
  if (isView(value) || isAnyArrayBuffer(value)) return value.byteLength;
  throw new ERR_INVALID_ARG_TYPE("string", ["string", "Buffer", "ArrayBuffer"], value);
}

function compare(buf1: Uint8Array, buf2: Uint8Array): number {
  assertBytes(buf1, "buf1");
  assertBytes(buf2, "buf2");
  return binding.compare(buf1, buf2);
}

function isBuffer(value: unknown): value is Buffer {
  return value instanceof Buffer;
}

function isEncoding(name: unknown): name is Encoding {
  return typeof name === "string" && encodingCode(name) !== undefined;
}

/** Reading the stack is slow, so a package that calls `Buffer()` in a loop soon stops being checked. */
let callerChecksLeft = 1000;

function warnOfConstructor(): void {
  if (callerChecksLeft === 0) return;
  callerChecksLeft--;
  if (!getOption("--pending-deprecation") && isCalledFromPackage()) return;
  callerChecksLeft = 0;
  emitWarning(
    "Buffer() is deprecated due to security and usability issues. Please use the Buffer.alloc(), " +
      "Buffer.allocUnsafe(), or Buffer.from() methods instead.",
    "DeprecationWarning",
    "DEP0005",
  );
}

const statics = {
  poolSize: 8 * 1024,
  from,
  copyBytesFrom,
  of: (...items: number[]): Buffer => new FastBuffer(items),
  alloc,
  allocUnsafe,
  allocUnsafeSlow,
  isBuffer,
  compare,
  isEncoding,
  concat,
  byteLength,
};

export const Buffer = function Buffer(value: unknown, encodingOrOffset?: unknown, length?: unknown): Buffer {
  warnOfConstructor();
  if (typeof value !== "number") return from(value, encodingOrOffset, length);
  if (typeof encodingOrOffset === "string") throw new ERR_INVALID_ARG_TYPE("string", "string", value);
  return alloc(value);
} as unknown as typeof statics & { new (value: unknown): Buffer; prototype: Buffer };

Object.setPrototypeOf(Object.assign(Buffer, statics, { prototype: bufferPrototype }), Uint8Array);
Object.defineProperty(Buffer, Symbol.species, { value: FastBuffer, configurable: true });
bufferPrototype.constructor = Buffer;
