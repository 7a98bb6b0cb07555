// `Module` and `Instance`.

import * as binding from "binding:wasm";
import { asBuffer } from "internal/buffer";
import { isAnyArrayBuffer } from "internal/util/types";
import { functionOf, importFunction, perform, read, reserveWords } from "internal/wasm/calls";
import { LinkError, toError } from "internal/wasm/errors";
import { Action, adopt, findItem, objectOf } from "internal/wasm/items";
import { Global, Memory, newGlobal, shapeAsWasmInterface, Table, Tag } from "internal/wasm/objects";

const PROTOTYPES: Record<string, object> = {
  memory: Memory.prototype,
  table: Table.prototype,
  global: Global.prototype,
  tag: Tag.prototype,
};

export function viewOf(source: unknown, context: string): Uint8Array {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (isAnyArrayBuffer(source)) return new Uint8Array(source as ArrayBuffer);
  throw new TypeError(`${context}Argument 0 must be a buffer source`);
}

/** The bytes are kept for custom sections, and for sending the module to another thread. */
const modules = new WeakMap<object, binding.Compiled & { bytes: Uint8Array }>();

export const isModule = (value: unknown): value is Module => modules.has(value as object);

export function compiledOf(value: unknown, context: string): binding.Compiled & { bytes: Uint8Array } {
  const compiled = modules.get(value as object);
  if (compiled === undefined) throw new TypeError(`${context}Argument 0 must be a WebAssembly.Module`);
  return compiled;
}

/** Makes `module` stand for `bytes`, which nothing else may change. */
export function compileInto(module: Module, bytes: Uint8Array, context: string): Module {
  const compiled = binding.compile(bytes);
  if (Array.isArray(compiled)) throw toError(compiled, context);
  modules.set(module, { ...compiled, bytes });
  return module;
}

// oxlint-disable-next-line no-extraneous-class
export class Module {
  constructor(source: unknown) {
    const context = "WebAssembly.Module(): ";
    compileInto(this, viewOf(source, context).slice(), context);
  }

  static imports(module: unknown): object[] {
    return compiledOf(module, "WebAssembly.Module.imports(): ").imports.map(([from, name, kind]) => ({
      module: from,
      name,
      kind,
    }));
  }

  static exports(module: unknown): object[] {
    return compiledOf(module, "WebAssembly.Module.exports(): ").exports.map(([, name, kind]) => ({ name, kind }));
  }

  static customSections(module: unknown, name: unknown): ArrayBuffer[] {
    const { bytes } = compiledOf(module, "WebAssembly.Module.customSections(): ");
    const wanted = `${name}`;
    const found: ArrayBuffer[] = [];
    let at = 8;
    const readLength = (): number => {
      let length = 0;
      for (let scale = 1; ; scale *= 128) {
        length += (bytes[at] & 127) * scale;
        if (bytes[at++] < 128) return length;
      }
    };
    while (at < bytes.length) {
      const isCustom = bytes[at++] === 0;
      const end = readLength() + at;
      const nameEnd = isCustom ? readLength() + at : at;
      if (isCustom && asBuffer(bytes.subarray(at, nameEnd)).toString() === wanted) {
        found.push(bytes.slice(nameEnd, end).buffer);
      }
      at = end;
    }
    return found;
  }
}

function link([module, name, kind, signature]: binding.Declaration, imports: object, context: string): number {
  const namespace: unknown = Reflect.get(imports, module);
  if (Object(namespace) !== namespace)
    throw new TypeError(`${context}"${module}": module is not an object or function`);
  const value: unknown = Reflect.get(namespace as object, name);
  const item = findItem(value, kind);
  if (item !== undefined) return item.number;
  if (kind === "function" && typeof value === "function") return importFunction(value as () => unknown, signature);
  const isPlain = signature === "e" || signature === "r" || typeof value === (signature === "I" ? "bigint" : "number");
  if (kind === "global" && signature.length === 1 && isPlain) return newGlobal(signature, value);
  const needed = kind === "function" ? "a callable" : `a WebAssembly.${kind[0].toUpperCase()}${kind.slice(1)}`;
  throw new LinkError(`${context}"${module}" "${name}": ${kind} import requires ${needed}`);
}

const instanceExports = new WeakMap<object, object>();

export function instantiateInto(instance: Instance, module: unknown, imports: unknown, context: string): Instance {
  const compiled = compiledOf(module, context);
  if (Object(imports) !== imports && (imports !== undefined || compiled.imports.length > 0)) {
    throw new TypeError(`${context}Imports argument must be present and must be an object`);
  }
  const linked = compiled.imports.map((each, index) => link(each, imports as object, `${context}Import #${index} `));
  reserveWords(Math.max(linked.length + 1, compiled.exports.length));
  perform(Action.instantiate, "i".repeat(linked.length + 1), [compiled.id, ...linked], "", context);
  const exports: Record<string, object> = Object.create(null);
  compiled.exports.forEach(([, name, kind, signature], index) => {
    const number = read("i", index) as number;
    if (kind === "function") exports[name] = functionOf(number, signature);
    else
      exports[name] = objectOf(number) ?? adopt<object>(Object.create(PROTOTYPES[kind]), { number, kind, signature });
  });
  instanceExports.set(instance, Object.freeze(exports));
  return instance;
}

export class Instance {
  constructor(module: unknown, imports: unknown = undefined) {
    instantiateInto(this, module, imports, "WebAssembly.Instance(): ");
  }

  get exports(): object {
    const exports = instanceExports.get(this);
    if (exports === undefined) throw new TypeError("Receiver is not a WebAssembly.Instance");
    return exports;
  }
}

for (const type of [Module, Instance]) shapeAsWasmInterface(type);
