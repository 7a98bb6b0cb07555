// Runs a chain of hooks, the newest first, and checks what they pass each other.

import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE, ERR_INVALID_RETURN_VALUE } from "internal/errors";
import { ERR_INVALID_RETURN_PROPERTY_VALUE, ERR_LOADER_CHAIN_INCOMPLETE } from "internal/modules/errors";
import type { Hook, LoadContext, Loaded, ResolveContext, Resolved } from "internal/modules/hooks/registry";
import { isSource } from "internal/modules/source";
import { URL } from "internal/url/url";
import { assertObject, assertString } from "internal/validate";

type Output = Record<string, unknown>;

export interface Stage<Context, Result> {
  /** The name of the function that calls the rest of the chain. */
  readonly next: string;
  checkInput(subject: unknown, hook: string, isAsync: boolean): asserts subject is string;
  checkOutput(output: Output, hook: string, isAsync: boolean): void;
  /** Ties the types to the stage. */
  readonly types?: [Context, Result];
}

function checkFormat({ format }: Output, hook: string): void {
  if (format != null && typeof format !== "string")
    throw new ERR_INVALID_RETURN_PROPERTY_VALUE("a string", hook, "format", format);
}

export const resolveStage: Stage<ResolveContext, Resolved> = {
  next: "nextResolve",
  checkInput: (specifier, hook) => assertString(specifier, `${hook} specifier`),
  checkOutput(output, hook, isAsync) {
    const { url, importAttributes } = output;
    if (typeof url !== "string" || (isAsync && !URL.canParse(url))) {
      throw new ERR_INVALID_RETURN_PROPERTY_VALUE("a URL string", hook, "url", url);
    }
    if (importAttributes != null && typeof importAttributes !== "object") {
      throw new ERR_INVALID_RETURN_PROPERTY_VALUE("an object", hook, "importAttributes", importAttributes);
    }
    checkFormat(output, hook);
  },
};

export const loadStage: Stage<LoadContext, Loaded> = {
  next: "nextLoad",
  checkInput(url, hook, isAsync) {
    if (typeof url !== "string") throw new ERR_INVALID_ARG_TYPE(`${hook} url`, "a URL string", url);
    if (isAsync && !URL.canParse(url)) throw new ERR_INVALID_ARG_VALUE(`${hook} url`, url, "should be a URL string");
  },
  checkOutput(output, hook, isAsync) {
    const { source, format, responseURL } = output;
    if (responseURL !== undefined && (typeof responseURL !== "string" || !URL.canParse(responseURL))) {
      throw new ERR_INVALID_RETURN_PROPERTY_VALUE(
        "undefined or a fully resolved URL string",
        hook,
        "responseURL",
        responseURL,
      );
    }
    checkFormat(output, hook);
    const mayLackSource = isAsync || format === "builtin" || format === "addon" || format === "commonjs";
    if (source == null ? !mayLackSource : !isSource(source)) {
      throw new ERR_INVALID_RETURN_PROPERTY_VALUE("a string, an ArrayBuffer, or a TypedArray", hook, "source", source);
    }
  },
};

/** If `isAsync`, hooks may return promises, and the result is one. */
function run<Context extends object, Result>(
  stage: Stage<Context, Result>,
  hooks: readonly Hook[],
  last: (subject: string, context: Context) => Result,
  subject: string,
  context: Context,
  isAsync: boolean,
): unknown {
  let isFinished = false;
  const placeOf = ({ name }: Hook): string => (isAsync ? `${name} hook's ${stage.next}()` : name);

  const accept = (output: unknown, hook: Hook): unknown => {
    if (typeof output !== "object" || output === null)
      throw new ERR_INVALID_RETURN_VALUE("an object", placeOf(hook), output);
    isFinished ||= (output as Output).shortCircuit === true;
    if (hook !== hooks.at(-1) && isAsync) return output;
    if (!isFinished) throw new ERR_LOADER_CHAIN_INCOMPLETE(deepest.name);
    stage.checkOutput(output as Output, placeOf(deepest), isAsync);
    return output;
  };

  let deepest = hooks[hooks.length - 1];
  const call = (index: number, given: unknown, changes?: unknown): unknown => {
    const caller = hooks[index + 1];
    if (caller !== undefined) {
      const place = placeOf(caller);
      stage.checkInput(given, place, isAsync);
      if (changes) assertObject(changes, `${place} context`);
      Object.assign(context, changes);
    }
    if (index < 0) {
      isFinished = true;
      return last(given as string, context);
    }
    const hook = (deepest = hooks[index]);
    const rest = (nextSubject: unknown, nextChanges?: unknown): unknown => call(index - 1, nextSubject, nextChanges);
    const next = isAsync ? async (nextSubject: unknown, nextChanges?: unknown) => rest(nextSubject, nextChanges) : rest;
    const invoke = (): unknown =>
      hook.run.call(undefined, given, context, Object.defineProperty(next, "name", { value: stage.next }));
    return isAsync ? (async () => accept(await invoke(), hook))() : accept(invoke(), hook);
  };
  return call(hooks.length - 1, subject);
}

export function runChain<Context extends object, Result>(
  stage: Stage<Context, Result>,
  hooks: readonly Hook[],
  last: (subject: string, context: Context) => Result,
  subject: string,
  context: Context,
): Result {
  return run(stage, hooks.slice(), last, subject, context, false) as Result;
}

export async function runAsyncChain<Context extends object, Result>(
  stage: Stage<Context, Result>,
  hooks: readonly Hook[],
  last: (subject: string, context: Context) => Result,
  subject: string,
  context: Context,
): Promise<Result> {
  return run(stage, hooks.slice(), last, subject, context, true) as Result;
}
