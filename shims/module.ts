import { findPackage, stat } from "binding:modules";
import { loadEnvFile } from "internal/cli/dotenv";
import { prepareBuiltinGlobals } from "internal/cli/evaluate";
import { defineField } from "internal/define";
import { ERR_INVALID_ARG_TYPE } from "internal/errors";
import { getBuiltinModule, isBuiltin, listBuiltins } from "internal/modules/builtin";
import { dlopen } from "internal/modules/commonjs/file";
import { completeModuleClass, Module } from "internal/modules/commonjs/module";
import { createRequire } from "internal/modules/commonjs/require";
import { findGlobalFolders, getGlobalFolders, isRelative } from "internal/modules/commonjs/search";
import { resolveUrl } from "internal/modules/esm/defaults";
import { syncBuiltinESMExports } from "internal/modules/esm/record";
import { register } from "internal/modules/hooks/register";
import { registerHooks } from "internal/modules/hooks/register_sync";
import { rulesFor, scopeOf } from "internal/modules/rules";
import { nameOf, noteOwnReader } from "internal/modules/source";
import { findSourceMap, setSourceMapsEnabled, setSourceMapsSupport, support } from "internal/modules/source_maps/cache";
import { SourceMap } from "internal/modules/source_maps/source_map";
import { stripTypeScriptTypes } from "internal/modules/typescript";
import { getListOption } from "internal/options";
import { process } from "internal/process/object";
import { whenShimsLoaded } from "internal/startup";
import { pathToFileURL } from "internal/url/file";
import { isURL, URL } from "internal/url/url";

function findPackageJSON(specifier: unknown, base: unknown = "data:"): string | undefined {
  if (typeof specifier === "symbol" || specifier === undefined)
    throw new ERR_INVALID_ARG_TYPE("specifier", "string", specifier);
  if (typeof base !== "string" && !isURL(base)) throw new ERR_INVALID_ARG_TYPE("base", "string", base);
  const request = `${specifier}`;
  const parent = `${base}`.startsWith("/") ? pathToFileURL(`${base}`).href : `${base}`;
  if (/^[^./#]/.test(request) && !URL.canParse(request) && parent.startsWith("file:")) {
    const manifest = `${findPackage(rulesFor("import"), request, nameOf(parent))}/package.json`;
    return stat(manifest) === 0 ? manifest : undefined;
  }
  const isPath = request.startsWith("/") || isRelative(request);
  const named = isPath && URL.parse(request, request.startsWith("/") ? "file:" : parent);
  const path = nameOf(named ? named.href : URL.canParse(request) ? request : resolveUrl(request, parent));
  return scopeOf(stat(path) === 1 ? path.replace(/\/?$/, "/") : path)?.[0];
}

const compileCacheStatus = Object.freeze({ __proto__: null, FAILED: 0, ENABLED: 1, ALREADY_ENABLED: 2, DISABLED: 3 });

completeModuleClass();
Object.assign(Module, {
  Module,
  builtinModules: [],
  constants: Object.freeze({ __proto__: null, compileCacheStatus }),
  createRequire,
  enableCompileCache: () => ({ status: compileCacheStatus.DISABLED, message: "nodecell keeps no compile cache" }),
  findPackageJSON,
  flushCompileCache(): void {},
  getCompileCacheDir: (): undefined => undefined,
  findSourceMap,
  getSourceMapsSupport: (): object => support,
  isBuiltin,
  register,
  registerHooks,
  setSourceMapsSupport,
  SourceMap,
  stripTypeScriptTypes,
  syncBuiltinESMExports,
  _initPaths: (): void => void findGlobalFolders(),
});
// It depends on the environment, so it cannot be in the snapshot as the plain value that it is in Node.
Object.defineProperty(Module, "globalPaths", {
  get: getGlobalFolders,
  set(this: object, value: unknown) {
    defineField(this, "globalPaths", value);
  },
  enumerable: true,
  configurable: true,
});

Object.assign(process, { dlopen, getBuiltinModule, loadEnvFile, setSourceMapsEnabled });
Object.defineProperty(process, "_preload_modules", {
  get: () => [...getListOption("--require")],
  enumerable: true,
  configurable: true,
});
Object.defineProperty(process, "sourceMapsEnabled", {
  get: () => support.enabled,
  enumerable: true,
  configurable: true,
});

whenShimsLoaded(() => {
  Object.assign(Module, { builtinModules: Object.freeze(listBuiltins()) });
  noteOwnReader();
  prepareBuiltinGlobals();
});

export default Module;
