// What each kind of object looks like, apart from its ordinary properties.

import { namedKeys, promiseState } from "binding:types";
import { errorText, isErrorLike } from "internal/util/inspect/error";
import * as items from "internal/util/inspect/items";
import { type Names, title } from "internal/util/inspect/naming";
import { renderPrimitive } from "internal/util/inspect/primitives";
import { renderIndented } from "internal/util/inspect/render";
import { isTooDeep, type State, unstyled } from "internal/util/inspect/state";
import * as intrinsics from "internal/util/intrinsics";
import { isTypedArray } from "internal/util/types";

const { getOwnPropertySymbols, keys: enumerableKeys } = Object;
const { ownKeys } = Reflect;

export type Key = string | symbol;

/** An object is shown as `lead open items, properties close`. */
export interface Outline {
  lead: string;
  open: string;
  close: string;
  keys: Key[];
  /** Renders the contents, if the object has any. Without them, an object with no keys is just its lead. */
  items?: (level: number) => string[];
  /** The array whose items may be arranged in columns. */
  list?: ArrayLike<unknown>;
}

function keysOf(state: State, value: object, kind: string): Key[] {
  if (state.showHidden) return ownKeys(value);
  // Asking whether an export is enumerable throws until that export is initialized.
  if (kind === "Module") return ownKeys(value).filter((key) => typeof key === "string");
  const keys: Key[] = enumerableKeys(value);
  const symbols = getOwnPropertySymbols(value);
  return symbols.length === 0 ? keys : [...keys, ...symbols.filter((key) => intrinsics.isEnumerable(value, key))];
}

function braces(name: string, keys: Key[], contents?: Outline["items"]): Outline {
  return { lead: "", open: name ? `${name} {` : "{", close: "}", keys, items: contents };
}

function withLead(state: State, lead: string, keys: Key[], style: string): Outline {
  return { lead: keys.length === 0 ? state.stylize(lead, style) : lead, open: "{", close: "}", keys };
}

function listOutline(state: State, list: ArrayLike<unknown>, name: string, contents: Outline["items"]): Outline {
  const keys = namedKeys(list, state.showHidden);
  return { lead: "", open: name ? `${name} [` : "[", close: "]", keys, items: contents, list };
}

