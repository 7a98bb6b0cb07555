// `vm.SourceTextModule` and `vm.SyntheticModule`.

import type { ModuleHandle } from "binding:realm";
import type { Buffer } from "internal/buffer";
import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE, ERR_INVALID_THIS } from "internal/errors";
import { compileModule } from "internal/modules/compile";
import { graphOf, instantiate, type Linkable, type Request, requestsOf, Status } from "internal/modules/linking";
import { inspect, type InspectOptions } from "internal/util/inspect";
import { assertArray, assertFunction, assertObject, assertString, type Callback } from "internal/validate";
import { type Context, contextOf, mainContext } from "internal/vm/context";
import * as errors from "internal/vm/errors";
import { VmModuleOrigin } from "internal/vm/origin";
import { cachedDataFor, isCachedDataFor, type Limits, readLimits, readOffsets, runUnder } from "internal/vm/run";
import { warnExperimental } from "internal/warnings";

interface State extends Linkable {
  readonly sandbox: unknown;
  readonly context: Context;
  dependencies: State[];
  /** Whether `dependencies` is complete. */
  isLinked: boolean;
  /** Set once `link` has begun to ask for its dependencies. */
  linking?: Promise<Module[]>;
  /** Why `link` failed, or why it was stopped. */
  failure?: { error: unknown };
}

const STATUS_NAMES = ["unlinked", "linking", "linked", "evaluating", "evaluated", "evaluated", "errored"] as const;

const states = new WeakMap<object, State>();

export const isModule = (value: unknown): value is Module => states.has(value as object);

function stateOf(module: unknown): State {
  if (!isModule(module)) throw new ERR_INVALID_THIS("Module");
  return states.get(module)!;
}

const engineStatus = ({ context, handle }: State): number => context.realm.getStatus(handle);

function readIdentity(options: Record<string, unknown>): Pick<State, "url" | "sandbox" | "context"> {
  const { context: sandbox, identifier } = options;
  if (sandbox !== undefined) assertObject(sandbox, "context");
  const context = sandbox === undefined ? mainContext : contextOf(sandbox, "options.context", "vm.Context");
  if (identifier !== undefined) assertString(identifier, "options.identifier");
  return { url: identifier ?? `vm:module(${context.moduleCount++})`, sandbox, context };
}

function checkDependency(importer: State, dependency: unknown, specifier: string): asserts dependency is Module {
  if (!isModule(dependency)) throw new errors.ERR_VM_MODULE_NOT_MODULE();
  if (stateOf(dependency).context !== importer.context) throw new errors.ERR_VM_MODULE_DIFFERENT_CONTEXT();
  if (dependency.status !== "errored") return;
  const failure = new errors.ERR_VM_MODULE_LINK_FAILURE(`request for '${specifier}' resolved to an errored module`);
  throw Object.assign(failure, { cause: dependency.error });
}

function setDependencies(state: State, modules: Module[]): void {
  if (engineStatus(state) !== Status.unlinked) return;
  state.dependencies = modules.map(stateOf);
  state.dependencies.forEach(({ handle }, request) => state.context.realm.link(state.handle, request, handle));
  state.isLinked = true;
}

async function askLinker(module: Module, linker: Callback): Promise<Module[]> {
  const state = stateOf(module);
  const asked = state.requests.map(async ({ specifier, attributes }) => {
    const found = await linker(specifier, module, { attributes, assert: attributes });
    checkDependency(state, found, specifier);
    return found;
  });
  const modules = await Promise.all(asked);
  setDependencies(state, modules);
  return modules;
}

/** Links all that `module` reaches. Another call's work on a shared dependency is waited for, not repeated. */
async function linkAll(module: Module, linker: Callback, visited: Set<Module>): Promise<void> {
  const state = stateOf(module);
  if (visited.has(module) || (state.isLinked && state.linking === undefined) || engineStatus(state) !== Status.unlinked)
    return;
  visited.add(module);
  try {
    await Promise.all(
      (await (state.linking ??= askLinker(module, linker))).map((dependency) => linkAll(dependency, linker, visited)),
    );
  } catch (error) {
    state.failure = { error };
    throw error;
  }
}

