// Between callbacks and promises.

import { defineError } from "internal/errors";
import { nextTick } from "internal/ticks";
import { isPromise } from "internal/util/types";
import { assertFunction } from "internal/validate";
import { emitWarning } from "internal/warnings";

const ERR_FALSY_VALUE_REJECTION = defineError(
  "ERR_FALSY_VALUE_REJECTION",
  Error,
  "Promise was rejected with falsy value",
);

export const kCustomPromisify: unique symbol = Symbol.for("nodejs.util.promisify.custom");

type Promisified = (...args: unknown[]) => Promise<unknown>;

/** Promisifying the result again then changes nothing. */
const markPromisified = (target: Function): Promisified =>
  Object.defineProperty(target as Promisified, kCustomPromisify, { value: target, configurable: true });

/** The names of a callback's results, on a function that gives it several. The promise then has an object of them. */
export const kResultNames: unique symbol = Symbol("customPromisifyArgs");

export function promisify(original: unknown): Promisified {
  assertFunction(original, "original");
  const custom: unknown = Reflect.get(original, kCustomPromisify);
  if (custom) {
    assertFunction(custom, "util.promisify.custom");
    return markPromisified(custom);
  }
  const names: string[] | undefined = Reflect.get(original, kResultNames);
  function promisified(this: unknown, ...args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      args.push((error: unknown, ...results: unknown[]) => {
        if (error) reject(error);
        else
          resolve(
            names && results.length > 1
              ? Object.fromEntries(names.map((name, index) => [name, results[index]]))
              : results[0],
          );
      });
      if (isPromise(Reflect.apply(original as Function, this, args))) {
        emitWarning(
          "Calling promisify on a function that returns a Promise is likely a mistake.",
          "DeprecationWarning",
          "DEP0174",
        );
      }
    });
  }
  Object.setPrototypeOf(promisified, Object.getPrototypeOf(original));
  return Object.defineProperties(markPromisified(promisified), Object.getOwnPropertyDescriptors(original));
}

promisify.custom = kCustomPromisify;

function reportRejection(reason: unknown, callback: (error: unknown) => void): void {
  // A falsy first argument would read as success.
  callback(reason || Object.assign(new ERR_FALSY_VALUE_REJECTION(), { reason }));
}

export function callbackify(original: unknown): (...args: unknown[]) => void {
  assertFunction(original, "original");
  function callbackified(this: unknown, ...args: unknown[]): void {
    const last = args.pop();
    assertFunction(last, "last argument");
    const callback = last.bind(this);
    (Reflect.apply(original as Function, this, args) as Promise<unknown>).then(
      (result) => nextTick(callback, null, result),
      (reason) => nextTick(reportRejection, reason, callback),
    );
  }
  const descriptors: PropertyDescriptorMap = Object.getOwnPropertyDescriptors(original);
  if (typeof descriptors.length?.value === "number") descriptors.length.value++;
  if (typeof descriptors.name?.value === "string") descriptors.name.value += "Callbackified";
  return Object.defineProperties(callbackified, descriptors);
}
