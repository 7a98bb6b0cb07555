import { Transform } from "internal/stream/transform";

export const kOptions: unique symbol = Symbol("options");

/** Most hashes and ciphers are never used as streams, so they become one on first need. */
export class LazyTransform extends Transform {
  declare [kOptions]: object | undefined;
}

for (const state of ["_readableState", "_writableState"]) {
  Object.defineProperty(LazyTransform.prototype, state, {
    get(this: LazyTransform): unknown {
      for (const own of ["_readableState", "_writableState"]) Reflect.set(this, own, undefined);
      Transform.call(this, { ...this[kOptions], decodeStrings: false });
      return Reflect.get(this, state);
    },
    set(this: LazyTransform, value: unknown) {
      Object.defineProperty(this, state, { value, writable: true, enumerable: true, configurable: true });
    },
    configurable: true,
  });
}
