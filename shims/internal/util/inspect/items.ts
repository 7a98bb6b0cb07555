// The contents of arrays, collections, buffers and module namespaces.

import { decode } from "binding:buffer";
import { kindOf, peekEntries } from "binding:types";
import { HEX } from "internal/buffer/encodings";
import { layOut } from "internal/util/inspect/layout";
import type { Key } from "internal/util/inspect/outline";
import { renderPrimitive } from "internal/util/inspect/primitives";
import { renderFact, renderIndented, renderKey, renderProperty } from "internal/util/inspect/render";
import { more, type State } from "internal/util/inspect/state";
import { isDetached } from "internal/util/intrinsics";
import type { TypedArray } from "internal/util/types";

const { getOwnPropertyDescriptor } = Object;

/** Renders as many of `count` items as are allowed, and says how many are left. */
function limited(state: State, count: number, renderItem: (index: number) => string): string[] {
  const shown: string[] = [];
  while (shown.length < count && shown.length < state.maxArrayLength) shown.push(renderItem(shown.length));
  if (shown.length < count) shown.push(more(count - shown.length, "item"));
  return shown;
}

export function arrayItems(state: State, array: unknown[], level: number): string[] {
  const { length } = array;
  const shown: string[] = [];
  // Listed only once a hole is met, so that a long run of holes is crossed in one step.
  let present: string[] | undefined;
  let cursor = 0;
  let index = 0;
  while (index < length && shown.length < state.maxArrayLength) {
    const descriptor = getOwnPropertyDescriptor(array, index);
    if (descriptor) {
      shown.push(renderProperty(state, array, undefined, descriptor, level));
      index++;
      continue;
    }
    present ??= Object.keys(array);
    while (Number(present[cursor]) <= index) cursor++;
    const next = /^[1-9]\d*$/.test(present[cursor]) ? Math.min(Number(present[cursor]), length) : length;
    shown.push(state.stylize(`<${next - index} empty item${next - index > 1 ? "s" : ""}>`, "undefined"));
    index = next;
  }
  if (index < length) shown.push(more(length - index, "item"));
  return shown;
}

export function typedArrayItems(state: State, array: TypedArray, length: number, level: number): string[] {
  const shown = limited(state, length, (index) => renderPrimitive(state, array[index]));
  if (!state.showHidden) return shown;
  const facts = ["BYTES_PER_ELEMENT", "length", "byteLength", "byteOffset", "buffer"];
  return [...shown, ...facts.map((key) => renderFact(state, array, key, level, /* omitContents */ true))];
}

/** "01 02 ... 3 more bytes". */
export function hexPreview(bytes: ArrayBufferLike | Uint8Array, length: number, limit: number): string {
  const count = Math.max(Math.min(length, Math.floor(limit)), 0);
  const pairs = decode(bytes, HEX, 0, count).replace(/..(?!$)/g, "$& ");
  return count < length ? `${pairs} ${more(length - count, "byte")}` : pairs;
}

export function bufferItems(state: State, buffer: ArrayBufferLike): string[] {
  if (kindOf(buffer) === "ArrayBuffer" && isDetached(buffer)) return [state.stylize("(detached)", "special")];
  const preview = hexPreview(buffer, new Uint8Array(buffer).length, state.maxArrayLength);
  return [`${state.stylize("[Uint8Contents]", "special")}: <${preview}>`];
}

function entryItems(
  state: State,
  source: object,
  level: number,
  join: (key: string, value: string) => string,
): string[] {
  const [flat, isPaired] = peekEntries(source);
  const item = (index: number): string => renderIndented(state, flat[index], level);
  if (!isPaired) return limited(state, flat.length, item);
  return limited(state, flat.length / 2, (index) => join(item(2 * index), item(2 * index + 1)));
}

export function collectionItems(state: State, collection: object, level: number): string[] {
  return entryItems(state, collection, level, (key, value) => `${key} => ${value}`);
}

export function weakItems(state: State, collection: object, level: number): string[] {
  if (!state.showHidden) return [state.stylize("<items unknown>", "special")];
  // Weak entries have no order of their own.
  const shown = collectionItems(state, collection, level);
  const count = Math.max(state.maxArrayLength, 0);
  return [...shown.slice(0, count).sort(), ...shown.slice(count)];
}

export function iteratorName(iterator: object, kind: string): string {
  return peekEntries(iterator)[1] ? kind.replace("Iterator", "Entries") : kind;
}

export function iteratorItems(state: State, iterator: object, level: number): string[] {
  return entryItems(state, iterator, level, (key, value) => {
    state.indent += 2;
    const pair = layOut(state, [key, value], { lead: "", open: "[", close: "]", keys: [] }, level);
    state.indent -= 2;
    return pair;
  });
}

export function exportItems(state: State, namespace: object, keys: Key[], level: number): string[] {
  return keys.map((key) => {
    let descriptor: PropertyDescriptor;
    try {
      descriptor = getOwnPropertyDescriptor(namespace, key) ?? {};
    } catch {
      return `${renderKey(state, key, true)}: ${state.stylize("<uninitialized>", "special")}`;
    }
    return renderProperty(state, namespace, key, descriptor, level);
  });
}
