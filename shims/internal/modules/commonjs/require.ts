// The `require` function of a module.

import { defineField } from "internal/define";
import { ERR_INVALID_ARG_VALUE } from "internal/errors";
import { resolveWithHooks } from "internal/modules/commonjs/load";
import { Module, type ResolveOptions } from "internal/modules/commonjs/module";
import { process } from "internal/process/object";
import { fileURLToPath } from "internal/url/file";
import { assertString } from "internal/validate";

export type Require = (path: string) => unknown;

export function makeRequire(module: Module): Require {
  function require(path: string): unknown {
    return module.require(path);
  }
  function resolve(request: unknown, options?: ResolveOptions): string {
    assertString(request, "request");
    return resolveWithHooks(request, module, false, options);
  }
  resolve.paths = function paths(request: unknown): string[] | null {
    assertString(request, "request");
    return Module._resolveLookupPaths(request, module);
  };
  require.resolve = resolve;
  defineField(require, "main", process.mainModule);
  require.extensions = Module._extensions;
  require.cache = Module._cache;
  return require;
}

/** A module that is in no cache, for a file that need not exist. */
export function createModuleAt(path: string): Module {
  const module = new Module(path.endsWith("/") ? `${path}noop.js` : path);
  module.filename = module.id;
  module.paths = Module._nodeModulePaths(module.path);
  return module;
}

export function createRequire(filename: unknown): Require {
  let path: string;
  try {
    path = typeof filename === "string" && filename[0] === "/" ? filename : fileURLToPath(filename as string);
  } catch {
    throw new ERR_INVALID_ARG_VALUE(
      "filename",
      filename,
      "must be a file URL object, file URL string, or absolute path string",
    );
  }
  return makeRequire(createModuleAt(path));
}
