// Arguments and results as bytes, and the callback form of a computation.

import { asBuffer, Buffer } from "internal/buffer";
import { normalizeEncoding } from "internal/buffer/encodings";
import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE } from "internal/errors";
import { deferCompletion } from "internal/loop";
import { isAnyArrayBuffer } from "internal/util/types";
import { assertFunction } from "internal/validate";

export const NO_BYTES = new Uint8Array();
export const SOURCE_TYPES = ["string", "ArrayBuffer", "Buffer", "TypedArray", "DataView"];

export const isBinary = (value: unknown): value is ArrayBufferView | ArrayBufferLike =>
  ArrayBuffer.isView(value) || isAnyArrayBuffer(value);

/** Binary input is not copied. */
export function toBytes(value: unknown, name: string, encoding?: unknown): Buffer {
  if (typeof value === "string")
    return Buffer.from(value, (encoding === "buffer" ? undefined : encoding) as string | undefined);
  if (!isBinary(value)) throw new ERR_INVALID_ARG_TYPE(name, SOURCE_TYPES, value);
  return ArrayBuffer.isView(value) ? asBuffer(value) : Buffer.from(value);
}

/** The argument of an `update`. UTF-8 text is left as a string. */
export function toInput(data: unknown, encoding: unknown, name: string): string | ArrayBufferView {
  if (ArrayBuffer.isView(data)) return data;
  if (typeof data !== "string")
    throw new ERR_INVALID_ARG_TYPE(name, ["string", "Buffer", "TypedArray", "DataView"], data);
  const known = encoding === undefined ? undefined : normalizeEncoding(encoding);
  if (known === "hex" && data.length % 2 !== 0)
    throw new ERR_INVALID_ARG_VALUE("encoding", encoding, `is invalid for data of length ${data.length}`);
  return known === undefined || known === "utf8" ? data : Buffer.from(data, known);
}

export function toOutput(bytes: Uint8Array, encoding: unknown): string | Buffer {
  const known = encoding ? normalizeEncoding(`${encoding}`) : undefined;
  return known ? asBuffer(bytes).toString(known) : asBuffer(bytes);
}

export const toArrayBuffer = (bytes: Uint8Array): ArrayBuffer => new Uint8Array(bytes).buffer;
export const toBigInt = (bytes: Uint8Array): bigint => BigInt(`0x0${asBuffer(bytes).toString("hex")}`);
export const bitLength = (bytes: Uint8Array): number => toBigInt(bytes).toString(2).length;

/** Big-endian, with zeros in front up to `length`. */
export function fromBigInt(number: bigint, length = 1): Buffer {
  const digits = number.toString(16);
  return Buffer.from(digits.padStart(Math.max(2 * length, digits.length + (digits.length % 2)), "0"), "hex");
}

export const resized = (number: Uint8Array, length = 1): Buffer => fromBigInt(toBigInt(number), length);

/** Does `work` now, and reports it from the event loop. Several results become several arguments. */
export function complete(callback: unknown, type: string, work: () => unknown[]): undefined {
  assertFunction(callback, "callback");
  let outcome: unknown[];
  try {
    outcome = [null, ...work()];
  } catch (error) {
    outcome = [error];
  }
  return void deferCompletion(() => callback(...outcome), type);
}

/** `prepare` checks the arguments, and returns the work. Gives the callback form, then the synchronous one. */
export function bothForms<T>(type: string, required: number, prepare: (...args: unknown[]) => () => T) {
  const withCallback = (...args: unknown[]): void => {
    const callback = args.length > required ? args.pop() : undefined;
    const work = prepare(...args);
    complete(callback, type, () => [work()]);
  };
  return [withCallback, (...args: unknown[]): T => prepare(...args)()] as const;
}
