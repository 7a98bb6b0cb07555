// Built-in operations, taken before user code can replace them, that work whatever an object's prototype is.

/** Turns a method into a function whose first argument is the receiver. */
export function unbind<Args extends unknown[], Result>(
  method: (...args: Args) => Result,
): (receiver: unknown, ...args: Args) => Result {
  return Function.prototype.call.bind(method) as (receiver: unknown, ...args: Args) => Result;
}

function getter<Result>(prototype: object, key: PropertyKey): (receiver: unknown) => Result {
  return unbind(Object.getOwnPropertyDescriptor(prototype, key)?.get as () => Result);
}

export const typedArrayPrototype: object = Object.getPrototypeOf(Uint8Array.prototype);

export const typedArrayLength = getter<number>(typedArrayPrototype, "length");
export const bufferLength = getter<number>(ArrayBuffer.prototype, "byteLength");
export const isDetached = getter<boolean>(ArrayBuffer.prototype, "detached");
export const mapSize = getter<number>(Map.prototype, "size");
export const setSize = getter<number>(Set.prototype, "size");
export const regExpSource = getter<string>(RegExp.prototype, "source");
export const dateValue = unbind(Date.prototype.getTime);
export const errorToString = unbind(Error.prototype.toString);
export const functionSource = unbind(Function.prototype.toString);
export const objectToString = unbind(Object.prototype.toString);
export const isEnumerable = unbind(Object.prototype.propertyIsEnumerable);
export const isPrototypeOf = unbind(Object.prototype.isPrototypeOf);

const NativeRegExp = RegExp;
/** The copy has the original's flags even if that has lost or overridden its accessors. */
export const plainRegExp = (pattern: RegExp): RegExp => new NativeRegExp(pattern);

const unboxers: Record<string, (boxed: unknown) => unknown> = {
  Number: unbind(Number.prototype.valueOf),
  String: unbind(String.prototype.valueOf),
  Boolean: unbind(Boolean.prototype.valueOf),
  BigInt: unbind(BigInt.prototype.valueOf),
  Symbol: unbind(Symbol.prototype.valueOf),
};

/** The primitive inside a wrapper object of that `kindOf`. */
export const unbox = (boxed: object, kind: string): unknown => unboxers[kind](boxed);
