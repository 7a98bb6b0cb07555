// The global object that input is evaluated in.

import { builtins } from "internal/builtins";
import { Console } from "internal/console/console";
import { defineHidden } from "internal/define";
import { listBuiltins, requireBuiltin } from "internal/modules/builtin";
import { createModuleIn } from "internal/modules/commonjs/module";
import { makeRequire } from "internal/modules/commonjs/require";
import { engineContextOf } from "internal/repl/evaluator";
import type { REPLServer } from "internal/repl/server";
import { createContext } from "internal/vm/context";

function createSandbox(repl: REPLServer): object {
  const sandbox = createContext();
  const language = engineContextOf(sandbox).realm.getGlobal();
  for (const name of Object.getOwnPropertyNames(globalThis)) {
    if (name in language && name !== "console") continue;
    const descriptor = Object.getOwnPropertyDescriptor(globalThis, name)!;
    // Accessors such as `crypto` insist on the real global as their receiver.
    if (descriptor.get) descriptor.get = descriptor.get.bind(globalThis);
    Object.defineProperty(sandbox, name, descriptor);
  }
  defineHidden(sandbox, { console: Reflect.construct(Console, [repl.output]) });
  return Object.assign(sandbox, { global: sandbox });
}

export function createReplContext(repl: REPLServer): object {
  const context = repl.useGlobal ? globalThis : createSandbox(repl);
  const module = Object.assign(createModuleIn("<repl>"), { filename: null });
  for (const name of listBuiltins()) {
    if (/^_|\//.test(name) || !builtins.has(name) || Object.hasOwn(context, name)) continue;
    Object.defineProperty(context, name, {
      get: () => requireBuiltin(name),
      set(value: unknown) {
        Object.defineProperty(context, name, { value, writable: true, enumerable: true });
      },
      configurable: true,
    });
  }
  defineHidden(context, { module, require: makeRequire(module) });
  return context;
}

/** `_` and `_error` hold the latest result and error, until the user assigns to them. */
export function defineUnderscores(repl: REPLServer): void {
  for (const [name, field, flag] of [
    ["_", "last", "underscoreAssigned"],
    ["_error", "lastError", "underscoreErrAssigned"],
  ] as const) {
    repl[flag] = false;
    Object.defineProperty(repl.context, name, {
      configurable: true,
      get: () => repl[field],
      set(value: unknown) {
        repl[field] = value;
        if (!repl[flag]) repl.output.write(`Expression assignment to ${name} now disabled.\n`);
        repl[flag] = true;
      },
    });
  }
}