function isClass(value: Function): boolean {
  const source = intrinsics.functionSource(value);
  // A method that is named `class` goes on with a parenthesis.
  return source.startsWith("class") && source.endsWith("}") && /^class(?![\w$]|\s*\()/.test(source);
}

function classText(value: Function, { type, tag }: Names): string {
  let text = `class ${(Object.hasOwn(value, "name") && String(value.name)) || "(anonymous)"}`;
  if (type !== null && type !== "Function") text += ` [${type}]`;
  if (tag && tag !== type) text += ` [${tag}]`;
  const parent: unknown = type === null ? "[null prototype]" : Object.getPrototypeOf(value).name;
  return parent ? `[${text} extends ${String(parent)}]` : `[${text}]`;
}

function functionText(state: State, value: Function, kind: string, { type, tag }: Names): string {
  const sort = kind.startsWith("Async") || kind.startsWith("Generator") ? kind : "Function";
  const name: unknown = value.name;
  const label = name === "" ? " (anonymous)" : `: ${typeof name === "string" ? name : renderIndented(state, name, 0)}`;
  let text = `[${sort}${type === null ? " (null prototype)" : ""}${label}]`;
  if (type !== null && type !== sort) text += ` ${type}`;
  return tag && tag !== type ? `${text} [${tag}]` : text;
}

function boxedText(state: State, value: object, kind: string, { type, tag }: Names): string {
  const primitive = renderPrimitive(state, intrinsics.unbox(value, kind), unstyled);
  const text = `[${kind}${type === kind ? "" : ` (${type ?? "null prototype"})`}: ${primitive}]`;
  return tag && tag !== type ? `${text} [${tag}]` : text;
}

/** Dates and patterns name their class only if it is an unusual one. */
function titled(text: string, names: Names, kind: string): string {
  const name = title(names, kind);
  return name === kind ? text : `${name} ${text}`;
}

function promiseItems(state: State, promise: object, level: number): string[] {
  const [status, result] = promiseState(promise);
  if (status === 0) return [state.stylize("<pending>", "special")];
  const shown = renderIndented(state, result, level);
  return [status === 1 ? shown : `${state.stylize("<rejected>", "special")} ${shown}`];
}

/** An array or collection that can no longer be iterated is shown as an ordinary object. */
const looksIterable = (value: object, names: Names): boolean => names.type === null || Symbol.iterator in value;

function builtInOutline(state: State, value: object, kind: string, names: Names, keys: Key[]): Outline | undefined {
  switch (kind) {
    case "Map":
    case "Set": {
      if (!looksIterable(value, names)) return undefined;
      const size = (kind === "Map" ? intrinsics.mapSize : intrinsics.setSize)(value);
      const contents = (level: number): string[] => items.collectionItems(state, value, level);
      return braces(title(names, kind, size), keys, size > 0 ? contents : undefined);
    }
    case "Map Iterator":
    case "Set Iterator": {
      const tag = names.tag && names.tag !== kind ? `[${names.tag}] ` : "";
      return braces(`${tag}[${items.iteratorName(value, kind)}]`, keys, (level) =>
        items.iteratorItems(state, value, level),
      );
    }
    case "WeakMap":
    case "WeakSet":
      return braces(title(names, kind), keys, (level) => items.weakItems(state, value, level));
    case "WeakRef":
      return braces(title(names, kind), keys, (level) => [
        renderIndented(state, WeakRef.prototype.deref.call(value), level),
      ]);
    case "Promise":
      return braces(title(names, kind), keys, (level) => promiseItems(state, value, level));
    case "Module":
      return braces(title(names, kind), [], (level) => items.exportItems(state, value, keys, level));
    case "Arguments":
      return names.type === "Object" ? braces("[Arguments]", keys) : undefined;
    case "ArrayBuffer":
    case "SharedArrayBuffer":
      return braces(title(names, kind), ["byteLength", ...keys], () => items.bufferItems(state, value as ArrayBuffer));
    case "DataView":
      return braces(title(names, kind), ["byteLength", "byteOffset", "buffer", ...keys]);
    case "Date": {
      const time = intrinsics.dateValue(value);
      const text = Number.isNaN(time) ? "Invalid Date" : new Date(time).toISOString();
      return withLead(state, titled(text, names, kind), keys, "date");
    }
    case "String":
      return withLead(state, boxedText(state, value, kind, names), namedKeys(value, state.showHidden), "string");
    case "Number":
    case "Boolean":
    case "BigInt":
    case "Symbol":
      return withLead(state, boxedText(state, value, kind, names), keys, kind.toLowerCase());
    default:
      return undefined;
  }
}

export function outlineOf(state: State, value: object, kind: string, names: Names, level: number): Outline {
  if (kind === "Array" && looksIterable(value, names)) {
    const array = value as unknown[];
    const name = names.type === "Array" && !names.tag ? "" : title(names, kind, array.length);
    return listOutline(state, array, name, array.length > 0 ? (at) => items.arrayItems(state, array, at) : undefined);
  }
  if (kind !== "Object" && isTypedArray(value) && looksIterable(value, names)) {
    const length = intrinsics.typedArrayLength(value);
    const contents = (at: number): string[] => items.typedArrayItems(state, value, length, at);
    return listOutline(state, value, title(names, kind, length), length > 0 || state.showHidden ? contents : undefined);
  }

  const keys = keysOf(state, value, kind);
  if (typeof value === "function") {
    return withLead(
      state,
      isClass(value) ? classText(value, names) : functionText(state, value, kind, names),
      keys,
      "special",
    );
  }
  if (kind === "Object" && names.type === "Object") return braces(names.tag ? title(names, kind) : "", keys);
  if (kind === "RegExp") {
    const text = titled(intrinsics.plainRegExp(value as RegExp).toString(), names, kind);
    return withLead(state, text, isTooDeep(state, level) ? [] : keys, "regexp");
  }
  if (isErrorLike(value)) return { lead: errorText(state, value, names, keys), open: "{", close: "}", keys };
  return builtInOutline(state, value, kind, names, keys) ?? braces(title(names, "Object"), keys);
}
