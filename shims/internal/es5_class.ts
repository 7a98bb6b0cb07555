// Node's older classes are plain functions, and packages rely on it: `Readable.call(this)`, `Readable()`
// without `new`, `Object.assign(app, EventEmitter.prototype)`.

/** A class that can also be called, on an object to set up or on nothing. */
export type Es5Class<Instance, Args extends unknown[]> = {
  new (...args: Args): Instance;
  (this: Instance, ...args: Args): void;
  prototype: Instance;
};

/**
 * Makes `construct` the constructor of `Members`, whose own constructor never runs: so its fields
 * must be `declare`d, and `construct` has to call the parent's. Methods become enumerable.
 */
export function es5Class<Members extends { prototype: object }, Args extends unknown[]>(
  Members: Members,
  construct: (this: Members["prototype"], ...args: Args) => unknown,
): Es5Class<Members["prototype"], Args> & Omit<Members, "prototype"> {
  const { prototype } = Members;
  for (const key of Object.getOwnPropertyNames(prototype)) {
    const isMethod = key !== "constructor" && "value" in Object.getOwnPropertyDescriptor(prototype, key)!;
    if (isMethod) Object.defineProperty(prototype, key, { enumerable: true });
  }
  for (const key of Reflect.ownKeys(Members)) {
    if (Object.hasOwn(construct, key)) continue;
    const descriptor = Object.getOwnPropertyDescriptor(Members, key)!;
    Object.defineProperty(construct, key, { ...descriptor, enumerable: typeof key === "string" });
  }
  Object.defineProperty(prototype, "constructor", { value: construct });
  construct.prototype = prototype;
  return Object.setPrototypeOf(construct, Object.getPrototypeOf(Members));
}
