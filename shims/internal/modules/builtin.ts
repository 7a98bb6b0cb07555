// Built-in modules, by the names that programs give them.

import { builtins } from "internal/builtins";
import { ERR_UNKNOWN_BUILTIN_MODULE } from "internal/modules/errors";
import { assertString } from "internal/validate";

/** These came after packages had taken their names. */
const NEED_PREFIX = new Set(["sea", "sqlite", "test", "test/reporters"]);

/** What a built-in does when a program first loads it, such as warn that it is deprecated. By name without `node:`. */
export const onFirstLoad = new Map<string, () => void>();

export function isBuiltin(name: unknown): boolean {
  if (typeof name !== "string") return false;
  return name.startsWith("node:") ? builtins.has(name.slice(5)) : builtins.has(name) && !NEED_PREFIX.has(name);
}

export function requireBuiltin(given: string): unknown {
  const name = given.startsWith("node:") ? given.slice(5) : given;
  if (!builtins.has(name)) throw new ERR_UNKNOWN_BUILTIN_MODULE(given);
  const announce = onFirstLoad.get(name);
  if (announce !== undefined && onFirstLoad.delete(name)) announce();
  return builtins.get(name);
}

export function getBuiltinModule(id: unknown): unknown {
  assertString(id, "id");
  return isBuiltin(id) ? requireBuiltin(id) : undefined;
}

export function listBuiltins(): string[] {
  const names = [...builtins.keys()].sort();
  const prefixed = names.filter((name) => NEED_PREFIX.has(name)).map((name) => `node:${name}`);
  return [...names.filter((name) => !NEED_PREFIX.has(name)), ...prefixed];
}
