// Turns what was loaded, in any format, into a module that the engine can link.

import { findMixture } from "binding:modules";
import { mainRealm, type ModuleHandle } from "binding:realm";
import { requireBuiltin } from "internal/modules/builtin";
import { Module } from "internal/modules/commonjs/module";
import { createModuleAt, makeRequire } from "internal/modules/commonjs/require";
import { compileModule, withoutShebang } from "internal/modules/compile";
import { ERR_INVALID_RETURN_PROPERTY_VALUE, ERR_UNKNOWN_MODULE_FORMAT } from "internal/modules/errors";
import { exportedNames, wrapCommonJs } from "internal/modules/esm/commonjs";
import { undeclared } from "internal/modules/esm/defaults";
import { ModuleOrigin } from "internal/modules/esm/origin";
import { wrapWasm } from "internal/modules/esm/wasm";
import type { Loaded } from "internal/modules/hooks/registry";
import { type Linkable, type Request, requestsOf } from "internal/modules/linking";
import { nameOf, parseJson, toText, withoutBom } from "internal/modules/source";
import { noteSource } from "internal/modules/source_maps/cache";
import { compileTypeScript } from "internal/modules/typescript";

export class ModuleRecord implements Linkable {
  readonly url: string;
  readonly handle: ModuleHandle;
  readonly requests: readonly Request[];
  readonly dependencies: ModuleRecord[] = [];
  /** Kept until it is instantiated, for the message of a bad import. */
  source: string | undefined;
  isCommonJs = false;
  /** Whether it is known that nothing in its graph awaits. */
  isSynchronous = false;
  /** What `require` gives for it. */
  required: unknown;

  constructor(url: string, handle: ModuleHandle, source?: string) {
    this.url = url;
    this.handle = handle;
    this.source = source;
    this.requests = requestsOf(mainRealm, handle);
  }
}

// A record is the value of promises, which would ask `Object.prototype` for its `then`.
Object.setPrototypeOf(ModuleRecord.prototype, null);

/** A module with the exports `names`, which `fill` sets when it runs. */
export function syntheticRecord(
  url: string,
  names: string[],
  fill: (set: (name: string, value: unknown) => void) => void,
): ModuleRecord {
  const handle: ModuleHandle = mainRealm.createModule(names, () =>
    fill((name, value) => mainRealm.setExport(handle, name, value)),
  );
  return new ModuleRecord(url, handle);
}

const COMMONJS_LOCALS = Symbol.for("nodecell.commonjs");

/**
 * Gives `require`, `module` and the like to a file that mixes them with `import`, where Node would throw.
 * The declarations go on a line before the first and the exports after the last, so no position moves.
 */
function mixedRecord(url: string, source: string, origin: ModuleOrigin): ModuleRecord | undefined {
  const [names, hasExportStatement] = findMixture(source);
  if (names.length === 0) return undefined;
  const module = createModuleAt(nameOf(url));
  const locals = {
    require: makeRequire(module),
    module,
    exports: module.exports,
    __filename: module.filename,
    __dirname: module.path,
  };
  Object.defineProperty(origin.meta, COMMONJS_LOCALS, { value: locals });
  const own = `import.meta[Symbol.for("${COMMONJS_LOCALS.description}")]`;
  let text = `var { ${names} } = ${own};\n${withoutShebang(source)}`;
  if (!hasExportStatement && (names.includes("module") || names.includes("exports"))) {
    text += `\n;const $all$ = ${own}.module.exports; export { $all$ as default, $all$ as "module.exports" };`;
    for (const [index, name] of [...exportedNames(module.id, source)].entries()) {
      text += `const $${index}$ = $all$?.[${JSON.stringify(name)}]; export { $${index}$ as ${JSON.stringify(name)} };`;
    }
  }
  try {
    return new ModuleRecord(url, mainRealm.compileModule(text, url, 0, origin), source);
  } catch {
    // It declares one of the names in a way that was not seen, or has an error that is reported without all this.
    return undefined;
  }
}

export function sourceRecord(url: string, text: string, isMain: boolean): ModuleRecord {
  const source = withoutBom(text);
  const origin = new ModuleOrigin(url, isMain);
  noteSource(url, source);
  const mixed = undeclared.delete(url) ? mixedRecord(url, source, origin) : undefined;
  return mixed ?? new ModuleRecord(url, compileModule(mainRealm, source, { filename: url, origin }), source);
}

const builtinUpdates: (() => void)[] = [];

export function syncBuiltinESMExports(): void {
  for (const update of builtinUpdates) update();
}

function builtinRecord(url: string): ModuleRecord {
  const exports = requireBuiltin(url) as Record<string, unknown>;
  const names = Object.keys(exports).filter((name) => name !== "default");
  return syntheticRecord(url, [...names, "default"], (set) => {
    const update = (): void => {
      for (const name of names) set(name, Object.hasOwn(exports, name) ? exports[name] : undefined);
    };
    set("default", exports);
    update();
    builtinUpdates.push(update);
  });
}

/** A JSON file has one value, whether it is imported or required. */
function jsonRecord(url: string, text: string): ModuleRecord {
  const name = nameOf(url);
  const isShared = url.startsWith("file:") && !/[?#]/.test(url);
  const cached = isShared ? Module._cache[name] : undefined;
  const value = cached?.loaded ? cached.exports : parseJson(text, name);
  if (isShared && !cached?.loaded)
    Module._cache[name] = Object.assign(createModuleAt(name), { exports: value, loaded: true });
  return syntheticRecord(url, ["default"], (set) => set("default", value));
}

/** `isHooked` if a hook gave the source, so that the file may not hold it. */
export function makeRecord(url: string, { format, source }: Loaded, isMain: boolean, isHooked: boolean): ModuleRecord {
  if (format === "builtin") return builtinRecord(url);
  if (format === "commonjs" || format === "commonjs-typescript") {
    return wrapCommonJs(url, source == null ? undefined : toText(source), format, isMain, isHooked);
  }
  if (format !== "module" && format !== "module-typescript" && format !== "json" && format !== "wasm") {
    throw new ERR_UNKNOWN_MODULE_FORMAT(format, url);
  }
  if (source == null)
    throw new ERR_INVALID_RETURN_PROPERTY_VALUE("string, ArrayBuffer, or TypedArray", "load", "source", source);
  if (format === "wasm") return wrapWasm(url, source);
  if (format === "json") return jsonRecord(url, toText(source));
  return sourceRecord(url, format === "module" ? toText(source) : compileTypeScript(toText(source), url), isMain);
}
