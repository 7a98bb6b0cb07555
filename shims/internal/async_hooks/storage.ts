import { currentFrame, setFrame } from "internal/async_context";
import { AsyncResource } from "internal/async_hooks/resource";
import { assertObject } from "internal/validate";

function replaceStores(change: (stores: Map<object, unknown>) => unknown): void {
  const frame = currentFrame();
  const stores = new Map(frame?.stores);
  change(stores);
  setFrame({ stores, operation: frame?.operation });
}

export class AsyncLocalStorage<T = unknown> {
  readonly #defaultValue: T | undefined;
  readonly #name: string;

  constructor(options: unknown = {}) {
    assertObject(options, "options");
    this.#defaultValue = options.defaultValue as T;
    this.#name = options.name === undefined ? "" : `${options.name}`;
  }

  static bind(callback: unknown): Function {
    return AsyncResource.bind(callback);
  }

  static snapshot(): Function {
    return AsyncResource.bind((callback: Function, ...args: unknown[]) => callback(...args));
  }

  get name(): string {
    return this.#name;
  }

  getStore(): T | undefined {
    const stores = currentFrame()?.stores;
    return stores?.has(this) ? (stores.get(this) as T) : this.#defaultValue;
  }

  enterWith(store: T | undefined): void {
    replaceStores((stores) => stores.set(this, store));
  }

  disable(): void {
    if (currentFrame()?.stores?.has(this)) replaceStores((stores) => stores.delete(this));
  }

  run<Result>(store: T | undefined, callback: Function, ...args: unknown[]): Result {
    const outer = this.getStore();
    if (Object.is(outer, store)) return Reflect.apply(callback, null, args);
    this.enterWith(store);
    try {
      return Reflect.apply(callback, null, args);
    } finally {
      this.enterWith(outer);
    }
  }

  exit<Result>(callback: Function, ...args: unknown[]): Result {
    return this.run(undefined, callback, ...args);
  }
}
