// `mock.module`: loader hooks that answer with generated source.

import { ERR_INVALID_ARG_TYPE, ERR_INVALID_STATE } from "internal/errors";
import { isBuiltin } from "internal/modules/builtin";
import { Module } from "internal/modules/commonjs/module";
import { workingFolderUrl } from "internal/modules/esm/import";
import { resolveNow } from "internal/modules/esm/graph";
import { registerHooks } from "internal/modules/hooks/register_sync";
import type { Loaded, Resolved } from "internal/modules/hooks/registry";
import { pathToFileURL } from "internal/url/file";
import { isURL } from "internal/url/url";
import { assertBoolean, assertObject } from "internal/validate";
import { warnExperimental } from "internal/warnings";

/** Where the generated source finds the values. */
const REGISTRY = "nodecell.test.module_mocks";
const registry = new Map<string, Record<string, unknown>>();
const mockedUrls = new Set<string>();
let lastVersion = 0;

function sourceOf(url: string, names: string[]): string {
  const values = `process.getBuiltinModule("module")[Symbol.for("${REGISTRY}")].get(${JSON.stringify(url)})`;
  const lines = names.map(
    (name, index) =>
      `const $${index} = ${values}[${JSON.stringify(name)}]; export { $${index} as ${JSON.stringify(name)} };`,
  );
  return lines.join("\n");
}

export function mockModule(specifier: unknown, options: unknown = {}, caller: string | undefined): { restore(): void } {
  warnExperimental("Module mocking");
  if (typeof specifier !== "string" && !isURL(specifier))
    throw new ERR_INVALID_ARG_TYPE("specifier", ["string", "URL"], specifier);
  assertObject(options, "options");
  const { cache = false, namedExports = {}, exports: given = {} } = options;
  assertBoolean(cache, "options.cache");
  assertObject(namedExports, "options.namedExports");
  assertObject(given, "options.exports");
  const values: Record<string, unknown> = {
    ...namedExports,
    ...("defaultExport" in options && { default: options.defaultExport }),
    ...given,
  };
  const { url } = resolveNow(`${specifier}`, caller ? pathToFileURL(caller).href : workingFolderUrl());
  if (mockedUrls.has(url)) throw new ERR_INVALID_STATE(`Cannot mock '${specifier}'. The module is already mocked.`);

  const { default: main = {}, ...named } = values;
  const freshUrl = (): string => `mock:${url}?${++lastVersion}`;
  const fixedUrl = freshUrl();
  Reflect.set(Module, Symbol.for(REGISTRY), registry.set(url, { default: main, ...values }));
  mockedUrls.add(url);

  const hooks = registerHooks({
    resolve(request: string, context: { conditions: string[] }, next: (...args: unknown[]) => Resolved): Resolved {
      const resolved = next(request, context);
      const isMocked = resolved.url === url && !context.conditions.includes("require");
      return isMocked ? { url: cache ? fixedUrl : freshUrl(), format: "module" } : resolved;
    },
    load(asked: string, context: object, next: (...args: unknown[]) => Loaded): Loaded & { shortCircuit?: boolean } {
      if (!asked.startsWith(`mock:${url}?`)) return next(asked, context);
      return { format: "module", source: sourceOf(url, Object.keys(registry.get(url)!)), shortCircuit: true };
    },
  });
  const load = Module._load;
  Module._load = (request, parent, isMain) => {
    if (!mockedUrls.has(url)) return load(request, parent, isMain);
    const found = isBuiltin(request)
      ? `node:${request.replace(/^node:/, "")}`
      : pathToFileURL(Module._resolveFilename(request, parent)).href;
    if (found !== url) return load(request, parent, isMain);
    return Object.keys(named).length > 0 ? Object.assign(main as object, named) : main;
  };
  const patched = Module._load;

  return {
    restore(): void {
      hooks.deregister();
      mockedUrls.delete(url);
      if (Module._load === patched) Module._load = load;
    },
  };
}
