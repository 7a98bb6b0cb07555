// `vm.Script` and `vm.compileFunction`.

import { locateThrow } from "binding:engine";
import { type Bytecode, mainRealm, type Realm } from "binding:realm";
import type { Buffer } from "internal/buffer";
import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE } from "internal/errors";
import * as compiler from "internal/modules/compile";
import { sourceMapUrlIn } from "internal/modules/source_maps/cache";
import { isNativeError } from "internal/util/types";
import { assertArray, assertBoolean, assertObject, assertString, assertStringArray } from "internal/validate";
import { type Context, contextOf, createContextFor, isContext, mainContext } from "internal/vm/context";
import { VmOrigin } from "internal/vm/origin";
import { cachedDataFor, isCachedDataFor, readLimits, readOffsets, runUnder } from "internal/vm/run";

function readPlacement(options: Record<string, unknown>, usualName: string): compiler.Placement & { origin: VmOrigin } {
  const { filename = usualName, produceCachedData = false } = options;
  assertString(filename, "options.filename");
  const offsets = readOffsets(options);
  assertBoolean(produceCachedData, "options.produceCachedData");
  return { filename, ...offsets, origin: new VmOrigin(options.importModuleDynamically, filename) };
}

/** The properties that say what became of the options for cached data. */
function cacheReport(source: string, { cachedData, produceCachedData }: Record<string, unknown>): object {
  if (cachedData !== undefined) return { cachedDataRejected: !isCachedDataFor(source, cachedData as ArrayBufferView) };
  return produceCachedData ? { cachedData: cachedDataFor(source), cachedDataProduced: true } : {};
}

export function sandboxContext(sandbox: unknown): Context {
  isContext(sandbox);
  return contextOf(sandbox, "contextifiedObject", "vm.Context");
}

export class Script {
  sourceMapURL: string | undefined;
  readonly #source: string;
  readonly #where: compiler.Placement;
  /** Compiled to find syntax errors. The first realm to run the script takes it. */
  #spare: Bytecode | undefined;
  /** Code belongs to one realm. */
  readonly #compiled = new WeakMap<Realm, Bytecode>();

  constructor(code: unknown, given: unknown = {}) {
    const options = typeof given === "string" ? { filename: given } : given;
    assertObject(options, "options");
    const where = readPlacement(options, "evalmachine.<anonymous>");
    where.origin.referrer = this;
    this.#source = `${code}`;
    this.#where = where;
    this.#spare = compiler.compileScript(mainRealm, this.#source, where);
    this.sourceMapURL = sourceMapUrlIn(this.#source);
    Object.assign(this, cacheReport(this.#source, options));
  }

  #codeFor(realm: Realm): Bytecode {
    let code = this.#compiled.get(realm);
    if (code !== undefined) return code;
    code = this.#spare;
    if (code !== undefined && (realm === mainRealm || realm.adoptScript(code))) this.#spare = undefined;
    else code = compiler.compileScript(realm, this.#source, this.#where);
    this.#compiled.set(realm, code);
    return code;
  }

  #run(context: Context, options: unknown = {}): unknown {
    const limits = readLimits(options);
    const { displayErrors = true } = options as Record<string, unknown>;
    assertBoolean(displayErrors, "options.displayErrors");
    const code = this.#codeFor(context.realm);
    try {
      return runUnder(context, limits, () => context.realm.runScript(code));
    } catch (error) {
      const place = displayErrors && isNativeError(error) ? locateThrow(error) : undefined;
      if (place !== undefined && !place.file.startsWith("node:")) compiler.showPlace(error as Error, place);
      throw error;
    }
  }

  runInThisContext(options?: unknown): unknown {
    if (!(Object(this) === this && #source in this)) throw new TypeError("Illegal invocation");
    return this.#run(mainContext, options);
  }

  runInContext(contextifiedObject: unknown, options?: unknown): unknown {
    return this.#run(sandboxContext(contextifiedObject), options);
  }

  runInNewContext(contextObject?: unknown, options?: unknown): unknown {
    return this.runInContext(createContextFor(contextObject, options), options);
  }

  createCachedData(): Buffer {
    return cachedDataFor(this.#source);
  }
}

const IDENTIFIER = /^[\p{ID_Start}$_][\p{ID_Continue}$\u200c\u200d]*$/u;

export function compileFunction(code: unknown, params?: unknown, options: unknown = {}): Function {
  assertString(code, "code");
  if (params !== undefined) assertStringArray(params, "params");
  assertObject(options, "options");
  const where = readPlacement(options, "");
  const { parsingContext, contextExtensions = [] } = options;
  const { realm } =
    parsingContext === undefined ? mainContext : contextOf(parsingContext, "options.parsingContext", "Context");
  assertArray(contextExtensions, "options.contextExtensions");
  for (const [index, scope] of contextExtensions.entries()) {
    if (typeof scope !== "object")
      throw new ERR_INVALID_ARG_TYPE(`options.contextExtensions[${index}]`, "object", scope);
  }
  const misnamed = params?.find((name) => !IDENTIFIER.test(name));
  if (misnamed !== undefined) throw new ERR_INVALID_ARG_VALUE("params", misnamed, "must hold only identifiers");

  const compiled = compiler.compileFunction(
    realm,
    code,
    params?.join(", ") ?? "",
    where,
    contextExtensions.map(Object),
  );
  where.origin.referrer = compiled;
  const sourceMapURL = sourceMapUrlIn(code);
  return Object.assign(compiled, cacheReport(code, options), sourceMapURL && { sourceMapURL });
}
