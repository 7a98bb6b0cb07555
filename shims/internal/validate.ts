// Checks that narrow an `unknown` argument, or throw the error that Node throws.

import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE, ERR_OUT_OF_RANGE } from "internal/errors";

/** A function that the user supplied. */
export type Callback = (...args: unknown[]) => unknown;

export const INT32_MAX = 2 ** 31 - 1;
export const UINT32_MAX = 2 ** 32 - 1;

export function assertString(value: unknown, name: string): asserts value is string {
  if (typeof value !== "string") throw new ERR_INVALID_ARG_TYPE(name, "string", value);
}

export function assertBoolean(value: unknown, name: string): asserts value is boolean {
  if (typeof value !== "boolean") throw new ERR_INVALID_ARG_TYPE(name, "boolean", value);
}

export function assertFunction(value: unknown, name: string): asserts value is Callback {
  if (typeof value !== "function") throw new ERR_INVALID_ARG_TYPE(name, "Function", value);
}

/** Refuses `null`, arrays and functions. */
export function assertObject(value: unknown, name: string): asserts value is Record<PropertyKey, unknown> {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw new ERR_INVALID_ARG_TYPE(name, "Object", value);
  }
}

export function assertArray(value: unknown, name: string): asserts value is unknown[] {
  if (!Array.isArray(value)) throw new ERR_INVALID_ARG_TYPE(name, "Array", value);
}

export function assertStringArray(value: unknown, name: string): asserts value is string[] {
  assertArray(value, name);
  for (const [index, item] of value.entries()) assertString(item, `${name}[${index}]`);
}

export function assertView(value: unknown, name = "buffer"): asserts value is ArrayBufferView {
  if (!ArrayBuffer.isView(value)) throw new ERR_INVALID_ARG_TYPE(name, ["Buffer", "TypedArray", "DataView"], value);
}

export function assertNumber(value: unknown, name: string, min?: number, max?: number): asserts value is number {
  if (typeof value !== "number") throw new ERR_INVALID_ARG_TYPE(name, "number", value);
  if ((min === undefined || value >= min) && (max === undefined || value <= max)) return;
  const bounds = [min !== undefined && `>= ${min}`, max !== undefined && `<= ${max}`];
  throw new ERR_OUT_OF_RANGE(name, bounds.filter(Boolean).join(" && "), value);
}

export function assertInteger(
  value: unknown,
  name: string,
  min: number = Number.MIN_SAFE_INTEGER,
  max: number = Number.MAX_SAFE_INTEGER,
): asserts value is number {
  if (typeof value !== "number") throw new ERR_INVALID_ARG_TYPE(name, "number", value);
  if (!Number.isInteger(value)) throw new ERR_OUT_OF_RANGE(name, "an integer", value);
  if (value < min || value > max) throw new ERR_OUT_OF_RANGE(name, `>= ${min} && <= ${max}`, value);
}

export function assertInt32(
  value: unknown,
  name: string,
  min = -INT32_MAX - 1,
  max = INT32_MAX,
): asserts value is number {
  assertInteger(value, name, min, max);
}

export function assertUint32(value: unknown, name: string, min = 0): asserts value is number {
  assertInteger(value, name, min, UINT32_MAX);
}

export function assertOneOf<const T>(value: unknown, name: string, choices: readonly T[]): asserts value is T {
  if (choices.includes(value as T)) return;
  const shown = choices.map((choice) => (typeof choice === "string" ? `'${choice}'` : String(choice)));
  throw new ERR_INVALID_ARG_VALUE(name, value, `must be one of: ${shown.join(", ")}`);
}

/** What Node asks of a signal, which lets polyfills pass. */
export interface SignalLike {
  readonly aborted: boolean;
  readonly reason: unknown;
  addEventListener(type: "abort", listener: () => void, options?: object): void;
  removeEventListener(type: "abort", listener: () => void): void;
}

export function assertAbortSignal(value: unknown, name: string): asserts value is SignalLike | undefined {
  if (value !== undefined && (value === null || typeof value !== "object" || !("aborted" in value))) {
    throw new ERR_INVALID_ARG_TYPE(name, "AbortSignal", value);
  }
}

/** A file mode or mask, given as a number or in octal digits. */
export function parseFileMode(value: unknown, name: string, fallback?: number): number {
  let mode = value ?? fallback;
  if (typeof mode === "string") {
    if (!/^[0-7]+$/.test(mode)) {
      throw new ERR_INVALID_ARG_VALUE(name, mode, "must be a 32-bit unsigned integer or an octal string");
    }
    mode = Number.parseInt(mode, 8);
  }
  assertUint32(mode, name);
  return mode;
}
