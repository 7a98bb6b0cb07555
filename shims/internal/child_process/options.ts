// The arguments that every way of starting a child shares, checked and put in one form.

import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE, ERR_OUT_OF_RANGE } from "internal/errors";
import { process } from "internal/process/object";
import { ERR_UNKNOWN_SIGNAL } from "internal/process/signals";
import { signalNumbers } from "internal/signal_names";
import { assertBoolean, assertObject, assertString } from "internal/validate";
import { emitWarning } from "internal/warnings";
import url from "url";

export type Options = Record<string, unknown>;

export interface SpawnOptions extends Options {
  file: string;
  /** Starts with the name that the child is called by. */
  args: string[];
  envPairs: string[];
  cwd: string | undefined;
}

export const DEFAULT_MAX_BUFFER = 1024 * 1024;

export function assertNoNul(value: unknown, name: string): void {
  if (typeof value === "string" && value.includes("\0")) {
    throw new ERR_INVALID_ARG_VALUE(name, value, "must be a string without null bytes");
  }
}

export function assertCommand(value: unknown, name: string): asserts value is string {
  assertString(value, name);
  assertNoNul(value, name);
}

export function parsePath(value: unknown, name: string): string {
  const path = value instanceof url.URL ? url.fileURLToPath(value) : value;
  if (typeof path !== "string" && !(path instanceof Uint8Array)) {
    throw new ERR_INVALID_ARG_TYPE(name, ["string", "Buffer", "URL"], value);
  }
  assertNoNul(String(path), name);
  return String(path);
}

export function parseSignal(signal: unknown): number {
  const number = typeof signal === "string" ? signalNumbers[signal.toUpperCase()] : signal;
  if (Object.values(signalNumbers).includes(number as number)) return number as number;
  throw new ERR_UNKNOWN_SIGNAL(signal);
}

export function parseKillSignal(signal: unknown): number {
  if (signal === undefined || signal === null) return signalNumbers.SIGTERM;
  if (typeof signal === "string" || typeof signal === "number") return parseSignal(signal);
  throw new ERR_INVALID_ARG_TYPE("options.killSignal", ["string", "number"], signal);
}

/** 0 for none. */
export function parseTimeout(timeout: unknown): number {
  if (timeout === undefined || timeout === null) return 0;
  if (!Number.isInteger(timeout) || (timeout as number) < 0)
    throw new ERR_OUT_OF_RANGE("timeout", "an unsigned integer", timeout);
  return timeout as number;
}

export function parseMaxBuffer(limit: unknown): number {
  if (limit === undefined || limit === null) return Infinity;
  if (typeof limit !== "number" || !(limit >= 0))
    throw new ERR_OUT_OF_RANGE("options.maxBuffer", "a positive number", limit);
  return limit;
}

const isGiven = (value: unknown): boolean => value !== undefined && value !== null;

function assertSettings(options: Options): void {
  for (const name of ["detached", "windowsHide", "windowsVerbatimArguments"]) {
    if (isGiven(options[name])) assertBoolean(options[name], `options.${name}`);
  }
  for (const name of ["uid", "gid"]) {
    const id = options[name];
    if (isGiven(id) && id !== ((id as number) | 0)) throw new ERR_INVALID_ARG_TYPE(`options.${name}`, "int32", id);
  }
  const { shell, argv0 } = options;
  if (isGiven(shell) && typeof shell !== "boolean" && typeof shell !== "string") {
    throw new ERR_INVALID_ARG_TYPE("options.shell", ["boolean", "string"], shell);
  }
  assertNoNul(shell, "options.shell");
  if (isGiven(argv0)) assertCommand(argv0, "options.argv0");
}

function toPairs(env: Options): string[] {
  const pairs: string[] = [];
  // Inherited keys count, so that `Object.create(process.env)` works.
  for (const name in env) {
    const value = env[name];
    if (value === undefined) continue;
    assertNoNul(name, `options.env['${name}']`);
    assertNoNul(value, `options.env['${name}']`);
    pairs.push(`${name}=${value}`);
  }
  return pairs;
}

let hasWarnedOfShellArguments = false;

function warnOfShellArguments(): void {
  if (hasWarnedOfShellArguments) return;
  hasWarnedOfShellArguments = true;
  emitWarning(
    "Passing args to a child process with shell option true can lead to security vulnerabilities, " +
      "as the arguments are not escaped, only concatenated.",
    "DeprecationWarning",
    "DEP0190",
  );
}

/** Takes `(file[, args][, options])`. */
export function parseSpawn(file: unknown, second: unknown, third: unknown): SpawnOptions {
  assertCommand(file, "file");
  if (file === "") throw new ERR_INVALID_ARG_VALUE("file", file, "cannot be empty");
  if (isGiven(second) && typeof second !== "object") throw new ERR_INVALID_ARG_TYPE("args", "object", second);
  const hasArgs = Array.isArray(second) || !isGiven(second);
  const [list, given = {}] = hasArgs ? [(second ?? []) as unknown[], third] : [[], second];
  for (const [index, arg] of list.entries()) assertNoNul(arg, `args[${index}]`);
  assertObject(given, "options");
  const options: Options = { __proto__: null, ...given };
  const cwd = isGiven(options.cwd) ? parsePath(options.cwd, "options.cwd") : undefined;
  assertSettings(options);

  let args = [file, ...Array.from(list, String)];
  if (options.shell) {
    if (list.length > 0) warnOfShellArguments();
    args = [typeof options.shell === "string" ? options.shell : "/bin/sh", "-c", args.join(" ")];
  }
  const program = args[0];
  if (typeof options.argv0 === "string") args[0] = options.argv0;
  return Object.assign(options, {
    file: program,
    args,
    cwd,
    envPairs: toPairs((options.env || process.env) as Options),
  });
}
