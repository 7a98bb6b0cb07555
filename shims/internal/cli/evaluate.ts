// Code that is in no file: `--eval`, `--print`, stdin, and a worker's `eval`.

import { toFileUrl } from "binding:modules";
import { type Bytecode, mainRealm } from "binding:realm";
import { builtins } from "internal/builtins";
import { defineError } from "internal/errors";
import { isBuiltin, requireBuiltin } from "internal/modules/builtin";
import { createModuleIn } from "internal/modules/commonjs/module";
import { makeRequire } from "internal/modules/commonjs/require";
import { compileModule, compileScript } from "internal/modules/compile";
import { needsModuleSyntax } from "internal/modules/detect";
import { importSource } from "internal/modules/esm/import";
import { FileOrigin } from "internal/modules/esm/origin";
import { runEntry, usesModuleLoader } from "internal/modules/entry";
import { compileTypeScript } from "internal/modules/typescript";
import { getOption } from "internal/options";
import { process } from "internal/process/object";

const ERR_EVAL_ESM_CANNOT_PRINT = defineError(
  "ERR_EVAL_ESM_CANNOT_PRINT",
  Error,
  "--print cannot be used with ESM input",
);

const builtinGlobals: PropertyDescriptorMap = {};

/** Runs before the snapshot, once the built-ins and globals are all there. */
export function prepareBuiltinGlobals(): void {
  for (const name of builtins.keys()) {
    if (!isBuiltin(name) || /^_|\//.test(name) || (name in globalThis && name !== "crypto")) continue;
    builtinGlobals[name] = {
      get: () => requireBuiltin(name),
      set: (value: unknown) => Object.defineProperty(globalThis, name, { value, writable: true, enumerable: true }),
      configurable: true,
    };
  }
}

/** Makes `fs`, `path` and the rest globals, as they are for `--eval` and in the REPL. */
export function exposeBuiltins(): void {
  Object.defineProperties(globalThis, builtinGlobals);
}

function printAtEnd(value: unknown): void {
  const print = (): void => {
    process.off("exit", print).off("beforeExit", print);
    (builtins.get("console") as { log(value: unknown): void }).log(value);
  };
  process.on("exit", print).on("beforeExit", print);
}

function runAsModule(source: string, prints: boolean): void {
  if (prints) throw new ERR_EVAL_ESM_CANNOT_PRINT();
  runEntry(() => importSource(source, `${toFileUrl(process.cwd()).replace(/\/$/, "")}/[eval1]`));
}

/** `undefined` if it is an ES module. */
function compileUnlessModule(source: string, name: string, origin: FileOrigin): Bytecode | undefined {
  try {
    return compileScript(mainRealm, source, { filename: name, origin });
  } catch (error) {
    if (getOption("--input-type") || !needsModuleSyntax(error, source, name)) throw error;
    // An error here may yet mean TypeScript.
    compileModule(mainRealm, source, { filename: name, origin });
    return undefined;
  }
}

/** Code that is not JavaScript may be TypeScript. If it is neither, the first error stands. */
function stripAfter(error: unknown, source: string, name: string): string {
  if (!(error instanceof SyntaxError) || getOption("--input-type") || !getOption("--strip-types")) throw error;
  try {
    return compileTypeScript(source, name);
  } catch (problem) {
    const { message } = problem as Error;
    error.stack = error.stack?.replace("\n\nSyntaxError", () => `\n${message}\n\nSyntaxError`);
    throw error;
  }
}

export function evaluate(given: string, name: string, prints: boolean): void {
  const type = getOption("--input-type") as string;
  let source = type.endsWith("typescript") ? compileTypeScript(given, name) : given;
  if (type.startsWith("module")) return runAsModule(source, prints);

  const module = createModuleIn(name);
  const origin = new FileOrigin(module.filename!);
  let script: Bytecode | undefined;
  try {
    script = compileUnlessModule(source, name, origin);
  } catch (error) {
    source = stripAfter(error, source, name);
    script = compileUnlessModule(source, name, origin);
  }
  if (script === undefined) return runAsModule(source, prints);

  const run = (): void => {
    Object.assign(globalThis, {
      module,
      exports: module.exports,
      __dirname: ".",
      __filename: name,
      require: makeRequire(module),
    });
    const value = mainRealm.runScript(script);
    if (prints) printAtEnd(value);
  };
  if (usesModuleLoader()) runEntry(run);
  else run();
}
