// WebAssembly files as ES modules.

import { mainRealm } from "binding:realm";
import { ERR_FEATURE_UNAVAILABLE_ON_PLATFORM } from "internal/errors";
import { ModuleRecord } from "internal/modules/esm/record";
import type { Source } from "internal/modules/source";
import { warnExperimental } from "internal/warnings";

interface Entry {
  module: string;
  name: string;
  kind: string;
}

interface WebAssemblyApi {
  Module: {
    new (bytes: Source, options: object): object;
    imports(module: object): Entry[];
    exports(module: object): Entry[];
  };
  Instance: new (module: object, imports: object) => { exports: Record<string, unknown> };
  Global: new () => { value: unknown };
  LinkError: ErrorConstructor;
}

/** The `WebAssembly.Global` objects behind a namespace's plain values, which another wasm module has to share. */
const rawExports = new WeakMap<object, Record<string, unknown>>();

function checkNames(api: WebAssemblyApi, imports: Entry[], exports: Entry[]): void {
  const refuse = (message: string): never => {
    throw new api.LinkError(message);
  };
  const isReserved = (name: string): boolean => name.startsWith("wasm:") || name.startsWith("wasm-js:");
  for (const { module, name } of imports) {
    if (module.startsWith("wasm-js:")) refuse(`Invalid Wasm import "${module}"`);
    if (isReserved(name)) refuse(`Invalid Wasm import name "${name}"`);
  }
  for (const { name } of exports) if (isReserved(name)) refuse(`Invalid Wasm export name "${name}"`);
}

/** A small ES module that imports what the wasm does, instantiates it, and exports what it does. */
export function wrapWasm(url: string, bytes: Source): ModuleRecord {
  const api = Reflect.get(globalThis, "WebAssembly") as WebAssemblyApi | undefined;
  if (api === undefined) throw new ERR_FEATURE_UNAVAILABLE_ON_PLATFORM("WebAssembly");
  warnExperimental("Importing WebAssembly module instances");
  const compiled = new api.Module(bytes, { builtins: ["js-string"] });
  const [imports, exports] = [api.Module.imports(compiled), api.Module.exports(compiled)];
  checkNames(api, imports, exports);

  const specifiers = [...new Set(imports.map((entry) => entry.module))];
  const instantiate = (...namespaces: object[]): unknown[] => {
    const given = specifiers.map((specifier, index) => [
      specifier,
      rawExports.get(namespaces[index]) ?? namespaces[index],
    ]);
    const made = new api.Instance(compiled, Object.fromEntries(given)).exports;
    rawExports.set(mainRealm.getNamespace(handle), made);
    return exports.map(({ name }) => made[name]).map((value) => (value instanceof api.Global ? value.value : value));
  };
  const source = [
    ...specifiers.map((specifier, index) => `import * as i${index} from ${JSON.stringify(specifier)};`),
    `const [${exports.map((_, index) => `e${index}`)}] = import.meta.instantiate(${specifiers.map((_, index) => `i${index}`)});`,
    ...exports.map(({ name }, index) => `export { e${index} as ${JSON.stringify(name)} };`),
  ];
  const handle = mainRealm.compileModule(source.join("\n"), url, 1, { import: () => undefined, meta: { instantiate } });
  return new ModuleRecord(url, handle);
}
