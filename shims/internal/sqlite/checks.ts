// This module's arguments and errors. Node words them differently from the rest of its API.

import type { Value } from "binding:sqlite";
import { Buffer } from "buffer";
import { isUint8Array } from "internal/util/types";
import type { Callback } from "internal/validate";

export function failure(code: string, message: string, Base: ErrorConstructor = Error): Error {
  return Object.assign(new Base(message), { code });
}

export const invalidState = (message: string): Error => failure("ERR_INVALID_STATE", message);

export function wrongType(name: string, wanted: string): Error {
  return failure("ERR_INVALID_ARG_TYPE", `The "${name}" argument must be ${wanted}.`, TypeError);
}

/** Lets this module construct what programs may not. */
export const kInternal = Symbol("internal");

export function assertInternal(key: unknown): void {
  if (key !== kInternal) throw failure("ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor", TypeError);
}

interface Kinds {
  "a boolean": boolean;
  "a string": string;
  "an integer": number;
  "a function": Callback;
  "an object": Record<string, unknown>;
  "a Uint8Array": Uint8Array;
}

const TESTS: Record<keyof Kinds, (value: unknown) => boolean> = {
  "a boolean": (value) => typeof value === "boolean",
  "a string": (value) => typeof value === "string",
  "an integer": (value) => typeof value === "number" && (value | 0) === value,
  "a function": (value) => typeof value === "function",
  "an object": (value) => Object(value) === value,
  "a Uint8Array": isUint8Array,
};

export function checked<Kind extends keyof Kinds>(value: unknown, name: string, kind: Kind): Kinds[Kind] {
  if (!TESTS[kind](value)) throw wrongType(name, kind);
  return value as Kinds[Kind];
}

export type Option = <Kind extends keyof Kinds>(name: string, kind: Kind) => Kinds[Kind] | undefined;

export function readOptions(options: unknown = {}): Option {
  const object = checked(options, "options", "an object");
  return (name, kind) => {
    const value = object[name];
    return value === undefined ? undefined : checked(value, `options.${name}`, kind);
  };
}

/** A `file:` URL stays one, since SQLite reads its query. */
export function toLocation(path: unknown): string {
  const href = typeof path === "object" ? (path as { href?: unknown } | null)?.href : undefined;
  const location = isUint8Array(path) ? Buffer.from(path).toString() : (href ?? path);
  if (typeof location !== "string" || location.includes("\0")) {
    throw wrongType("path", "a string, Uint8Array, or URL without null bytes");
  }
  if (href !== undefined && !location.startsWith("file:")) {
    throw failure("ERR_INVALID_URL_SCHEME", "The URL must be of scheme file:", TypeError);
  }
  return location;
}

export function isValue(value: unknown): value is Value {
  const type = typeof value;
  return type === "number" || type === "string" || value === null || type === "bigint" || ArrayBuffer.isView(value);
}

export const overflows = (value: unknown): boolean => typeof value === "bigint" && BigInt.asIntN(64, value) !== value;
