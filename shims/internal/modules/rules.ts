// What the flags make of resolution.

import { findScope, type Rules } from "binding:modules";
import { isBuiltin } from "internal/modules/builtin";
import { resolverError } from "internal/modules/errors";
import { getListOption, getOption } from "internal/options";
import { emitWarning } from "internal/warnings";

type Verb = "require" | "import";

const warned = new Set<string>();
const usual: Partial<Record<Verb, Rules>> = {};

function warn(code: string, message: string): void {
  if (warned.has(message)) return;
  warned.add(message);
  emitWarning(message, "DeprecationWarning", code);
}

function makeRules(verb: Verb): Rules {
  const conditions = verb === "require" ? ["require", "node"] : ["node", "import"];
  if (getOption("--require-module")) conditions.push("module-sync");
  if (getOption("--addons")) conditions.push("node-addons");
  conditions.push(...getListOption("--conditions"));
  const keepsSymlinks = getOption("--preserve-symlinks") as boolean;
  return { conditions: Object.freeze(conditions), keepsSymlinks, isBuiltin, warn, makeError: resolverError };
}

/** `conditions` are a hook's, in place of the usual ones. */
export function rulesFor(verb: Verb, isMain?: boolean, conditions?: Iterable<string>): Rules {
  let rules = (usual[verb] ??= makeRules(verb));
  if (isMain) rules = { ...rules, keepsSymlinks: getOption("--preserve-symlinks-main") as boolean };
  return conditions === undefined || conditions === rules.conditions
    ? rules
    : { ...rules, conditions: [...conditions] };
}

export const scopeOf = (path: string): ReturnType<typeof findScope> => findScope(rulesFor("require"), path);
