// Structural comparison, in the three degrees that `assert` offers.

import { compare } from "binding:buffer";
import { kindOf, namedKeys, peekEntries } from "binding:types";
import { bytesOf } from "internal/buffer/bytes";
import { builtins } from "internal/builtins";
import { URL } from "internal/url/url";
import { isErrorLike } from "internal/util/inspect/error";
import { dateValue, isEnumerable, objectToString, plainRegExp, unbox } from "internal/util/intrinsics";
import { isCryptoKey, isKeyObject, isTypedArray, type TypedArray } from "internal/util/types";

/** "partial" is strict, except that `actual` may have more in it than `expected`, and any prototype. */
export type Mode = "loose" | "strict" | "strictButPrototypes" | "partial";

type Properties = Record<PropertyKey, unknown>;
type KeyObject = { equals(other: object): boolean };
type Collection = Set<unknown> | Map<unknown, unknown>;

const { getOwnPropertySymbols, getPrototypeOf, hasOwn, is, keys } = Object;

const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

const isPlain = (value: object): boolean =>
  getPrototypeOf(value) === Object.prototype && !(Symbol.toStringTag in value);

function hasSameClass(a: object, b: object): boolean {
  if (getPrototypeOf(a) === getPrototypeOf(b)) return true;
  return a.constructor !== undefined && !hasOwn(a, "constructor") && a.constructor === b.constructor;
}

/** Whether every item of `part` matches a later item of `whole` than the one before it did. */
function isSubsequence<T>(whole: ArrayLike<T>, part: ArrayLike<T>, matches: (a: T, b: T) => boolean): boolean {
  let found = 0;
  for (let index = 0; found < part.length && whole.length - index >= part.length - found; index++) {
    if (matches(whole[index], part[found])) found++;
  }
  return found === part.length;
}

function presentItems(array: unknown[]): unknown[] {
  const named = namedKeys(array, false).filter((key) => typeof key === "string").length;
  const items = Object.values(array);
  return items.slice(0, items.length - named);
}

class Comparison {
  readonly #mode: Mode;
  readonly #isLoose: boolean;
  readonly #isPartial: boolean;
  /** The objects being compared, on both sides. */
  readonly #open = new Set<object>();

  constructor(mode: Mode) {
    this.#mode = mode;
    this.#isLoose = mode === "loose";
    this.#isPartial = mode === "partial";
  }

  equal(a: unknown, b: unknown): boolean {
    if (a === b) return a !== 0 || this.#isLoose || is(a, b);
    if (!isObject(a) || !isObject(b)) {
      return this.#isLoose ? !isObject(a) && !isObject(b) && (a == b || is(a, b)) : is(a, b);
    }
    if (this.#mode === "strict" && !hasSameClass(a, b)) return false;
    // A cycle on one side has to be met by a cycle on the other.
    const open = this.#open;
    if (open.has(a) || open.has(b)) return open.has(a) && open.has(b);
    open.add(a).add(b);
    const result = this.#objects(a, b);
    open.delete(a);
    open.delete(b);
    return result;
  }

  #objects(a: object, b: object): boolean {
    const kind = kindOf(a) as string;
    const otherKind = kindOf(b) as string;
    if (kind === "Object" && otherKind === kind && isPlain(a) && isPlain(b)) return this.#properties(a, b, "all");
    if (objectToString(a) !== objectToString(b) || Array.isArray(a) !== Array.isArray(b)) return false;
    const isProxied = kind === "Proxy" || otherKind === "Proxy";
    if (Array.isArray(a))
      return this.#arrays(a, b as unknown[]) && this.#properties(a, b, isProxied ? "proxied" : "named");
    if (isErrorLike(a) !== isErrorLike(b)) return false;
    if (isErrorLike(a)) return this.#errors(a, b as Error) && this.#properties(a, b, "all");
    const isOrdinary = (name: string): boolean => name === "Object" || name === "Proxy" || name === "Module";
    if (isOrdinary(kind) && isOrdinary(otherKind)) return this.#hiddenState(a, b) && this.#properties(a, b, "all");
    return (
      kind === otherKind && this.#builtIns(a, b, kind) && this.#properties(a, b, isTypedArray(a) ? "named" : "all")
    );
  }