function instantiateGraph(root: State): void {
  const isDone = (state: State): boolean => engineStatus(state) !== Status.unlinked;
  for (const state of graphOf(root, isDone)) {
    const { isLinked, requests, url } = state;
    if (isLinked || (state !== root && requests.length === 0)) continue;
    const what =
      requests.length > 0
        ? `request for '${requests[0].specifier}' can not be resolved on module`
        : "can not instantiate module";
    throw new errors.ERR_VM_MODULE_LINK_FAILURE(`${what} '${url}' that is not linked`);
  }
  instantiate(root.context.realm, root);
}

function evaluateUnder(state: State, limits: Limits): Promise<undefined> {
  const { context, handle, failure } = state;
  if (failure !== undefined) throw failure.error;
  try {
    return runUnder(context, limits, () => context.realm.evaluate(handle));
  } catch (error) {
    // It was stopped. The engine's promise has the engine's own error, which nobody is to hear of.
    if (engineStatus(state) === Status.errored) context.realm.evaluate(handle).catch(() => {});
    state.failure = { error };
    throw error;
  }
}

export class Module {
  constructor() {
    if (new.target === Module) throw new TypeError("Module is not a constructor");
    warnExperimental("VM Modules");
  }

  get identifier(): string {
    return stateOf(this).url;
  }

  get context(): unknown {
    return stateOf(this).sandbox;
  }

  get status(): (typeof STATUS_NAMES)[number] {
    const state = stateOf(this);
    if (state.failure !== undefined) return "errored";
    return engineStatus(state) === Status.unlinked && state.linking !== undefined
      ? "linking"
      : STATUS_NAMES[engineStatus(state)];
  }

  get namespace(): object {
    const state = stateOf(this);
    if (engineStatus(state) < Status.linked) throw new errors.ERR_VM_MODULE_STATUS("must not be unlinked or linking");
    return state.context.realm.getNamespace(state.handle);
  }

  get error(): unknown {
    const { failure, context, handle } = stateOf(this);
    if (this.status !== "errored") throw new errors.ERR_VM_MODULE_STATUS("must be errored");
    return failure === undefined ? context.realm.getError(handle) : failure.error;
  }

  async link(linker: unknown): Promise<void> {
    const state = stateOf(this);
    assertFunction(linker, "linker");
    if (this.status === "linked") throw new errors.ERR_VM_MODULE_ALREADY_LINKED();
    if (this.status !== "unlinked") throw new errors.ERR_VM_MODULE_STATUS("must be unlinked");
    await linkAll(this, linker, new Set());
    instantiateGraph(state);
  }

