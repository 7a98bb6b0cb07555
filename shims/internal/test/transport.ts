// Carries events from the process of a test file to `node --test`, as marked lines within its stdout.

import { Buffer } from "internal/buffer";
import { writeStandard } from "internal/process/stdio";
import { deserialize, serialize } from "internal/serializer/classes";
import type { Emit, TestEvent } from "internal/test/events";
import type { Failure } from "internal/test/failure";
import { inspect } from "internal/util/inspect";

const MARK = "\0test-event\0";
const MAX_DEPTH = 8;

/** Serialization alone would drop an error's own properties, and refuse functions. */
type Packed =
  | { value: unknown }
  | { shown: string }
  | { type: string; fields: [name: string, isListed: boolean, Packed][] };

function pack(value: unknown, depth = 0): Packed {
  if (value instanceof Error && depth < MAX_DEPTH) {
    const names = new Set(["name", "message", "stack", ...Object.getOwnPropertyNames(value)]);
    const listed = Object.keys(value);
    return {
      type: value.constructor.name,
      fields: Array.from(names, (name) => [name, listed.includes(name), pack(Reflect.get(value, name), depth + 1)]),
    };
  }
  try {
    serialize(value);
    return { value };
  } catch {
    return { shown: inspect(value) };
  }
}

function unpack(packed: Packed): unknown {
  if ("value" in packed) return packed.value;
  if ("shown" in packed) return { [inspect.custom]: () => packed.shown };
  const Base: unknown = Reflect.get(globalThis, packed.type);
  const error =
    Base === TypeError || Base === RangeError || Base === SyntaxError || Base === ReferenceError
      ? new (Base as ErrorConstructor)()
      : new Error();
  for (const [name, enumerable, field] of packed.fields) {
    Object.defineProperty(error, name, { value: unpack(field), enumerable, writable: true, configurable: true });
  }
  return error;
}

export const sendToParent: Emit = (type, data) => {
  const error = data.details?.error;
  const plain = error ? { ...data, details: { ...data.details, error: pack(error) } } : data;
  const message =
    data.message === undefined
      ? {}
      : { message: typeof data.message === "string" ? data.message : inspect(data.message) };
  writeStandard(1, `${MARK}${serialize({ type, data: { ...plain, ...message } }).toString("base64")}\n`);
};

/** Splits a line of a child's stdout into what the tests printed and the event after that. */
export function parseLine(line: string): [printed: string, event?: TestEvent] {
  const at = line.lastIndexOf(MARK);
  if (at < 0) return [line];
  const event = deserialize(Buffer.from(line.slice(at + MARK.length), "base64")) as TestEvent;
  const { details } = event.data;
  if (details?.error) details.error = unpack(details.error as unknown as Packed) as Failure;
  return [line.slice(0, at), event];
}
