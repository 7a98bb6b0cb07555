// CommonJS modules as `import` sees them.

import { findExports, readText } from "binding:modules";
import { mainRealm } from "binding:realm";
import { prefetched } from "internal/modules/commonjs/file";
import { loadFresh } from "internal/modules/commonjs/load";
import { Module } from "internal/modules/commonjs/module";
import { createModuleAt } from "internal/modules/commonjs/require";
import { extensionOf } from "internal/modules/detect";
import { FileOrigin } from "internal/modules/esm/origin";
import { type ModuleRecord, syntheticRecord } from "internal/modules/esm/record";
import { nameOf, readSource } from "internal/modules/source";
import { compileTypeScript } from "internal/modules/typescript";

/** The value of a word or a string literal. */
function valueOf(token: string): string | undefined {
  const isQuoted = token[0] === '"' || token[0] === "'";
  if (!token.includes("\\")) return isQuoted ? token.slice(1, -1) : token;
  try {
    return mainRealm.runScript(
      mainRealm.compileScript(isQuoted ? token : `"${token}"`, "", 1, new FileOrigin("")),
    ) as string;
  } catch {
    return undefined;
  }
}

function findForwarded(specifier: string | undefined, from: string): string | undefined {
  try {
    const path = Module._resolveFilename(specifier!, createModuleAt(from));
    const extension = extensionOf(path);
    return path[0] === "/" && (extension === ".js" || !Module._extensions[extension]) ? path : undefined;
  } catch {
    return undefined;
  }
}

/** The names that can be seen in a source, and in those of the modules that it forwards. */
export function exportedNames(filename: string, source: string): Set<string> {
  const names = new Set<string>();
  const files = new Set([filename]);
  for (const file of files) {
    const [own, forwarded] = findExports(file === filename ? source : String(readText(file)));
    for (let i = 0; i < own.length; i++) {
      const name = valueOf(own[i]);
      if (name?.isWellFormed()) names.add(name);
    }
    for (const token of forwarded) files.add(findForwarded(valueOf(token), file) ?? filename);
  }
  names.delete("default");
  names.delete("module.exports");
  return names;
}

export function wrapCommonJs(
  url: string,
  given: string | undefined,
  format: string,
  isMain: boolean,
  isHooked: boolean,
): ModuleRecord {
  const filename = nameOf(url);
  const text = given ?? readSource(filename);
  const source = format === "commonjs" ? text : compileTypeScript(text, filename);
  const names = [...exportedNames(filename, source)];

  const run = (): unknown => {
    if (Module._cache[filename] !== undefined) return Module._cache[filename].exports;
    if (isHooked && given !== undefined) {
      return loadFresh(filename, undefined, isMain, (module) => {
        Object.assign(module, { filename, paths: Module._nodeModulePaths(module.path) })._compile(
          source,
          filename,
          "commonjs",
        );
        module.loaded = true;
      }).exports;
    }
    // Through `_load`, which tools replace, with no second read.
    if (!isHooked) prefetched.set(filename, { source: text, format });
    try {
      return Module._load(filename, undefined, isMain);
    } finally {
      prefetched.delete(filename);
    }
  };

  const record = syntheticRecord(url, [...names, "default", "module.exports"], (set) => {
    const exports = run();
    for (const name of exports == null ? [] : names) {
      try {
        if (Object.hasOwn(exports!, name)) set(name, Reflect.get(exports!, name));
      } catch {
        // As in Node, a getter that throws leaves its export undefined.
      }
    }
    set("default", exports);
    set("module.exports", exports);
  });
  record.isCommonJs = true;
  return record;
}
