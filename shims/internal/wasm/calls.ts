// Values as words, and calls in both directions.

import * as binding from "binding:wasm";
import { Fault, toError } from "internal/wasm/errors";
import { Action, adopt, detachOutgrownBuffers, findItem, objectOf, signatureOf } from "internal/wasm/items";

type Callable = (...args: unknown[]) => unknown;

/** More words than a function may have parameters. Instantiating can enlarge it. */
let words = new ArrayBuffer(8 * 1024);
let i32 = new Int32Array(words);
let i64 = new BigInt64Array(words);
let f32 = new Float32Array(words);
let f64 = new Float64Array(words);

export function reserveWords(count: number): void {
  if (count <= f64.length) return;
  words = new ArrayBuffer(8 * count);
  [i32, i64, f32, f64] = [
    new Int32Array(words),
    new BigInt64Array(words),
    new Float32Array(words),
    new Float64Array(words),
  ];
}

/** What modules have been given as `externref`. They may hold one for ever, so it is kept. */
const externals: unknown[] = [null];
const externalNumbers = new Map<unknown, number>([[null, 0]]);

function externalNumber(value: unknown): number {
  let number = externalNumbers.get(value);
  if (number === undefined) externalNumbers.set(value, (number = externals.push(value) - 1));
  return number;
}

function functionNumber(value: unknown): number {
  const number = value === null ? 0 : findItem(value, "function")?.number;
  if (number === undefined) throw new TypeError("function-typed object must be null or a Wasm function object");
  return number;
}

const incompatible = (): Error => new TypeError("type incompatibility when transforming from/to JS");

function write(types: string, values: unknown[]): void {
  const count = types.length;
  // A `valueOf` may call into a module, so all of them run before any word is written.
  for (let at = 0; at < count; at++) {
    const value = values[at];
    if (typeof value === "number" || Object(value) !== value || types[at] === "e" || types[at] === "r") continue;
    values[at] = types[at] === "I" ? BigInt.asIntN(64, value as bigint) : +(value as number);
  }
  for (let at = 0; at < count; at++) {
    const type = types[at];
    if (type === "i") i32[2 * at] = values[at] as number;
    else if (type === "F") f64[at] = values[at] as number;
    else if (type === "I") i64[at] = values[at] as bigint;
    else if (type === "f") f32[2 * at] = values[at] as number;
    else if (type === "e") i32[2 * at] = externalNumber(values[at]);
    else if (type === "r") i32[2 * at] = functionNumber(values[at]);
    else throw incompatible();
  }
}

export function read(type: string, at: number): unknown {
  if (type === "i") return i32[2 * at];
  if (type === "F") return f64[at];
  if (type === "I") return i64[at];
  if (type === "f") return f32[2 * at];
  if (type === "e") return externals[i32[2 * at]];
  return i32[2 * at] === 0 ? null : functionOf(i32[2 * at]);
}

function readAll(types: string): unknown[] {
  const values: unknown[] = [];
  for (let at = 0; at < types.length; at++) values.push(read(types[at], at));
  return values;
}

const callbacks: { target: Callable; parameters: string; results: string }[] = [];

/** Runs a callback on the words of its call, and returns how many words it has left as its results. */
function callBack(number: number): number {
  const { target, parameters, results } = callbacks[number];
  const result = target(...readAll(parameters));
  if (results.length === 0) return 0;
  const values = results.length === 1 ? [result] : [...(result as Iterable<unknown>)];
  if (values.length !== results.length) throw new TypeError("multi-return length mismatch");
  write(results, values);
  return results.length;
}

/** Performs an action to its end, serving the callbacks that interrupt it. `read` has its results. */
export function perform(action: number, types: string, values: unknown[], signature = "", context = ""): void {
  write(types, values);
  let outcome = binding.perform(action, words, types.length, signature);
  let thrown: unknown;
  while (typeof outcome === "number") {
    let count = 0;
    action = Action.answer;
    try {
      if (outcome & 1) detachOutgrownBuffers();
      if (outcome < 2) return;
      count = callBack((outcome >> 1) - 1);
    } catch (error) {
      if (outcome < 2) throw error;
      thrown = error;
      action = Action.throw;
    }
    outcome = binding.perform(action, words, count, "");
  }
  detachOutgrownBuffers();
  throw outcome[0] === Fault.thrown ? thrown : toError(outcome as binding.Failure, context);
}

/** Performs an action whose result is an item or a size. */
export function performForNumber(...args: Parameters<typeof perform>): number {
  perform(...args);
  return i32[0] >>> 0;
}

export function functionOf(number: number, known?: string): object {
  const existing = objectOf(number);
  if (existing !== undefined) return existing;
  const signature = known ?? signatureOf(number);
  const [parameters, results] = signature.split(":");
  const types = `i${parameters}`;
  const exported = (...args: unknown[]): unknown => {
    perform(Action.call, types, [number, ...args]);
    if (results.length === 0) return undefined;
    return results.length === 1 ? read(results, 0) : readAll(results);
  };
  Object.defineProperties(exported, { length: { value: parameters.length }, name: { value: String(number) } });
  return adopt(exported, { number, kind: "function", signature });
}

/** The item through which a module calls `target`. */
export function importFunction(target: Callable, signature: string): number {
  const [parameters, results] = signature.split(":");
  return performForNumber(Action.newFunction, "i", [callbacks.push({ target, parameters, results }) - 1], signature);
}
