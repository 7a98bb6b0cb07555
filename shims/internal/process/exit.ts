// The ways in which a process ends.

import * as kernel from "binding:kernel";
import { process } from "internal/process/object";
import { dispatch, drainMicrotasks, invoke } from "internal/ticks";
import { assertInteger } from "internal/validate";

let exitCode: number | undefined;
const lastWords: (() => void)[] = [];
const drainedHooks: (() => void)[] = [];

export const getExitCode = (): number | undefined => exitCode;

export function setExitCode(given: unknown): void {
  const isNumeric = typeof given === "string" && given !== "" && !Number.isNaN(Number(given));
  const code = isNumeric ? Number(given) : (given ?? undefined);
  if (code !== undefined) assertInteger(code, "code");
  exitCode = code;
}

/** Runs `hook` after the program's last code, however the process ends by itself. */
export function atExit(hook: () => void): void {
  lastWords.push(hook);
}

/** Runs `hook` if the loop empties for good, before `exit` is emitted. */
export function onLoopDrained(hook: () => void): void {
  drainedHooks.push(hook);
}

function runLastWords(): void {
  while (lastWords.length > 0) lastWords.pop()!();
}

/** Emits `exit`, unless that has begun already. */
export function emitExit(): void {
  if (process._exiting) return;
  process._exiting = true;
  process.emit("exit", exitCode ?? 0);
}

export function reallyExit(code: number): never {
  runLastWords();
  kernel.exit(code & 0xff);
}

export function exit(code?: unknown): never {
  if (code !== undefined) setExitCode(code);
  emitExit();
  return process.reallyExit(exitCode ?? 0);
}

export function emitBeforeExit(): void {
  dispatch(undefined, process.emit, process, ["beforeExit", exitCode ?? 0]);
}

/** Ends a process that has nothing left to do, and returns its status. */
export function finish(): number {
  for (let i = 0; i < drainedHooks.length; i++) drainedHooks[i]();
  invoke(undefined, emitExit);
  drainMicrotasks();
  runLastWords();
  return (exitCode ?? 0) & 0xff;
}
