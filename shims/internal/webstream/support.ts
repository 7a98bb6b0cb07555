// What all web streams share. Each public object is a thin face on a core, which holds the state and
// follows the Streams Standard.

import { defineError, ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE_RANGE, ERR_INVALID_THIS } from "internal/errors";
import { Queue } from "internal/queue";
import { inspect, type InspectOptions } from "internal/util/inspect";
import { assertFunction } from "internal/validate";

export const InvalidState = defineError("ERR_INVALID_STATE", TypeError, (why: string) => `Invalid state: ${why}`);

export const kCore: unique symbol = Symbol("kState");
export const ignore = (): void => {};

export function coreOf<T>(face: unknown, Core: abstract new (...args: never[]) => T, name: string): T {
  const core = (face as { [kCore]?: unknown } | undefined)?.[kCore];
  if (core instanceof Core) return core;
  throw new ERR_INVALID_THIS(name);
}

/** As `coreOf`, for an argument. */
export function coreOfArgument<T>(
  face: unknown,
  Core: abstract new (...args: never[]) => T,
  type: string,
  name: string,
): T {
  const core = (face as { [kCore]?: unknown } | undefined)?.[kCore];
  if (core instanceof Core) return core;
  throw new ERR_INVALID_ARG_TYPE(name, type, face);
}

/** Makes a public object without running its constructor. */
export function faceOf<T>(Face: { prototype: T }, core: unknown): T {
  const face = Object.create(Face.prototype as object);
  face[kCore] = core;
  return face;
}

/** Calls `work`, with what it throws as a rejection. */
export function attempt<T>(work: () => T | PromiseLike<T>): Promise<T> {
  try {
    return Promise.resolve(work());
  } catch (error) {
    return Promise.reject(error);
  }
}

export function assertDictionary(value: unknown, name: string): void {
  if (value !== undefined && value !== null && Object(value) !== value)
    throw new ERR_INVALID_ARG_TYPE(name, "Object", value);
}

/** The optional method `key` of a user's source, sink or transformer, bound to it. */
export function methodOf<T extends object, K extends keyof T & string>(owner: T, key: K, ownerName: string): T[K] {
  const method = owner[key];
  if (method === undefined) return method;
  assertFunction(method, `${ownerName}.${key}`);
  return method.bind(owner) as T[K];
}

/** A promise, such as `closed`, that is only made if somebody asks. Its rejection is never unhandled. */
export class Outcome {
  isPending = true;
  #failure: { reason: unknown } | undefined;
  #deferred: PromiseWithResolvers<void> | undefined;

  get promise(): Promise<void> {
    if (!this.#deferred) {
      this.#deferred = Promise.withResolvers();
      this.#deferred.promise.catch(ignore);
      if (!this.isPending) this.#settle();
    }
    return this.#deferred.promise;
  }

  #settle(): this {
    this.isPending = false;
    if (this.#failure) this.#deferred?.reject(this.#failure.reason);
    else this.#deferred?.resolve();
    return this;
  }

  resolve(): this {
    return this.isPending ? this.#settle() : this;
  }

  /** Returns a new outcome if this one is already settled. */
  reject(reason: unknown): Outcome {
    if (!this.isPending) return new Outcome().reject(reason);
    this.#failure = { reason };
    return this.#settle();
  }
}

export interface QueuingStrategy {
  highWaterMark?: number;
  size?: (chunk: never) => number;
}

export interface Limits {
  highWaterMark: number;
  size?: (chunk: unknown) => number;
}

export function limitsOf(strategy: QueuingStrategy | null | undefined, fallback: number, name = "strategy"): Limits {
  assertDictionary(strategy, name);
  const { size, highWaterMark: given } = strategy ?? {};
  if (size !== undefined) assertFunction(size, "strategy.size");
  const highWaterMark = given === undefined ? fallback : +given;
  if (!(highWaterMark >= 0)) throw new ERR_INVALID_ARG_VALUE_RANGE("strategy.highWaterMark", highWaterMark);
  return { highWaterMark, size: size as Limits["size"] };
}

export class SizedQueue {
  #chunks = new Queue<unknown>();
  #sizes = new Queue<number>();
  total = 0;

  get length(): number {
    return this.#chunks.length;
  }

  push(chunk: unknown, given: number): void {
    const size = +given;
    if (!(size >= 0 && size < Infinity)) throw new ERR_INVALID_ARG_VALUE_RANGE("size", size);
    this.#chunks.push(chunk);
    this.#sizes.push(size);
    this.total += size;
  }

  peek(): unknown {
    return this.#chunks.peek();
  }

  shift(): unknown {
    // Rounding errors must not make it negative.
    this.total = Math.max(this.total - this.#sizes.shift()!, 0);
    return this.#chunks.shift();
  }

  clear(): void {
    this.#chunks.drain();
    this.#sizes.drain();
    this.total = 0;
  }
}

/** Makes `inspect` show the class's name and the fields that `describe` picks. */
export function inspectAs<T extends object>(Face: { name: string; prototype: T }, describe: (face: T) => object): void {
  function show(this: T, depth: number, options: InspectOptions): unknown {
    if (!(Face.prototype as object).isPrototypeOf(this)) throw new ERR_INVALID_THIS(Face.name);
    const fields = describe(this);
    if (depth < 0) return this;
    return `${Face.name} ${inspect(fields, { ...options, depth: options.depth == null ? null : options.depth - 1 })}`;
  }
  Object.defineProperty(Face.prototype, inspect.custom, { value: show, writable: true, configurable: true });
}
