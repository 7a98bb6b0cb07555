// Each operation of `fs` is written once, in two steps. The operation checks its arguments and returns a
// job, which does the work. The synchronous, callback and promise forms differ only in how they run it.

import { close, duplicate, poll, READABLE } from "binding:pipes";
import { throwIfAborted } from "internal/fs/arguments";
import { check } from "internal/fs/errors";
import { deferCompletion, Watcher } from "internal/loop";
import { assertFunction, type SignalLike } from "internal/validate";

/** A job's answer when a pipe or terminal is not ready: it is run again once that changes. */
export class Blocked {
  fd: number;
  readiness: number;

  constructor(fd: number, readiness: number) {
    this.fd = fd;
    this.readiness = readiness;
  }
}

export type Job<T = void> = (() => T | Blocked) & { signal?: SignalLike };
export type Operation<T> = (...args: unknown[]) => Job<T>;
export type Callback<T = unknown> = (error: unknown, result?: T, ...more: unknown[]) => unknown;

export function runSync<T>(job: Job<T>): T {
  for (;;) {
    const result = job();
    if (!(result instanceof Blocked)) return result;
    poll([[result.fd, result.readiness]], Infinity);
  }
}

function whenReady({ fd, readiness }: Blocked, retry: () => void): void {
  // A copy, since a stream such as `process.stdin` may be watching the descriptor itself.
  const watcher = new Watcher(check(duplicate(fd), "dup"), "FSReqCallback");
  watcher[readiness === READABLE ? "whenReadable" : "whenWritable"](() => {
    watcher.close();
    close(watcher.fd);
    retry();
  });
}

/** Does the work now, and reports it from the event loop. */
export function runAsync<T>(job: Job<T>, succeed: (result: T) => unknown, fail: (error: unknown) => unknown): void {
  try {
    const result = job();
    if (result instanceof Blocked) return whenReady(result, () => runAsync(job, succeed, fail));
    if (job.signal === undefined) return deferCompletion(() => succeed(result));
    deferCompletion(() => {
      try {
        throwIfAborted(job.signal);
      } catch (error) {
        return fail(error);
      }
      return succeed(result);
    });
  } catch (error) {
    deferCompletion(() => fail(error));
  }
}

export function runWithCallback<T>(job: Job<T>, callback: Callback<T>): void {
  runAsync(job, (result) => (result === undefined ? callback(null) : callback(null, result)), callback);
}

export function runAsPromise<T>(job: Job<T>): Promise<T> {
  return new Promise((resolve, reject) => runAsync(job, resolve, reject));
}

/** Removes the callback, which follows the `required` arguments and any optional ones, from `args`. */
export function takeCallback(args: unknown[], required: number): unknown {
  for (let index = args.length - 1; index >= required; index--) {
    const callback = args[index];
    if (typeof callback !== "function") continue;
    args.length = index;
    return callback;
  }
  return undefined;
}

const named = <F extends Function>(form: F, name: string, length: number): F =>
  Object.defineProperties(form, { name: { value: name }, length: { value: length } });

export function syncForm<T>(operation: Operation<T>): (...args: unknown[]) => T {
  return named((a, b, c, d, e) => runSync(operation(a, b, c, d, e)), `${operation.name}Sync`, operation.length);
}

export function callbackForm<T>(operation: Operation<T>, required: number): (...args: unknown[]) => void {
  const form = (...args: unknown[]): void => {
    const given = args.length > required ? args[args.length - 1] : undefined;
    const callback = takeCallback(args, required);

    const job = operation(...args);
    assertFunction(callback ?? given, "cb");
    runWithCallback(job, callback as Callback<T>);
  };
  return named(form, operation.name, operation.length + 1);
}

export function promiseForm<T>(operation: Operation<T>): (...args: unknown[]) => Promise<T> {
  const form = (...args: unknown[]): Promise<T> =>
    new Promise((resolve, reject) => runAsync(operation(...args), resolve, reject));
  return named(form, operation.name, operation.length);
}
