// `Memory`, `Table`, `Global` and `Tag`.

import { shapeAsWebInterface } from "internal/define";
import { perform, performForNumber, read } from "internal/wasm/calls";
import { unavailable } from "internal/wasm/errors";
import { Action, adopt, bufferOf, detachBuffer, findItem, type Item, NO_MAXIMUM, sizeOf } from "internal/wasm/items";

const LETTERS = new Map(
  Object.entries({ i32: "i", i64: "I", f32: "f", f64: "F", anyfunc: "r", funcref: "r", externref: "e" }),
);

function itemOf(receiver: object, kind: string): Item {
  const item = findItem(receiver, kind);
  if (item === undefined) throw new TypeError(`Receiver is not a WebAssembly.${kind[0].toUpperCase()}${kind.slice(1)}`);
  return item;
}

function toDescriptor(value: unknown, context: string): Record<string, unknown> {
  if (Object(value) !== value) throw new TypeError(`${context}Argument 0 must be a descriptor`);
  return value as Record<string, unknown>;
}

function toCount(value: unknown, what: string): number {
  const count = Math.trunc(+(value as number));
  if (!(count >= 0 && count <= NO_MAXIMUM)) throw new TypeError(`${what} must be convertible to a valid number`);
  return count;
}

function toLimits({ initial, maximum }: Record<string, unknown>, context: string): number[] {
  const least = toCount(initial, `${context}Property 'initial': value`);
  return [least, maximum === undefined ? NO_MAXIMUM : toCount(maximum, `${context}Property 'maximum': value`)];
}

function orDefault(value: unknown, type: string): unknown {
  if (value !== undefined || type === "e") return value;
  return type === "r" ? null : type === "I" ? 0n : 0;
}

export class Memory {
  constructor(descriptor: unknown) {
    const context = "WebAssembly.Memory(): ";
    const fields = toDescriptor(descriptor, context);
    if (fields.shared) throw unavailable("shared WebAssembly.Memory");
    const number = performForNumber(Action.newMemory, "ii", toLimits(fields, context), "", context);
    adopt(this, { number, kind: "memory", signature: "" });
  }

  get buffer(): ArrayBuffer {
    return bufferOf(itemOf(this, "memory").number);
  }

  grow(delta: unknown): number {
    const context = "WebAssembly.Memory.grow(): ";
    const { number } = itemOf(this, "memory");
    const former = performForNumber(Action.grow, "ii", [number, toCount(delta, `${context}Argument 0`)], "", context);
    detachBuffer(number);
    return former;
  }
}

export class Table {
  constructor(descriptor: unknown, value: unknown = undefined) {
    const context = "WebAssembly.Table(): ";
    const fields = toDescriptor(descriptor, context);
    const signature = LETTERS.get(String(fields.element));
    if (signature !== "r" && signature !== "e") {
      throw new TypeError(`${context}Descriptor property 'element' must be a WebAssembly reference type`);
    }
    const values = [...toLimits(fields, context), orDefault(value, signature)];
    const number = performForNumber(Action.newTable, `ii${signature}`, values, signature, context);
    adopt(this, { number, kind: "table", signature });
  }

  get length(): number {
    return sizeOf(itemOf(this, "table").number);
  }

  grow(delta: unknown, value: unknown = undefined): number {
    return accessTable(this, "grow", delta, value);
  }

  set(index: unknown, value: unknown = undefined): void {
    accessTable(this, "set", index, value);
  }

  get(index: unknown): unknown {
    accessTable(this, "get", index, null);
    return read(itemOf(this, "table").signature, 0);
  }
}

function accessTable(table: Table, method: "get" | "set" | "grow", count: unknown, value: unknown): number {
  const context = `WebAssembly.Table.${method}(): `;
  const { number, signature } = itemOf(table, "table");
  const values = [number, toCount(count, `${context}Argument 0`), orDefault(value, signature)];
  return performForNumber(Action[method], `ii${signature}`, values, "", context);
}

export const newGlobal = (signature: string, value: unknown): number =>
  performForNumber(Action.newGlobal, signature[0], [value], signature);

export class Global {
  constructor(descriptor: unknown, value: unknown = undefined) {
    const context = "WebAssembly.Global(): ";
    const { mutable, value: typeName } = toDescriptor(descriptor, context);
    const type = LETTERS.get(String(typeName));
    if (type === undefined) throw new TypeError(`${context}Descriptor property 'value' must be a WebAssembly type`);
    const signature = mutable ? `${type}!` : type;
    adopt(this, { number: newGlobal(signature, orDefault(value, type)), kind: "global", signature });
  }

  get value(): unknown {
    const { number, signature } = itemOf(this, "global");
    perform(Action.get, "ii", [number, 0]);
    return read(signature[0], 0);
  }

  set value(value: unknown) {
    const { number, signature } = itemOf(this, "global");
    if (!signature.endsWith("!")) {
      throw new TypeError("set WebAssembly.Global.value: Can't set the value of an immutable global.");
    }
    perform(Action.set, `ii${signature[0]}`, [number, 0, value]);
  }

  valueOf(): unknown {
    return this.value;
  }
}

/** Modules can export tags and import each other's. JavaScript cannot make one. */
// oxlint-disable-next-line no-extraneous-class
export class Tag {
  constructor() {
    throw unavailable("new WebAssembly.Tag()");
  }
}

export function shapeAsWasmInterface(type: { name: string; prototype: object }): void {
  shapeAsWebInterface(type);
  Object.defineProperty(type.prototype, Symbol.toStringTag, { value: `WebAssembly.${type.name}` });
}

for (const type of [Memory, Table, Global, Tag]) shapeAsWasmInterface(type);
