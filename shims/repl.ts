import { Recoverable, warnPending } from "internal/repl/errors";
import { REPL_MODE_SLOPPY, REPL_MODE_STRICT } from "internal/repl/evaluator";
import { offeredModules, replaceOfferedModules } from "internal/repl/paths";
import { type Arguments, REPLServer, writer } from "internal/repl/server";

function start(...args: Arguments): REPLServer {
  return new REPLServer(...args);
}

function modules(name: string, code: string): PropertyDescriptor {
  function get(): string[] {
    warnPending(`repl.${name} is deprecated. Check module.builtinModules instead`, code);
    return offeredModules();
  }
  return { get, set: replaceOfferedModules, configurable: true };
}

export default Object.defineProperties(
  { start, writer, REPLServer, REPL_MODE_SLOPPY, REPL_MODE_STRICT, Recoverable },
  { builtinModules: modules("builtinModules", "DEP0191"), _builtinLibs: modules("_builtinLibs", "DEP0142") },
);
