// Contexts: realms of their own, known by their sandbox objects.

import { mainRealm, type Realm } from "binding:realm";
import { defineHidden } from "internal/define";
import { ERR_INVALID_ARG_TYPE } from "internal/errors";
import { installIntl } from "internal/intl/namespace";
import { assertBoolean, assertObject, assertOneOf, assertString } from "internal/validate";
import { VmOrigin } from "internal/vm/origin";

export const DONT_CONTEXTIFY = Symbol("vm_context_no_contextify");

export interface Context {
  readonly realm: Realm;
  /** Whether its microtasks run as part of each evaluation. */
  readonly hasOwnJobs: boolean;
  /** For the default identifiers of its modules. */
  moduleCount: number;
}

export const mainContext: Context = { realm: mainRealm, hasOwnJobs: false, moduleCount: 0 };
const contexts = new WeakMap<object, Context>();

/** QuickJS has these in every realm, and V8 in none. */
const ENGINE_EXTRAS = ["atob", "btoa", "DOMException", "InternalError", "performance", "queueMicrotask"];
/** A context's own console writes only to an attached inspector, of which there is none. */
const CONSOLE_METHODS =
  `assert clear count countReset debug dir dirxml error group groupCollapsed groupEnd info log profile
  profileEnd table time timeEnd timeLog timeStamp trace warn`.split(/\s+/);

/** Each adds to a new global what the shims add to the language itself. `options` are those of `createContext`. */
export const realmInstallers: ((global: typeof globalThis, options: { allowsWasm: boolean }) => void)[] = [
  (global) => installIntl(global),
  (global) => {
    const console = new global.Object();
    for (const name of CONSOLE_METHODS) Reflect.set(console, name, () => {});
    defineHidden(global, { console });
  },
];

export function isContext(object: unknown): boolean {
  if (typeof object !== "object" || object === null) throw new ERR_INVALID_ARG_TYPE("object", "Object", object);
  return contexts.has(object);
}

export function contextOf(object: unknown, name: string, expected: string): Context {
  const context = contexts.get(object as object);
  if (context === undefined) throw new ERR_INVALID_ARG_TYPE(name, expected, object);
  return context;
}

/** `prefix` is what the options' names start with in messages. */
function readCodeGeneration(given: unknown, prefix: string): { strings: boolean; wasm: boolean } {
  if (given === undefined) return { strings: true, wasm: true };
  assertObject(given, prefix);
  const { strings = true, wasm = true } = given;
  assertBoolean(strings, `${prefix}.strings`);
  assertBoolean(wasm, `${prefix}.wasm`);
  return { strings, wasm };
}

export function createContext(sandbox: unknown = {}, options: unknown = {}): object {
  if (sandbox !== DONT_CONTEXTIFY && isContext(sandbox)) return sandbox as object;
  assertObject(options, "options");
  const { name = "", origin: urlOrigin = "", microtaskMode } = options;
  assertString(name, "options.name");
  assertString(urlOrigin, "options.origin");
  const allows = readCodeGeneration(options.codeGeneration, "options.codeGeneration");
  assertOneOf(microtaskMode, "options.microtaskMode", ["afterEvaluate", undefined]);
  const origin = new VmOrigin(options.importModuleDynamically, "");

  const realm = mainRealm.createRealm();
  const global = realm.getGlobal();
  for (const extra of ENGINE_EXTRAS) Reflect.deleteProperty(global, extra);
  for (const install of realmInstallers) install(global, { allowsWasm: allows.wasm });
  if (!allows.strings) realm.forbidEval();
  if (sandbox !== DONT_CONTEXTIFY) realm.attachSandbox(sandbox as object);
  const known = (origin.referrer = sandbox === DONT_CONTEXTIFY ? global : (sandbox as object));
  realm.setOrigin(origin);
  contexts.set(known, { realm, hasOwnJobs: microtaskMode !== undefined, moduleCount: 0 });
  return known;
}

/** The context that `runInNewContext` makes, whose options have names of their own. */
export function createContextFor(sandbox: unknown, options: unknown): object {
  const { contextName, contextOrigin, contextCodeGeneration, microtaskMode } = Object(options);
  if (contextName !== undefined) assertString(contextName, "options.contextName");
  if (contextOrigin !== undefined) assertString(contextOrigin, "options.contextOrigin");
  if (microtaskMode !== undefined) assertString(microtaskMode, "options.microtaskMode");
  const codeGeneration = readCodeGeneration(contextCodeGeneration, "options.contextCodeGeneration");
  return createContext(sandbox, { codeGeneration, microtaskMode });
}
