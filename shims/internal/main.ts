// Decides from the command line what this process is, and starts it.

import { readInput } from "binding:modules";
import { kind } from "binding:pipes";
import { checkFile, checkSource } from "internal/cli/check";
import { evaluate, exposeBuiltins } from "internal/cli/evaluate";
import { HELP } from "internal/cli/help";
import { beforeProgram, programs } from "internal/cli/programs";
import { runPackageScript } from "internal/cli/run_script";
import { applyCommandLine } from "internal/cli/setup";
import { systemError } from "internal/errors";
import { Module } from "internal/modules/commonjs/module";
import { preload, runEntry, usesModuleLoader } from "internal/modules/entry";
import { getOption, hasOption, UsageError } from "internal/options";
import { resolve } from "internal/path/posix";
import { reallyExit } from "internal/process/exit";
import { process } from "internal/process/object";
import { writeStandard } from "internal/process/stdio";
import { runThread } from "internal/worker/start";
import { THREAD_FLAG } from "internal/worker/thread";

const BAD_USAGE = 9;

function printAndExit(text: string): never {
  writeStandard(1, text);
  return reallyExit(0);
}

function programNamed(name: keyof typeof programs): () => void {
  const program = programs[name];
  if (program === undefined) throw new UsageError(`this build has no ${name} mode`);
  return program;
}

function startRepl(): void {
  const start = programNamed("repl");
  const begin = (): void => {
    start();
    if (!hasOption("--eval")) return;
    const module: unknown = Reflect.get(globalThis, "module");
    evaluate(getOption("--eval") as string, "[eval]", getOption("--print") as boolean);
    Object.assign(globalThis, { module });
  };
  if (usesModuleLoader()) runEntry(begin);
  else begin();
}

function runInput(): void {
  const source = readInput();
  if (typeof source === "number") throw systemError(source, { syscall: "read" });
  if (getOption("--check")) return checkSource(source, "[stdin]", (getOption("--input-type") as string) || undefined);
  exposeBuiltins();
  process._eval = source;
  evaluate(source, "[stdin]", getOption("--print") as boolean);
}

function runProgram(): void {
  if (getOption("--version")) printAndExit(`${process.version}\n`);
  if (getOption("--help") || getOption("--v8-options")) printAndExit(HELP);
  if (hasOption("--run")) reallyExit(runPackageScript(getOption("--run") as string, process.argv.slice(1)));
  for (let i = 0; i < beforeProgram.length; i++) beforeProgram[i]();
  if (getOption("--test")) return programNamed("test")();
  if (getOption("--watch") || hasOption("--watch-path")) return programNamed("watch")();

  const code = hasOption("--eval") ? (getOption("--eval") as string) : undefined;
  const hasFile = code === undefined && process.argv.length > 1 && process.argv[1] !== "-";
  if (hasFile && !getOption("--entry-url")) process.argv[1] = resolve(process.argv[1]);
  preload();
  if (hasFile) return getOption("--check") ? checkFile(process.argv[1]) : Module.runMain(process.argv[1]);
  if (getOption("--interactive")) return startRepl();
  if (code === undefined) return kind(0) === "terminal" && !getOption("--check") ? startRepl() : runInput();
  exposeBuiltins();
  process._eval = code;
  evaluate(code, "[eval]", getOption("--print") as boolean);
}

export function runMain(): void {
  if (process.argv[1] === THREAD_FLAG) return runThread();
  try {
    applyCommandLine(process.argv.slice(1));
    runProgram();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    writeStandard(2, `${process.argv0}: ${error.message}\n`);
    reallyExit(BAD_USAGE);
  }
}
