import { heapUsed } from "binding:engine";
import { mainRealm } from "binding:realm";
import { beforeProgram } from "internal/cli/programs";
import { getOption } from "internal/options";
import { assertObject, assertOneOf } from "internal/validate";
import { createContext, createContextFor, DONT_CONTEXTIFY, isContext } from "internal/vm/context";
import { Module, SourceTextModule, SyntheticModule } from "internal/vm/module";
import { USE_MAIN_CONTEXT_DEFAULT_LOADER, VmOrigin } from "internal/vm/origin";
import { compileFunction, sandboxContext, Script } from "internal/vm/script";
import { warnExperimental } from "internal/warnings";

const spelledOut = (options: unknown): object =>
  typeof options === "string" ? { filename: options } : { ...(options as object) };

function runInContext(code: unknown, contextifiedObject: unknown, given?: unknown): unknown {
  sandboxContext(contextifiedObject);
  const options = spelledOut(given);
  return new Script(code, options).runInContext(contextifiedObject, options);
}

function runInNewContext(code: unknown, contextObject?: unknown, options?: unknown): unknown {
  return runInContext(code, createContextFor(contextObject, spelledOut(options)), options);
}

function runInThisContext(code: unknown, given?: unknown): unknown {
  const options = typeof given === "string" ? { filename: given } : given;
  return new Script(code, options).runInThisContext(options);
}

/** All contexts share one heap, so only the total is known. */
function measureMemory(options: unknown = {}): Promise<object> {
  warnExperimental("vm.measureMemory");
  assertObject(options, "options");
  assertOneOf(options.mode ?? "summary", "options.mode", ["summary", "detailed"]);
  assertOneOf(options.execution ?? "default", "options.execution", ["default", "eager"]);
  const used = heapUsed();
  const total = { jsMemoryEstimate: used, jsMemoryRange: [used, used] };
  return Promise.resolve(options.mode === "detailed" ? { total, current: total, other: [] } : { total });
}

const vm = {
  Script,
  createContext,
  createScript: (code: unknown, options?: unknown): Script => new Script(code, options),
  runInContext,
  runInNewContext,
  runInThisContext,
  isContext,
  compileFunction,
  measureMemory,
  constants: Object.freeze({ __proto__: null, USE_MAIN_CONTEXT_DEFAULT_LOADER, DONT_CONTEXTIFY }),
};

mainRealm.setOrigin(new VmOrigin(undefined, ""));

// Programs such as Jest choose their mode by whether these exist.
beforeProgram.push(
  () => getOption("--experimental-vm-modules") && Object.assign(vm, { Module, SourceTextModule, SyntheticModule }),
);

export default vm;
