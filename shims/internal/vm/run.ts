// The options that code is compiled and run under.

import { now, setDisposition } from "binding:kernel";
import { runLimited } from "binding:realm";
import { Buffer } from "internal/buffer";
import type { Placement } from "internal/modules/compile";
import { process } from "internal/process/object";
import { signalNumbers } from "internal/signal_names";
import { assertBoolean, assertInt32, assertObject, assertUint32, assertView } from "internal/validate";
import type { Context } from "internal/vm/context";
import { ERR_SCRIPT_EXECUTION_INTERRUPTED, ERR_SCRIPT_EXECUTION_TIMEOUT } from "internal/vm/errors";

export function readOffsets({
  lineOffset = 0,
  columnOffset = 0,
  cachedData,
}: Record<string, unknown>): Pick<Placement, "lineOffset" | "columnOffset"> {
  assertInt32(lineOffset, "options.lineOffset");
  assertInt32(columnOffset, "options.columnOffset");
  if (cachedData !== undefined) assertView(cachedData, "options.cachedData");
  return { lineOffset, columnOffset };
}

/**
 * Cached data holds no code, since the engine cannot check bytecode that it loads. It only names its source,
 * by length as V8's does, so that a program can tell when its cache is stale.
 */
export const cachedDataFor = (source: string): Buffer => Buffer.from(`nodecell 1 ${source.length}`.padEnd(32));

export function isCachedDataFor(source: string, { buffer, byteOffset, byteLength }: ArrayBufferView): boolean {
  return cachedDataFor(source).equals(new Uint8Array(buffer, byteOffset, byteLength));
}

export interface Limits {
  timeout: number | undefined;
  breakOnSigint: boolean;
}

export function readLimits(options: unknown): Limits {
  assertObject(options, "options");
  const { timeout, breakOnSigint = false } = options;
  if (timeout !== undefined) assertUint32(timeout, "options.timeout", 1);
  assertBoolean(breakOnSigint, "options.breakOnSigint");
  return { timeout, breakOnSigint };
}

let runsHeedingSigint = 0;

export function runUnder<T>({ realm, hasOwnJobs }: Context, { timeout, breakOnSigint }: Limits, evaluate: () => T): T {
  const run = hasOwnJobs ? () => realm.callWithOwnJobs(evaluate) : evaluate;
  if (timeout === undefined && !breakOnSigint) return run();
  let result: T;
  if (breakOnSigint && runsHeedingSigint++ === 0) setDisposition(signalNumbers.SIGINT, "catch");
  try {
    const stop = runLimited(() => void (result = run()), now() + (timeout ?? Infinity), breakOnSigint);
    if (stop === undefined) return result!;
    throw stop === "timeout" ? new ERR_SCRIPT_EXECUTION_TIMEOUT(timeout!) : new ERR_SCRIPT_EXECUTION_INTERRUPTED();
  } finally {
    if (breakOnSigint && --runsHeedingSigint === 0 && process.listenerCount("SIGINT") === 0)
      setDisposition(signalNumbers.SIGINT, "default");
  }
}
