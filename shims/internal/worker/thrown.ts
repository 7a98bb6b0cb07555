// Carries a thrown value to another thread, with the properties that cloning an error would lose.

import { type Message, serializeMessage } from "internal/serializer/message";
import { inspect } from "internal/util/inspect";
import { isNativeError } from "internal/util/types";

export interface Thrown {
  /** The name of the built-in class, if it is an error. */
  type?: string;
  properties?: [name: string, value: Thrown, isEnumerable: boolean][];
  value?: unknown;
  /** The key of a registered symbol. */
  symbol?: string;
}

const ERROR_TYPES = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError, Error];
const DEEPEST = 16;

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const tryToSerialize = (value: unknown): Message | undefined => attempt(() => serializeMessage(value));

export function packThrown(thrown: unknown, depth = 0): Thrown {
  if (typeof thrown === "symbol") return { symbol: thrown.description ?? "" };
  if (!isNativeError(thrown) || depth === DEEPEST)
    return { value: tryToSerialize(thrown) ? thrown : attempt(() => inspect(thrown)) };
  const properties: Thrown["properties"] = [];
  for (const name of new Set(["stack", "message", "name", ...Object.getOwnPropertyNames(thrown)])) {
    const value = attempt(() => Reflect.get(thrown, name));
    if (typeof value === "function") continue;
    properties.push([name, packThrown(value, depth + 1), Object.prototype.propertyIsEnumerable.call(thrown, name)]);
  }
  return { type: ERROR_TYPES.find((Type) => thrown instanceof Type)?.name ?? "Error", properties };
}

export function unpackThrown({ type, properties = [], value, symbol }: Thrown): unknown {
  if (type === undefined) return symbol === undefined ? value : Symbol.for(symbol);
  const error = new (ERROR_TYPES.find((Type) => Type.name === type)!)();
  for (const [name, packed, enumerable] of properties) {
    if (name === "name" && packed.value === type && !enumerable) continue;
    Object.defineProperty(error, name, { value: unpackThrown(packed), enumerable, writable: true, configurable: true });
  }
  return error;
}
