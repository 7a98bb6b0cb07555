// Calls the body of a test or hook, and tells which one the running code belongs to.

import { AsyncLocalStorage } from "internal/async_hooks/storage";
import { ERR_INVALID_ARG_TYPE } from "internal/errors";
import { addAbortListener } from "internal/events/abort";
import { isThenable } from "internal/stream/from";
import type { Place } from "internal/test/events";
import { type Failure, failure } from "internal/test/failure";
import type { TestNode } from "internal/test/node";
import { setTimeout, TIMEOUT_MAX } from "internal/timers";
import { fileURLToPath } from "internal/url/file";
import { callSites } from "internal/util/call_sites";
import { assertAbortSignal, assertNumber, assertUint32, type SignalLike } from "internal/validate";

/** One call of a body, and everything that it starts. */
export interface Activity {
  node: TestNode;
  /** Such as `Test "adds"` or `Test hook "before"`. */
  label: string;
  place: Place;
  isOver: boolean;
  fail(error: Failure): void;
}

export const activities = new AsyncLocalStorage<Activity>();

export interface Limits {
  timeout?: number;
  signal?: SignalLike;
}

export function limitsOf({ timeout, signal }: Record<string, unknown>): Limits {
  if (timeout != null && timeout !== Infinity) assertNumber(timeout, "options.timeout", 0, TIMEOUT_MAX);
  assertAbortSignal(signal, "options.signal");
  return { timeout: timeout ?? undefined, signal };
}

export function concurrencyOf(value: unknown, whenTrue: number): number | undefined {
  if (value == null) return undefined;
  if (typeof value === "boolean") return value ? whenTrue : 1;
  if (typeof value !== "number") throw new ERR_INVALID_ARG_TYPE("options.concurrency", ["boolean", "number"], value);
  assertUint32(value, "options.concurrency", 1);
  return value;
}

/** Where `api` was called from. */
export function placeOfCaller(api: Function): Place {
  const [site] = callSites(1, api);
  const file = site?.getFileName();
  if (!file) return {};
  return {
    line: site.getLineNumber()!,
    column: site.getColumnNumber()!,
    file: file.startsWith("file:") ? fileURLToPath(file) : file,
  };
}

export const abortFailure = (signal: SignalLike): Failure =>
  failure(signal.reason ?? "The test was aborted", "testAborted");

/** Calls `fail` when a limit is reached. Returns a function that lifts them. */
export function enforce({ timeout = Infinity, signal }: Limits, fail: (error: Failure) => void): () => void {
  const timer =
    timeout === Infinity
      ? undefined
      : setTimeout(() => fail(failure(`test timed out after ${timeout}ms`, "testTimeoutFailure")), timeout);
  const aborting = signal && addAbortListener(signal, () => fail(abortFailure(signal)));
  return () => {
    timer?.close();
    aborting?.[Symbol.dispose]();
  };
}

/** A body with a second parameter is over when it calls that. */
export async function callBody(
  body: Function,
  context: object,
  activity: Activity,
  onReturned?: () => void,
): Promise<void> {
  if (body.length < 2) {
    const result: unknown = activities.run(activity, () => body.call(context, context));
    if (!isThenable(result)) onReturned?.();
    return void (await result);
  }
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  let calls = 0;
  const done = (error?: unknown): void => {
    if (++calls === 2) throw failure("callback invoked multiple times", "multipleCallbackInvocations");
    if (error) reject(error);
    else resolve();
  };
  promise.catch(() => {});
  const result: unknown = activities.run(activity, () => body.call(context, context, done));
  if (isThenable(result)) {
    result.then(undefined, () => {});
    throw failure("passed a callback but also returned a Promise", "callbackAndPromisePresent");
  }
  await promise;
}

export type HookKind = "before" | "after" | "beforeEach" | "afterEach";

export interface Hook extends Limits {
  kind: HookKind;
  body: Function;
  place: Place;
  /** Its body has returned, and not a promise. */
  hasReturned?: boolean;
}

/** Resolves to the hook's failure, if it has one. */
export function runHook(hook: Hook, node: TestNode): Promise<Failure | undefined> {
  return new Promise((resolve) => {
    const end = (cause?: unknown, hasFailed = true): void => {
      activity.isOver = true;
      lift();
      resolve(
        hasFailed
          ? Object.assign(failure(cause, "hookFailed"), { message: `failed running ${hook.kind} hook` })
          : undefined,
      );
    };
    const fail = (error: Failure): void => end(error.cause);
    const activity: Activity = { node, label: `Test hook "${hook.kind}"`, place: hook.place, isOver: false, fail };
    const lift = enforce(hook, fail);
    callBody(hook.body, node.context, activity, () => (hook.hasReturned = true)).then(() => end(undefined, false), end);
  });
}
