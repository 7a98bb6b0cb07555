// Type checks that hold across realms and cannot be fooled by a prototype.

import { kindOf } from "binding:types";

export type TypedArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | Float16Array
  | Float32Array
  | Float64Array
  | BigInt64Array
  | BigUint64Array;

export const isArgumentsObject = (value: unknown): value is IArguments => kindOf(value) === "Arguments";
export const isArrayBuffer = (value: unknown): value is ArrayBuffer => kindOf(value) === "ArrayBuffer";
export const isBigIntObject = (value: unknown): boolean => kindOf(value) === "BigInt";
export const isBooleanObject = (value: unknown): boolean => kindOf(value) === "Boolean";
export const isDate = (value: unknown): value is Date => kindOf(value) === "Date";
export const isMap = (value: unknown): value is Map<unknown, unknown> => kindOf(value) === "Map";
export const isMapIterator = (value: unknown): boolean => kindOf(value) === "Map Iterator";
export const isModuleNamespaceObject = (value: unknown): boolean => kindOf(value) === "Module";
export const isNativeError = (value: unknown): value is Error => kindOf(value) === "Error";
export const isNumberObject = (value: unknown): boolean => kindOf(value) === "Number";
export const isPromise = (value: unknown): value is Promise<unknown> => kindOf(value) === "Promise";
export const isProxy = (value: unknown): boolean => kindOf(value) === "Proxy";
export const isRegExp = (value: unknown): value is RegExp => kindOf(value) === "RegExp";
export const isSet = (value: unknown): value is Set<unknown> => kindOf(value) === "Set";
export const isSetIterator = (value: unknown): boolean => kindOf(value) === "Set Iterator";
export const isSharedArrayBuffer = (value: unknown): value is SharedArrayBuffer =>
  kindOf(value) === "SharedArrayBuffer";
export const isStringObject = (value: unknown): boolean => kindOf(value) === "String";
export const isSymbolObject = (value: unknown): boolean => kindOf(value) === "Symbol";
export const isWeakMap = (value: unknown): value is WeakMap<object, unknown> => kindOf(value) === "WeakMap";
export const isWeakSet = (value: unknown): value is WeakSet<object> => kindOf(value) === "WeakSet";
export const isDataView = (value: unknown): value is DataView => kindOf(value) === "DataView";
export const isUint8Array = (value: unknown): value is Uint8Array => kindOf(value) === "Uint8Array";
export const isUint8ClampedArray = (value: unknown): value is Uint8ClampedArray =>
  kindOf(value) === "Uint8ClampedArray";
export const isUint16Array = (value: unknown): value is Uint16Array => kindOf(value) === "Uint16Array";
export const isUint32Array = (value: unknown): value is Uint32Array => kindOf(value) === "Uint32Array";
export const isInt8Array = (value: unknown): value is Int8Array => kindOf(value) === "Int8Array";
export const isInt16Array = (value: unknown): value is Int16Array => kindOf(value) === "Int16Array";
export const isInt32Array = (value: unknown): value is Int32Array => kindOf(value) === "Int32Array";
export const isFloat16Array = (value: unknown): value is Float16Array => kindOf(value) === "Float16Array";
export const isFloat32Array = (value: unknown): value is Float32Array => kindOf(value) === "Float32Array";
export const isFloat64Array = (value: unknown): value is Float64Array => kindOf(value) === "Float64Array";
export const isBigInt64Array = (value: unknown): value is BigInt64Array => kindOf(value) === "BigInt64Array";
export const isBigUint64Array = (value: unknown): value is BigUint64Array => kindOf(value) === "BigUint64Array";
export const isArrayBufferView: (value: unknown) => value is ArrayBufferView = ArrayBuffer.isView;
export const isTypedArray = (value: unknown): value is TypedArray => isArrayBufferView(value) && !isDataView(value);

/** Only a native add-on can make an external, and none can load here. */
export const isExternal = (_value: unknown): boolean => false;

export function isAsyncFunction(value: unknown): boolean {
  const kind = kindOf(value);
  return kind === "AsyncFunction" || kind === "AsyncGeneratorFunction";
}

export function isGeneratorFunction(value: unknown): boolean {
  const kind = kindOf(value);
  return kind === "GeneratorFunction" || kind === "AsyncGeneratorFunction";
}

export function isGeneratorObject(value: unknown): boolean {
  const kind = kindOf(value);
  return kind === "Generator" || kind === "AsyncGenerator";
}

export function isAnyArrayBuffer(value: unknown): value is ArrayBufferLike {
  const kind = kindOf(value);
  return kind === "ArrayBuffer" || kind === "SharedArrayBuffer";
}

export function isBoxedPrimitive(value: unknown): boolean {
  const kind = kindOf(value);
  return kind === "Number" || kind === "String" || kind === "Boolean" || kind === "BigInt" || kind === "Symbol";
}

export const isKeyObject = (value: unknown): boolean => keyObjects.has(value as object);
export const isCryptoKey = (value: unknown): boolean => cryptoKeys.has(value as object);

/** `crypto` enrols each key that it makes. */
export const keyObjects = new WeakSet<object>();
export const cryptoKeys = new WeakSet<object>();
