import { Recoverable } from "internal/repl/errors";
import { REPL_MODE_SLOPPY, REPL_MODE_STRICT } from "internal/repl/evaluator";
import { offeredModules, replaceOfferedModules } from "internal/repl/paths";
import { type Arguments, REPLServer, writer } from "internal/repl/server";

function start(...args: Arguments): REPLServer {
  return new REPLServer(...args);
}

const modules = { get: offeredModules, set: replaceOfferedModules, configurable: true };

export default Object.defineProperties(
  { start, writer, REPLServer, REPL_MODE_SLOPPY, REPL_MODE_STRICT, Recoverable },
  { builtinModules: modules, _builtinLibs: modules },
);
