// The first modules of a process: what the flags preload, and the main one.

import { toFileUrl } from "binding:modules";
import { Module, preloadModules } from "internal/modules/commonjs/module";
import { declaredFormat, extensionOf } from "internal/modules/detect";
import { describeAwaits, importModule, workingFolderUrl } from "internal/modules/esm/import";
import { registerFlagged } from "internal/modules/hooks/register";
import { asyncHooks } from "internal/modules/hooks/registry";
import { scopeOf } from "internal/modules/rules";
import { getListOption, getOption, hasOption } from "internal/options";
import { resolve } from "internal/path/posix";
import { getExitCode, onLoopDrained, setExitCode } from "internal/process/exit";
import { process } from "internal/process/object";
import { writeStandard } from "internal/process/stdio";
import { handleUncaught } from "internal/process/uncaught";
import { URL } from "internal/url/url";
import { warnExperimental } from "internal/warnings";

export const UNSETTLED_AWAIT = 13;

let unsettledEntries = 0;
let flagImports: Promise<void> | undefined;

onLoopDrained(() => {
  if (unsettledEntries === 0 || getExitCode()) return;
  if (getOption("--warnings")) writeStandard(2, describeAwaits("Warning: Detected unsettled top-level await"));
  setExitCode(UNSETTLED_AWAIT);
});

/** Loads what `--require` names. */
export function preload(): void {
  if (hasOption("--require")) preloadModules(getListOption("--require"));
}

/** Whether even a CommonJS entry has to wait for ES modules. */
export const usesModuleLoader = (): boolean => hasOption("--import") || hasOption("--experimental-loader");

async function importFlagged(): Promise<void> {
  registerFlagged();
  for (const specifier of getListOption("--import")) await importModule(specifier, workingFolderUrl());
}

/** Calls `run` once what `--import` names has run. The process fails if its promise does, or never settles. */
export async function runEntry(run: () => unknown): Promise<void> {
  unsettledEntries++;
  try {
    await (flagImports ??= importFlagged());
    await run();
  } catch (error) {
    handleUncaught(error, "unhandledRejection");
  }
  unsettledEntries--;
}

export const importMain = (url: string): Promise<void> => runEntry(() => importModule(url, undefined));

function isModule(path: string): boolean {
  const extension = extensionOf(path);
  if (extension === ".mjs" || extension === ".wasm") return true;
  if (extension === ".cjs" || extension.endsWith("ts")) return declaredFormat(path)?.startsWith("module") ?? false;
  return scopeOf(path)?.[1] === "module";
}

/** `Module.runMain`. */
export function runMainFile(main: string = process.argv[1]): void {
  if (getOption("--entry-url")) {
    warnExperimental("--entry-url");
    return void importMain(new URL(main, workingFolderUrl()).href);
  }
  const found = Module._findPath(resolve(main), null, true);
  if (usesModuleLoader() || asyncHooks.client !== undefined || (found && isModule(found))) {
    void importMain(toFileUrl(found || resolve(main)));
  } else {
    Module._load(main, null, true);
  }
}