  evaluate(options: unknown = {}): Promise<undefined> {
    try {
      const state = stateOf(this);
      const limits = readLimits(options);
      const status = engineStatus(state);
      if (status < Status.linked || status === Status.evaluating)
        throw new errors.ERR_VM_MODULE_STATUS("must be one of linked, evaluated, or errored");
      return evaluateUnder(state, limits);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  [inspect.custom](depth: number, options: InspectOptions): string {
    const { url, sandbox } = stateOf(this);
    const { name } = this.constructor;
    if (depth < 0) return `[${name}]`;
    const fields = { status: this.status, identifier: url, context: sandbox };
    return inspect(Object.setPrototypeOf(fields, Object.getPrototypeOf(this)), { ...options, customInspect: false });
  }
}

export class SourceTextModule extends Module {
  readonly #requests: readonly (Request & { phase: string })[];
  readonly #specifiers: readonly string[];

  constructor(source: unknown, options: unknown = {}) {
    assertString(source, "sourceText");
    assertObject(options, "options");
    const { initializeImportMeta, cachedData } = options;
    const offsets = readOffsets(options);
    if (initializeImportMeta !== undefined) assertFunction(initializeImportMeta, "options.initializeImportMeta");
    super();
    const identity = readIdentity(options);
    const origin = Object.assign(new VmModuleOrigin(options.importModuleDynamically, identity.url), {
      referrer: this,
      initialize: initializeImportMeta,
    });
    if (cachedData !== undefined && !isCachedDataFor(source, cachedData as ArrayBufferView))
      throw new errors.ERR_VM_MODULE_CACHED_DATA_REJECTED();
    const { realm } = identity.context;
    const handle = compileModule(realm, source, { filename: identity.url, origin, ...offsets });
    const requests = requestsOf(realm, handle);
    states.set(this, { ...identity, handle, requests, source, dependencies: [], isLinked: false });
    const shown = requests.map(({ specifier, attributes }) => ({
      __proto__: null,
      specifier,
      attributes: Object.freeze(attributes),
      phase: "evaluation",
    }));
    this.#requests = Object.freeze(shown.map((request) => Object.freeze(request)));
    this.#specifiers = Object.freeze(requests.map((request) => request.specifier));
  }

  get moduleRequests(): readonly Request[] {
    return this.#requests;
  }

  get dependencySpecifiers(): readonly string[] {
    return this.#specifiers;
  }

  linkRequests(modules: unknown): void {
    const state = stateOf(this);
    if (this.status !== "unlinked") throw new errors.ERR_VM_MODULE_STATUS("must be unlinked");
    assertArray(modules, "modules");
    for (const module of modules) {
      if (!isModule(module)) throw new errors.ERR_VM_MODULE_NOT_MODULE();
      if (stateOf(module).context !== state.context) throw new errors.ERR_VM_MODULE_DIFFERENT_CONTEXT();
    }
    if (modules.length !== state.requests.length)
      throw new errors.ERR_MODULE_LINK_MISMATCH(state.requests.length, modules.length);
    setDependencies(state, modules as Module[]);
  }

  instantiate(): void {
    instantiateGraph(stateOf(this));
  }

  hasTopLevelAwait(): boolean {
    const { context, handle } = stateOf(this);
    return context.realm.hasTopLevelAwait(handle);
  }

  hasAsyncGraph(): boolean {
    const state = stateOf(this);
    if (engineStatus(state) < Status.linked) throw new errors.ERR_VM_MODULE_STATUS("must be instantiated");
    return [...graphOf(state)].some(({ handle }) => state.context.realm.hasTopLevelAwait(handle));
  }

  createCachedData(): Buffer {
    const state = stateOf(this);
    if (engineStatus(state) > Status.linked) throw new errors.ERR_VM_MODULE_CANNOT_CREATE_CACHED_DATA();
    return cachedDataFor(state.source!);
  }
}

export class SyntheticModule extends Module {
  constructor(exportNames: unknown, evaluateCallback: unknown, options: unknown = {}) {
    if (!Array.isArray(exportNames) || exportNames.some((name) => typeof name !== "string")) {
      throw new ERR_INVALID_ARG_TYPE("exportNames", "Array of unique strings", exportNames);
    }
    const names = new Set<string>();
    for (const name of exportNames) {
      if (names.has(name)) throw new ERR_INVALID_ARG_VALUE(`exportNames.${name}`, name, "is duplicated");
      names.add(name);
    }
    assertFunction(evaluateCallback, "evaluateCallback");
    assertObject(options, "options");
    super();
    const identity = readIdentity(options);
    const handle: ModuleHandle = identity.context.realm.createModule([...names], () => evaluateCallback.call(this));
    states.set(this, { ...identity, handle, requests: [], dependencies: [], isLinked: true });
  }

  /** It imports nothing, so it is linked from the start. */
  override async link(): Promise<void> {
    stateOf(this);
  }

  setExport(name: unknown, value: unknown): void {
    const { context, handle, source } = stateOf(this);
    if (source !== undefined) throw new ERR_INVALID_THIS("SyntheticModule");
    assertString(name, "name");
    if (!context.realm.setExport(handle, name, value))
      throw new ReferenceError(`Export '${name}' is not defined in module`);
  }
}
