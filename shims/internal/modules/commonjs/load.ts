// `Module._load`: from a request to its exports, through the cache.

import { toFileUrl } from "binding:modules";
import { isBuiltin, requireBuiltin } from "internal/modules/builtin";
import { prefetched } from "internal/modules/commonjs/file";
import { Module, type Parent, parents, type ResolveOptions } from "internal/modules/commonjs/module";
import { ERR_REQUIRE_CYCLE_MODULE } from "internal/modules/errors";
import { loadStage, resolveStage, runChain } from "internal/modules/hooks/chain";
import { type Resolved, syncHooks } from "internal/modules/hooks/registry";
import { rulesFor } from "internal/modules/rules";
import { nameOf, toText } from "internal/modules/source";
import { process } from "internal/process/object";
import { isProxy } from "internal/util/types";
import { emitWarning } from "internal/warnings";

/** Spares the search when files in one folder make the same request. */
const siblingRequests = new Map<string, string>();

/** What resolve hooks said of a file, for the load hooks. */
export const hookedFiles = new Map<string, Resolved>();

export function urlOf(filename: string): string {
  if (isBuiltin(filename)) return filename.startsWith("node:") ? filename : `node:${filename}`;
  return filename[0] === "/" ? toFileUrl(filename) : filename;
}

export function resolveWithHooks(request: string, parent: Parent, isMain: boolean, options?: ResolveOptions): string {
  if (syncHooks.resolve.length === 0) return Module._resolveFilename(request, parent, isMain, options);
  const usual = rulesFor("require").conditions;
  const context = {
    conditions: usual,
    importAttributes: undefined,
    parentURL: parent?.filename ? urlOf(parent.filename) : undefined,
  };
  const resolved = runChain(
    resolveStage,
    syncHooks.resolve,
    (specifier, { conditions }) => {
      const changed = conditions === usual ? options : { ...options, conditions };
      return {
        url: urlOf(
          Module._resolveFilename(
            specifier.startsWith("file:") ? nameOf(specifier) : specifier,
            parent,
            isMain,
            changed,
          ),
        ),
      };
    },
    request,
    context,
  );
  const filename = resolved.url === `node:${request}` ? request : nameOf(resolved.url);
  hookedFiles.set(filename, resolved);
  return filename;
}

function warnMissing(name: string | symbol): void {
  if (name === "__esModule") return;
  emitWarning(`Accessing non-existent property '${String(name)}' of module exports inside circular dependency`);
}

/** The prototype of exports that are handed out half made. It warns of what is not there yet. */
const unfinished = new Proxy(Object.create(Object.prototype), {
  get(target, name, receiver) {
    if (!(name in target)) warnMissing(name);
    return Reflect.get(target, name, receiver);
  },
  getOwnPropertyDescriptor: (_, name) => void warnMissing(name),
});
const inCycles = new Set<object>();

function exportsOf(module: Module, parent: Parent): unknown {
  if (parent?.children && !parent.children.includes(module)) parent.children.push(module);
  const exports = module.exports as { __esModule?: unknown } | null;
  const format = module.loaded ? undefined : loading.get(module);
  if (format === "module")
    throw new ERR_REQUIRE_CYCLE_MODULE(`require() ES Module ${module.filename}`, parents.get(module)?.filename);
  if (format === undefined || !exports || isProxy(exports)) return exports;
  if (
    Object.getPrototypeOf(exports) === Object.prototype &&
    !exports.__esModule &&
    Reflect.setPrototypeOf(exports, unfinished)
  ) {
    inCycles.add(exports);
  }
  return exports;
}

/** The modules whose code is running, and what each has turned out to be. */
export const loading = new Map<Module, "commonjs" | "module">();

/** Runs a module that is not in the cache. One that throws is forgotten, and can be tried again. */
export function loadFresh(filename: string, parent: Parent, isMain: boolean, run?: (module: Module) => void): Module {
  const module = new Module(filename, parent);
  if (isMain) {
    process.mainModule = module;
    module.id = ".";
  }
  Module._cache[filename] = module;
  const { exports } = module;
  let hasFailed = true;
  loading.set(module, "commonjs");
  try {
    if (run === undefined) module.load(filename);
    else run(module);
    hasFailed = false;
  } finally {
    loading.delete(module);
    if (inCycles.size > 0) for (const made of [exports, module.exports] as object[]) finish(made);
    if (hasFailed) forget(module, filename, parent);
  }
  return module;
}

function finish(exports: object): void {
  if (inCycles.delete(exports) && Object.getPrototypeOf(exports) === unfinished)
    Reflect.setPrototypeOf(exports, Object.prototype);
}

function forget(module: Module, filename: string, parent: Parent): void {
  delete Module._cache[filename];
  const index = parent?.children?.indexOf(module) ?? -1;
  if (index >= 0) parent!.children!.splice(index, 1);
}

/** A load hook may put code of its own in a built-in's place. */
function loadBuiltin(name: string, parent: Parent): unknown {
  if (syncHooks.load.length === 0) return requireBuiltin(name);
  const context = { conditions: rulesFor("require").conditions, format: "builtin", importAttributes: undefined };
  const { format, source } = runChain(
    loadStage,
    syncHooks.load,
    () => ({ format: "builtin", source: null }),
    urlOf(name),
    context,
  );
  if (format === "builtin" || source == null) return requireBuiltin(name);
  prefetched.set(name, { source: toText(source), format: format ?? undefined });
  return loadFresh(name, parent, false).exports;
}

export function load(request: string, parent?: Parent, isMain = false): unknown {
  const isHooked = syncHooks.resolve.length > 0;
  if (!isHooked && request.startsWith("node:")) return loadBuiltin(request, parent);
  const key = parent && !isHooked ? `${parent.path}\0${request}` : undefined;
  const sibling = key === undefined ? undefined : siblingRequests.get(key);
  const shared = sibling === undefined ? undefined : Module._cache[sibling];
  if (shared !== undefined) return exportsOf(shared, parent);

  const filename = resolveWithHooks(request, parent, isMain);
  if (filename.startsWith("node:")) return loadBuiltin(filename, parent);
  const cached = Module._cache[filename];
  if (cached === undefined && isBuiltin(filename)) return loadBuiltin(filename, parent);
  if (key !== undefined) siblingRequests.set(key, filename);
  return cached === undefined ? loadFresh(filename, parent, isMain).exports : exportsOf(cached, parent);
}
