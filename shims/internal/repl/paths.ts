// Completes the string in `require("`, `import("` and `fs.readFile("`.

import fs from "fs";
import { listBuiltins } from "internal/modules/builtin";
import { createModuleIn } from "internal/modules/commonjs/module";
import { extname, resolve } from "internal/path/posix";

type Entry = { name: string; isDirectory(): boolean };

const EXTENSIONS = new Set([".js", ".json", ".node"]);

let modules: string[] | undefined;

/** Programs add to this, to have more names offered. */
export const offeredModules = (): string[] =>
  (modules ??= listBuiltins().filter((name) => !name.startsWith("_") && !name.startsWith("node:")));

export function replaceOfferedModules(names: string[]): void {
  modules = names;
}

function entriesOf(folder: string): Entry[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true }) as Entry[];
  } catch {
    return [];
  }
}

/** Groups of specifiers. An `import` names files exactly, and `require` may leave out their extension. */
export function specifiersFor(typed: string, isImport: boolean): string[][] {
  if (typed === "." || typed === "..") return [["./", "../"]];
  const folder = typed.slice(0, typed.lastIndexOf("/") + 1);
  const isPath = /^\.{0,2}\//.test(typed);
  const found: string[] = [];
  for (const root of isPath ? ["."] : createModuleIn("<repl>").paths!) {
    for (const entry of entriesOf(resolve(root, folder))) {
      const path = folder + entry.name;
      const extension = extname(path);
      if (entry.isDirectory()) found.push(`${path}/`, ...(isImport && isPath ? [] : [path]));
      else if (isImport && /^\.(?:[cm]?[jt]s|json)$/.test(extension)) found.push(path);
      else if (EXTENSIONS.has(extension)) found.push(path.slice(0, -extension.length));
    }
  }
  if (folder !== "") return [found];
  const prefixed = listBuiltins().filter((name) => !name.startsWith("_"));
  return [prefixed.map((name) => (name.startsWith("node:") ? name : `node:${name}`)), offeredModules(), found];
}

/** The names that may follow in the path `typed`, and the part of it that they complete. */
export function filesFor(typed: string): [names: string[], start: string] {
  const inside = entriesOf(typed);
  if (inside.length > 0) return [inside.map(({ name }) => name), ""];
  const cut = typed.lastIndexOf("/") + 1;
  return [entriesOf(typed.slice(0, cut) || ".").map(({ name }) => name), typed.slice(cut)];
}
