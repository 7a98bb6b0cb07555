// `process.env`, which holds only strings.

import { defineError } from "internal/errors";
import { getOption } from "internal/options";
import { emitWarning } from "internal/warnings";

const ERR_INVALID_OBJECT_DEFINE_PROPERTY = defineError(
  "ERR_INVALID_OBJECT_DEFINE_PROPERTY",
  TypeError,
  (why: string) => why,
);

const variables: Record<string, string | undefined> = {};
const listeners = new Map<string, () => void>();

/** Calls back whenever the program sets or deletes the variable `name`. */
export function onVariableChange(name: string, listener: () => void): void {
  listeners.set(name, listener);
}

let onAnyChange: ((name: string, value: string | undefined) => void) | undefined;

/** For workers that share the environment. */
export function onAnyVariableChange(listener: typeof onAnyChange): void {
  onAnyChange = listener;
}

/** `flat` alternates names and values. */
export function loadEnvironment(flat: readonly string[]): void {
  for (let i = 0; i < flat.length; i += 2) variables[flat[i]] = flat[i + 1];
}

let hasWarnedOfConversion = false;

function warnOfConversion(): void {
  if (hasWarnedOfConversion || !getOption("--pending-deprecation")) return;
  hasWarnedOfConversion = true;
  emitWarning(
    "Assigning any value other than a string, number, or boolean to a process.env property is deprecated. " +
      "Please make sure to convert the value to a string before setting process.env with it.",
    "DeprecationWarning",
    "DEP0104",
  );
}

function assign(key: string | symbol, value: unknown): true {
  if (typeof value !== "string" && typeof value !== "number" && typeof value !== "boolean") warnOfConversion();
  // Templates throw on a symbol, as Node does here. The C library ends a string at its first NUL.
  const [name, text] = [`${key as string}`, `${value}`].map((part) => part.split("\0", 1)[0]);
  if (name === "" || name.includes("=")) return true;
  Object.defineProperty(variables, name, { value: text, writable: true, enumerable: true, configurable: true });
  listeners.get(name)?.();
  onAnyChange?.(name, text);
  return true;
}

const traps: ProxyHandler<typeof variables> = {
  set: (_, key, value, receiver) => (receiver === env ? assign(key, value) : Reflect.set({}, key, value, receiver)),
  defineProperty(_, key, descriptor) {
    if ("get" in descriptor || "set" in descriptor) {
      throw new ERR_INVALID_OBJECT_DEFINE_PROPERTY(
        "'process.env' does not accept an accessor(getter/setter) descriptor",
      );
    }
    if (!("value" in descriptor && descriptor.configurable && descriptor.writable && descriptor.enumerable)) {
      throw new ERR_INVALID_OBJECT_DEFINE_PROPERTY(
        "'process.env' only accepts a configurable, writable, and enumerable data descriptor",
      );
    }
    return assign(key, descriptor.value);
  },
  deleteProperty(_, key) {
    if (typeof key !== "string") return true;
    delete variables[key];
    listeners.get(key)?.();
    onAnyChange?.(key, undefined);
    return true;
  },
  preventExtensions: () => false,
};

export const env = new Proxy(variables, traps);

/**
 * Tells `observe` the name of each variable that is read, and `undefined` for a listing of them all,
 * until the returned function is called.
 */
export function observeReads(observe: (name: string | undefined) => void): () => void {
  const observed = ["get", "has", "getOwnPropertyDescriptor", "ownKeys"] as const;
  for (const trap of observed) {
    traps[trap] = (target: object, key?: string | symbol): never => {
      // A listing looks at each property that it found, which tells it nothing more.
      const isPartOfListing = trap === "getOwnPropertyDescriptor" && Object.hasOwn(target, key!);
      if (typeof key !== "symbol" && !isPartOfListing) observe(key);
      return Reflect[trap](target, key!) as never;
    };
  }
  return () => observed.forEach((trap) => delete traps[trap]);
}
