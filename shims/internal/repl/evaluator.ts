// The REPL's own `eval`.

import { FileOrigin } from "internal/modules/esm/origin";
import { compileInput } from "internal/repl/compile";
import { startImport } from "internal/repl/imports";
import type { REPLServer } from "internal/repl/server";
import { type Context, contextOf, mainContext } from "internal/vm/context";
import { ERR_SCRIPT_EXECUTION_INTERRUPTED } from "internal/vm/errors";
import { runUnder } from "internal/vm/run";

export const REPL_MODE_SLOPPY = Symbol("repl-sloppy");
export const REPL_MODE_STRICT = Symbol("repl-strict");

export type Answer = (error: unknown, value?: unknown) => void;

export const engineContextOf = (context: object): Context =>
  context === globalThis ? mainContext : contextOf(context, "context", "vm.Context");

export class Evaluator {
  readonly #repl: REPLServer;
  /** Present while input is being awaited. It gives up on that. */
  interrupt: (() => void) | undefined;

  constructor(repl: REPLServer) {
    this.#repl = repl;
  }

  /** `fail` is given what is thrown, which `answer` could not tell from success if it is falsy. */
  evaluate(code: string, context: object, filename: string, answer: Answer, fail: (thrown: unknown) => void): void {
    let value: unknown;
    try {
      const importing = startImport(code, context);
      if (importing)
        return this.#await(importing.done, () => this.evaluate(importing.rest, context, filename, answer, fail), fail);
      const engine = engineContextOf(context);
      const where = { filename, origin: new FileOrigin(filename) };
      const { script, awaits } = compileInput(engine.realm, code, this.#repl.replMode === REPL_MODE_STRICT, where);
      value = this.#run(engine, () => engine.realm.runScript(script));
      if (awaits)
        return this.#await(value as Promise<{ value: unknown }>, (result) => answer(null, result.value), fail);
    } catch (thrown) {
      return fail(thrown);
    }
    answer(null, value);
  }

  #run(engine: Context, run: () => unknown): unknown {
    const repl = this.#repl;
    // Only a terminal that is not raw turns Ctrl+C into a signal.
    const wasRaw = repl.breakEvalOnSigint && repl.terminal && repl._setRawMode(false);
    try {
      return runUnder(engine, { timeout: undefined, breakOnSigint: repl.breakEvalOnSigint }, run);
    } finally {
      if (wasRaw && !repl.closed) repl._setRawMode(true);
    }
  }

  #await<T>(promise: Promise<T>, proceed: (result: T) => void, fail: (thrown: unknown) => void): void {
    const once =
      <Value>(next: (value: Value) => void) =>
      (value: Value): void => {
        if (this.interrupt !== interrupt) return;
        this.interrupt = undefined;
        next(value);
      };
    const interrupt = (): void => once(fail)(new ERR_SCRIPT_EXECUTION_INTERRUPTED());
    this.interrupt = interrupt;
    promise.then(once(proceed), once(fail));
  }
}
