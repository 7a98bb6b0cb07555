// The host's items, and the objects that stand for them.

import * as binding from "binding:wasm";
import { toError } from "internal/wasm/errors";

export const Action = {
  instantiate: 0,
  call: 1,
  answer: 2,
  throw: 3,
  newFunction: 4,
  newMemory: 5,
  newTable: 6,
  newGlobal: 7,
  describe: 8,
  size: 9,
  grow: 10,
  get: 11,
  set: 12,
} as const;

export const NO_MAXIMUM = 0xffff_ffff;

export interface Item {
  number: number;
  kind: string;
  signature: string;
}

const items = new WeakMap<object, Item>();
const objects = new Map<number, object>();

export function adopt<T extends object>(object: T, item: Item): T {
  items.set(object, item);
  objects.set(item.number, object);
  return object;
}

export const objectOf = (number: number): object | undefined => objects.get(number);

export function findItem(value: unknown, kind: string): Item | undefined {
  const item = items.get(value as object);
  return item?.kind === kind ? item : undefined;
}

/** Apart from the buffer of calls, since a question can come up while their words are being read. */
const question = new Uint32Array(2);

function ask(action: number, item: number): number | string {
  question[0] = item;
  const outcome = binding.perform(action, question.buffer, 1, "");
  if (typeof outcome === "object") throw toError(outcome);
  return outcome;
}

export const signatureOf = (item: number): string => ask(Action.describe, item) as string;

export function sizeOf(item: number): number {
  ask(Action.size, item);
  return question[0];
}

/** The buffers that have been handed out, by the item of their memory. */
const buffers = new Map<number, ArrayBuffer>();

export function bufferOf(memory: number): ArrayBuffer {
  const buffer = buffers.get(memory) ?? binding.buffer(memory, sizeOf(memory));
  if (Array.isArray(buffer)) throw toError(buffer);
  buffers.set(memory, buffer);
  return buffer;
}

export function detachBuffer(memory: number): void {
  const buffer = buffers.get(memory);
  if (buffer !== undefined) binding.detach(buffer);
  buffers.delete(memory);
}

/** Programs notice that a memory has grown by their views of it becoming empty. */
export function detachOutgrownBuffers(): void {
  for (const [memory, buffer] of buffers) if (sizeOf(memory) * 65536 !== buffer.byteLength) detachBuffer(memory);
}