  #hiddenState(a: object, b: object): boolean {
    if (a instanceof URL) return b instanceof URL && a.href === b.href;
    if (isKeyObject(a)) return isKeyObject(b) && (a as KeyObject).equals(b);
    if (!isCryptoKey(a)) return true;
    // Found when needed, since `crypto` is built on top of this module.
    const { KeyObject } = builtins.get("crypto") as { KeyObject: { from(key: object): KeyObject } };
    const facts = (key: object): unknown[] => [
      KeyObject.from(key),
      ...["extractable", "algorithm", "usages"].map((name) => Reflect.get(key, name)),
    ];
    return isCryptoKey(b) && this.equal(facts(a), facts(b));
  }

  #builtIns(a: object, b: object, kind: string): boolean {
    switch (kind) {
      case "Date":
        return is(dateValue(a), dateValue(b));
      case "RegExp": {
        const [first, second] = [a as RegExp, b as RegExp];
        return first.lastIndex === second.lastIndex && `${plainRegExp(first)}` === `${plainRegExp(second)}`;
      }
      case "Map":
      case "Set":
        return this.#collections(a as Collection, b as Collection, kind === "Map");
      case "Number":
      case "String":
      case "Boolean":
      case "BigInt":
      case "Symbol":
        return is(unbox(a, kind), unbox(b, kind));
      case "WeakMap":
      case "WeakSet":
      case "Promise":
        return false;
      case "ArrayBuffer":
      case "SharedArrayBuffer":
      case "DataView":
        return this.#bytes(a as DataView, b as DataView);
      default:
        if (!isTypedArray(a)) return true;
        if (!this.#isLoose || !kind.startsWith("Float")) return this.#bytes(a, b as TypedArray);
        return a.length === (b as TypedArray).length && a.every((item, index) => item === (b as TypedArray)[index]);
    }
  }

  #bytes(a: ArrayBufferView, b: ArrayBufferView): boolean {
    return compare(a, b) === 0 || (this.#isPartial && isSubsequence(bytesOf(a), bytesOf(b), is));
  }

  #errors(a: Error, b: Error): boolean {
    for (const key of ["message", "name", "cause", "errors"]) {
      const expected: unknown = Reflect.get(b, key);
      const isOptional = this.#isPartial && (expected === undefined || (key === "message" && expected === ""));
      if (!isOptional && !isEnumerable(b, key) && !this.equal(Reflect.get(a, key), expected)) return false;
    }
    return hasOwn(a, "cause") === hasOwn(b, "cause") || (this.#isPartial && hasOwn(a, "cause"));
  }

  #arrays(a: unknown[], b: unknown[]): boolean {
    if (this.#isPartial) {
      return a.length >= b.length && isSubsequence(presentItems(a), presentItems(b), (x, y) => this.equal(x, y));
    }
    if (a.length !== b.length) return false;
    for (let index = 0; index < a.length; index++) {
      const item = a[index];
      const other = b[index];
      if (item === undefined || other === undefined) {
        // Going by keys crosses long runs of holes quickly.
        if (!hasOwn(a, index) || !hasOwn(b, index)) return this.#properties(a, b, "all");
      }
      if (!this.equal(item, other)) return false;
    }
    return true;
  }

  #keysOf(value: object, which: "all" | "named" | "proxied"): PropertyKey[] {
    if (which === "named" && !this.#isLoose) return namedKeys(value, false);
    if (which === "named") return namedKeys(value, false).filter((key) => typeof key === "string");
    const names = which === "all" ? keys(value) : keys(value).filter((key) => !/^(?:0|[1-9]\d*)$/.test(key));
    const symbols = this.#isLoose ? [] : getOwnPropertySymbols(value);
    return symbols.length === 0 ? names : [...names, ...symbols.filter((key) => isEnumerable(value, key))];
  }

  #properties(a: object, b: object, which: "all" | "named" | "proxied"): boolean {
    const expected = this.#keysOf(b, which);
    if (!this.#isPartial && this.#keysOf(a, which).length !== expected.length) return false;
    for (let index = 0; index < expected.length; index++) {
      const key = expected[index];
      if (!isEnumerable(a, key) || !this.equal((a as Properties)[key], (b as Properties)[key])) return false;
    }
    return true;
  }

  #collections(a: Collection, b: Collection, isMap: boolean): boolean {
    const [actual, expected] = [a, b].map((collection) => {
      const [flat] = peekEntries(collection);
      const entries = new Map<unknown, unknown>();
      for (let at = 0; at < flat.length; at += isMap ? 2 : 1) entries.set(flat[at], isMap ? flat[at + 1] : undefined);
      return entries;
    });
    if (this.#isPartial ? actual.size < expected.size : actual.size !== expected.size) return false;
    for (const [key, value] of expected) {
      if (actual.has(key) && this.equal(actual.get(key), value)) {
        actual.delete(key);
        expected.delete(key);
      } else if (!isObject(key) && !this.#isLoose) return false;
    }
    return this.#pairUp([...actual], [...expected]);
  }

  /** Whether each expected entry can be given an actual one of its own. */
  #pairUp(actual: [unknown, unknown][], expected: [unknown, unknown][]): boolean {
    const matches = (have: number, want: number): boolean =>
      this.equal(actual[have][0], expected[want][0]) && this.equal(actual[have][1], expected[want][1]);
    const free = new Set(actual.keys());
    const takenBy = new Map<number, number>();
    const assign = (want: number, tried: Set<number>): boolean => {
      const take = (have: number): boolean =>
        free.has(have) && matches(have, want) && free.delete(have) && Boolean(takenBy.set(have, want));
      // The same order and its reverse are by far the likeliest.
      if (take(want) || take(actual.length - 1 - want) || free.values().some(take)) return true;
      // Loose and partial equality are not transitive, so an earlier entry may have to make way.
      for (const [have, rival] of this.#isLoose || this.#isPartial ? takenBy : []) {
        if (tried.has(have) || !matches(have, want) || !assign(rival, tried.add(have))) continue;
        takenBy.set(have, want);
        return true;
      }
      return false;
    };
    return expected.every((_, want) => assign(want, new Set()));
  }
}

export function isDeepEqual(actual: unknown, expected: unknown, mode: Mode): boolean {
  return new Comparison(mode).equal(actual, expected);
}

export function isDeepStrictEqual(a: unknown, b: unknown, skipPrototype?: boolean): boolean {
  return isDeepEqual(a, b, skipPrototype ? "strictButPrototypes" : "strict");
}
