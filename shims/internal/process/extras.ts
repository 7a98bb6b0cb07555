// Members of `process` that few programs use, and that rest on other modules.

import * as kernel from "binding:kernel";
import { builtins } from "internal/builtins";
import { syncSpawner } from "internal/child_process/sync";
import { commandLineOnly, flags } from "internal/cli/flags";
import { errnoName, systemErrors } from "internal/errno";
import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE, systemError } from "internal/errors";
import { constants as fs } from "internal/fs/constants";
import { constants as os } from "internal/os/constants";
import { process } from "internal/process/object";
import { assertArray, assertFunction, assertObject, assertString } from "internal/validate";
import util from "util";

const isPlainText = (value: unknown): value is string => typeof value === "string" && !value.includes("\0");

process.execve = function execve(file: unknown, args: unknown = [], env: unknown = process.env): never {
  assertString(file, "execPath");
  assertArray(args, "args");
  const badAt = args.findIndex((arg) => !isPlainText(arg));
  if (badAt >= 0) throw new ERR_INVALID_ARG_VALUE(`args[${badAt}]`, args[badAt], "must be a string without null bytes");
  assertObject(env, "env");
  const variables = Object.entries(env) as [string, string][];
  if (!variables.flat().every(isPlainText)) {
    throw new ERR_INVALID_ARG_VALUE("env", env, "must be an object with string keys and values without null bytes");
  }
  const status = kernel.exec({
    file,
    args: args as string[],
    env: variables,
    cwd: undefined,
    descriptors: [0, 1, 2],
    detached: false,
  });
  throw systemError(status, { syscall: "execve", path: file });
};

/** What old packages still ask of Node's internals. */
const LEGACY_BINDINGS: Record<string, () => object> = {
  constants: () => ({
    os,
    fs,
    crypto: Object(builtins.get("crypto")).constants,
    zlib: Object(builtins.get("zlib")).constants,
  }),
  natives: () => Object.fromEntries(Array.from(builtins.keys(), (name) => [name, ""])),
  spawn_sync: () => syncSpawner,
  util: () => ({ ...util.types }),
  uv: () => ({ errname: errnoName, getErrorMap: () => systemErrors }),
};

process.binding = function binding(name: string): object {
  if (!Object.hasOwn(LEGACY_BINDINGS, name)) throw new Error(`No such module: ${name}`);
  return LEGACY_BINDINGS[name]();
};

/** A set that cannot be changed, and that takes a flag in any of its spellings. */
class AllowedFlags extends Set<string> {
  constructor() {
    super();
    for (const name of flags.keys()) if (!commandLineOnly.has(name)) super.add(name);
  }

  override has(flag: unknown): boolean {
    const name = typeof flag === "string" ? flag.replaceAll("_", "-") : "";
    return name === "-r" || name === "r" || super.has(name.startsWith("-") ? name.split("=")[0] : `--${name}`);
  }

  override add(): this {
    return this;
  }

  override delete(): boolean {
    return false;
  }

  override clear(): void {}
}

process.allowedNodeEnvironmentFlags = Object.freeze(new AllowedFlags());

let finalizers: { target: WeakRef<object>; event: string; listener: () => void }[] = [];

function finalizeAt(event: string): (target: unknown, callback: unknown) => void {
  return (given, callback) => {
    if (Object(given) !== given) throw new ERR_INVALID_ARG_TYPE("obj", "Object", given);
    assertFunction(callback, "fn");
    addFinalizer(new WeakRef(given as object), event, callback);
  };
}

/** Apart from `finalizeAt`, so that the listener's scope does not hold the target. */
function addFinalizer(target: WeakRef<object>, event: string, callback: Function): void {
  const listener = (): void => target.deref() && callback(target.deref(), event);
  finalizers.push({ target, event, listener });
  process.once(event, listener);
}

process.finalization = {
  register: finalizeAt("exit"),
  registerBeforeExit: finalizeAt("beforeExit"),
  unregister(given: unknown): void {
    for (const { target, event, listener } of finalizers) if (target.deref() === given) process.off(event, listener);
    finalizers = finalizers.filter(({ target }) => target.deref() && target.deref() !== given);
  },
};
