// What an object is called: its class and its `Symbol.toStringTag`.

import { kindOf } from "binding:types";
import { inspect } from "internal/util/inspect";
import { isTooDeep, publicOptions, type State } from "internal/util/inspect/state";
import { isEnumerable, typedArrayPrototype } from "internal/util/intrinsics";

const { getOwnPropertyDescriptor, getPrototypeOf, hasOwn } = Object;

export interface Names {
  /** `null` for an object without a prototype. */
  type: string | null;
  /** Empty when it would add nothing. */
  tag: string;
}

/** The language's own classes, such as "Object" and "TypeError". */
export const builtInNames: ReadonlySet<string> = new Set(
  `Object Function Array Number Boolean String Symbol Date Promise RegExp Error AggregateError EvalError RangeError
  ReferenceError SyntaxError TypeError URIError SuppressedError ArrayBuffer SharedArrayBuffer DataView Uint8Array
  Int8Array Uint16Array Int16Array Uint32Array Int32Array BigUint64Array BigInt64Array Uint8ClampedArray Float16Array
  Float32Array Float64Array Map BigInt Set WeakMap WeakSet FinalizationRegistry WeakRef Iterator`.split(/\s+/),
);

// Known by identity, which is quick, and survives a replaced `constructor`.
const knownPrototypes = new Map<object, string>([[typedArrayPrototype, "TypedArray"]]);
for (const type of [
  Object,
  Array,
  ArrayBuffer,
  Function,
  Map,
  Set,
  Date,
  RegExp,
  Promise,
  Error,
  TypeError,
  RangeError,
]) {
  knownPrototypes.set(type.prototype, type.name);
}

function isInstance(value: object, type: Function): boolean {
  try {
    return value instanceof type;
  } catch {
    return false;
  }
}

/** The name of the nearest class that `value` is an instance of. */
export function className(value: object): string | undefined {
  for (let holder: object | null = value; holder !== null; holder = getPrototypeOf(holder)) {
    const known = holder !== value && knownPrototypes.get(holder);
    if (known) return known;
    const type: unknown = getOwnPropertyDescriptor(holder, "constructor")?.value;
    if (typeof type === "function" && type.name !== "" && isInstance(value, type)) return String(type.name);
  }
  return undefined;
}

function typeName(state: State, value: object, level: number): string | null {
  const name = className(value);
  if (name !== undefined) return name;
  const prototype: object | null = getPrototypeOf(value);
  if (prototype === null) return null;
  // No class claims the object, so its prototype is described instead.
  if (isTooDeep(state, level)) return `${kindOf(value)} <Complex prototype>`;
  const inherited =
    typeName(state, prototype, level + 1) ??
    inspect(prototype, { ...publicOptions(state, false), customInspect: false, depth: -1 });
  return `${kindOf(value)} <${inherited}>`;
}

function tagOf(state: State, value: object): string {
  try {
    const tag = (value as { [Symbol.toStringTag]?: unknown })[Symbol.toStringTag];
    if (typeof tag !== "string") return "";
    const isListed = (state.showHidden ? hasOwn : isEnumerable)(value, Symbol.toStringTag);
    return isListed ? "" : tag;
  } catch {
    return "";
  }
}

export function namesOf(state: State, value: object, level: number): Names {
  return { type: typeName(state, value, level), tag: tagOf(state, value) };
}

/** Whether `word` is a whole word of the camel-case `name`, as "Set" is of "FooSet" but not of "Settings". */
function spells(name: string, word: string): boolean {
  const at = name.indexOf(word);
  const next = name.charAt(at + word.length);
  return at >= 0 && (next === "" || next !== next.toLowerCase());
}

/** "Foo(3) [Map]", or "[Map(3): null prototype]". */
export function title({ type, tag }: Names, fallback: string, size?: number): string {
  const count = size === undefined ? "" : `(${size})`;
  if (type === null) return `[${fallback}${count}: null prototype]${tag && tag !== fallback ? ` [${tag}]` : ""}`;
  return tag && !spells(type, tag) ? `${type}${count} [${tag}]` : type + count;
}
