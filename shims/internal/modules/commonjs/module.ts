// The `Module` class. Packages replace its members, so the loader calls them through it.

import { readText, stat } from "binding:modules";
import { defineField } from "internal/define";
import { TracingChannel } from "internal/diagnostics/tracing";
import { ERR_INVALID_ARG_VALUE } from "internal/errors";
import { compile, extensionHandlers, loadFile } from "internal/modules/commonjs/file";
import { load } from "internal/modules/commonjs/load";
import { findPath, lookupPaths, nodeModulePaths, resolveFilename } from "internal/modules/commonjs/search";
import { WRAPPER, wrap } from "internal/modules/commonjs/wrapper";
import { runMainFile } from "internal/modules/entry";
import { parseJson } from "internal/modules/source";
import { getOption } from "internal/options";
import { dirname, resolve } from "internal/path/posix";
import { process } from "internal/process/object";
import { warnDeprecated } from "internal/util/deprecate";
import { assertString } from "internal/validate";

export interface Module {
  id: string;
  path: string;
  exports: unknown;
  filename: string | null;
  loaded: boolean;
  children: Module[];
  paths: string[];
  load(filename: string): void;
  require(id: string): unknown;
  _compile(content: string, filename: string, format?: string): unknown;
}

/** Tools pass plain objects with some of a module's fields. */
export type Parent = Partial<Module> | null | undefined;

export interface ResolveOptions {
  paths?: unknown;
  conditions?: Iterable<string>;
}

interface ModuleClass {
  new (id?: string, parent?: Parent): Module;
  prototype: Module;
  _cache: Record<string, Module | undefined>;
  _pathCache: Record<string, string | undefined>;
  _extensions: Record<string, (module: Module, filename: string) => void>;
  _load: typeof load;
  _findPath: typeof findPath;
  _nodeModulePaths: typeof nodeModulePaths;
  _resolveLookupPaths: typeof lookupPaths;
  _resolveFilename: typeof resolveFilename;
  _stat: typeof stat;
  runMain: typeof runMainFile;
  wrap: typeof wrap;
  wrapper: string[];
}

export const parents = new WeakMap<object, Parent>();

function construct(this: Module, id = "", parent?: Parent): void {
  this.id = id;
  this.path = dirname(id);
  defineField(this, "exports", {});
  this.filename = null;
  this.loaded = false;
  this.children = [];
  parents.set(this, parent);
  parent?.children?.push(this);
}
Object.defineProperty(construct, "name", { value: "Module" });

export const Module = construct as unknown as ModuleClass;

const requireTrace = new TracingChannel("module.require");
let isPreloading = false;

function warnAboutParent(): void {
  if (!getOption("--pending-deprecation")) return;
  const message =
    "module.parent is deprecated due to accuracy issues. Please use require.main to find program entry point instead.";
  warnDeprecated(message, "DEP0144");
}

/** For tools. The loader itself reads manifests in Rust, and does not notice if this or `_stat` is replaced. */
function readPackage(folder: string): object {
  const pjsonPath = resolve(folder, "package.json");
  const text = readText(pjsonPath);
  if (typeof text !== "string") return { exists: false, pjsonPath, type: "none" };
  const { name, main, exports, imports, type = "none" } = Object(parseJson(text, pjsonPath));
  return { exists: true, pjsonPath, name, main, exports, imports, type };
}

/** Runs before the snapshot, once the loader's files, which import each other, have all been evaluated. */
export function completeModuleClass(): void {
  Object.assign(Module, {
    _cache: Object.create(null),
    _pathCache: Object.create(null),
    _extensions: Object.assign(Object.create(null), extensionHandlers),
    _findPath: findPath,
    _nodeModulePaths: nodeModulePaths,
    _resolveLookupPaths: lookupPaths,
    _load: load,
    _resolveFilename: resolveFilename,
    _preloadModules: preloadModules,
    runMain: runMainFile,
  });
  for (const [name, value] of Object.entries({ wrap, wrapper: [...WRAPPER], _stat: stat, _readPackage: readPackage })) {
    Object.defineProperty(Module, name, { value, writable: true, configurable: true });
  }
  Object.assign(Module.prototype, {
    load: loadFile,
    require(this: Module, id: unknown): unknown {
      assertString(id, "id");
      if (id === "") throw new ERR_INVALID_ARG_VALUE("id", id, "must be a non-empty string");
      if (!requireTrace.hasSubscribers) return Module._load(id, this, false);
      return requireTrace.traceSync(() => Module._load(id, this, false), { parentFilename: this.filename, id });
    },
    _compile: compile,
  });
  Object.defineProperties(Module.prototype, {
    isPreloading: { get: () => isPreloading },
    parent: {
      get(this: Module) {
        warnAboutParent();
        return parents.get(this);
      },
      set(this: Module, parent: Parent) {
        warnAboutParent();
        parents.set(this, parent);
      },
    },
  });
}

/** A module that is no file, and requires as if it were one in the working directory. */
export function createModuleIn(name: string): Module {
  const module = new Module(name);
  let folder: string;
  try {
    folder = process.cwd();
  } catch {
    folder = dirname(process.execPath);
  }
  module.filename = `${folder === "/" ? "" : folder}/${name}`;
  module.paths = Module._nodeModulePaths(folder);
  return module;
}

export function preloadModules(requests: unknown): void {
  if (!Array.isArray(requests)) return;
  const parent = createModuleIn("internal/preload");
  parent.filename = null;
  isPreloading = true;
  try {
    for (const request of requests) parent.require(request);
  } finally {
    isPreloading = false;
  }
}
