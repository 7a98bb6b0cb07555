// Assertions about what a function throws or a promise rejects with.

import { AssertionError } from "internal/assert/error";
import { failWith, type Receiver, settingsOf } from "internal/assert/failure";
import { diffMessage } from "internal/assert/messages";
import { defineError, ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE, ERR_INVALID_RETURN_VALUE } from "internal/errors";
import { isDeepStrictEqual } from "internal/util/deep_equal";
import { inspect } from "internal/util/inspect";
import { isErrorLike } from "internal/util/inspect/error";
import { isPrototypeOf } from "internal/util/intrinsics";
import { isPromise, isRegExp } from "internal/util/types";
import { assertFunction } from "internal/validate";

const ERR_AMBIGUOUS_ARGUMENT = defineError(
  "ERR_AMBIGUOUS_ARGUMENT",
  TypeError,
  (subject: string) => `The "error/message" argument is ambiguous. ${subject} is identical to the message.`,
);

/** `undefined` if nothing was thrown. */
type Outcome = { thrown: unknown } | undefined;
type Fields = Record<string, unknown>;

function outcomeOf(action: unknown): Outcome {
  assertFunction(action, "fn");
  try {
    action();
  } catch (thrown) {
    return { thrown };
  }
  return undefined;
}

function isPromiseLike(value: unknown): boolean {
  const methods = value as Fields | null;
  return (
    isPromise(value) ||
    (typeof value === "object" && typeof methods?.then === "function" && typeof methods.catch === "function")
  );
}

async function settle(source: unknown): Promise<Outcome> {
  const promise: unknown = typeof source === "function" ? source() : source;
  if (!isPromiseLike(promise)) {
    throw typeof source === "function"
      ? new ERR_INVALID_RETURN_VALUE("instance of Promise", "promiseFn", promise)
      : new ERR_INVALID_ARG_TYPE("promiseFn", ["Function", "Promise"], source);
  }
  try {
    await promise;
  } catch (thrown) {
    return { thrown };
  }
  return undefined;
}

const test = (pattern: RegExp, text: string): boolean => RegExp.prototype.exec.call(pattern, text) !== null;

/** Named as Node names it, since the name heads the diff. */
class Comparison {}

function fieldsMismatch(actual: Fields, expected: Fields, isFull: boolean): string | undefined {
  const keys = isErrorLike(expected) ? [...Object.keys(expected), "name", "message"] : Object.keys(expected);
  if (keys.length === 0) throw new ERR_INVALID_ARG_VALUE("error", expected, "may not be an empty object");
  const matchesPattern = (key: string): boolean => {
    const [text, pattern] = [actual[key], expected[key]];
    return typeof text === "string" && isRegExp(pattern) && test(pattern, text);
  };
  if (keys.every((key) => matchesPattern(key) || (key in actual && isDeepStrictEqual(actual[key], expected[key]))))
    return undefined;
  const [have, want] = [actual, expected].map((source) => {
    const present = keys.filter((key) => key in source);
    return Object.assign(
      new Comparison(),
      Object.fromEntries(present.map((key) => [key, (matchesPattern(key) ? actual : source)[key]])),
    );
  });
  return diffMessage({ actual: have, expected: want, operator: "deepStrictEqual", isFull });
}

function classMismatch(actual: unknown, expected: Function): string {
  const start = `The error is expected to be an instance of "${expected.name}". Received`;
  if (!isErrorLike(actual)) return `${start} "${inspect(actual, { depth: -1 })}"`;
  const name = actual.constructor?.name || actual.name;
  const received = name === expected.name ? "an error with identical name but a different prototype." : `"${name}"`;
  return `${start} ${received}${actual.message ? `\n\nError message:\n\n${actual.message}` : ""}`;
}

const isInstance = (value: unknown, type: Function): boolean => type.prototype !== undefined && value instanceof type;

function functionMismatch(actual: unknown, expected: Function): string | undefined {
  if (isInstance(actual, expected)) return undefined;
  if (isPrototypeOf(Error, expected)) return classMismatch(actual, expected);
  const verdict: unknown = expected.call({}, actual);
  if (verdict === true) return undefined;
  const subject = `The ${expected.name ? `"${expected.name}" ` : ""}validation function`;
  return `${subject} is expected to return "true". Received ${inspect(verdict)}${isErrorLike(actual) ? `\n\nCaught error:\n\n${actual}` : ""}`;
}

function checkThrown(
  receiver: Receiver,
  assertion: Function,
  actual: unknown,
  expected: object,
  message: unknown,
): void {
  const failure = { actual, expected, message, operator: assertion.name, stackStartFn: assertion };
  let mismatch: string | undefined;
  if (typeof expected === "function") mismatch = functionMismatch(actual, expected);
  else if (isRegExp(expected)) {
    if (test(expected, String(actual))) return;
    mismatch = `The input did not match the regular expression ${inspect(expected)}. Input:\n\n${inspect(String(actual))}\n`;
  } else if (typeof actual === "object" && actual !== null) {
    mismatch = fieldsMismatch(actual as Fields, expected as Fields, settingsOf(receiver)?.diff === "full");
  } else {
    const error = new AssertionError({ ...failure, operator: "deepStrictEqual", diff: settingsOf(receiver)?.diff });
    throw Object.assign(error, { operator: assertion.name });
  }
  if (mismatch !== undefined) failWith(receiver, failure, mismatch);
}

function expectError(receiver: Receiver, assertion: Function, outcome: Outcome, args: unknown[]): void {
  let [expected, message] = args;
  if (typeof expected === "string" && args.length < 2) {
    const thrown = outcome?.thrown;
    if (thrown === expected) throw new ERR_AMBIGUOUS_ARGUMENT(`The error "${expected}"`);
    if ((thrown as Fields | undefined)?.message === expected)
      throw new ERR_AMBIGUOUS_ARGUMENT(`The error message "${expected}"`);
    [expected, message] = [undefined, expected];
  } else if (expected !== undefined && expected !== null && Object(expected) !== expected) {
    throw new ERR_INVALID_ARG_TYPE("error", ["Object", "Error", "Function", "RegExp"], expected);
  }
  if (!outcome) {
    const name = (expected as Fields | undefined)?.name;
    const what = assertion === rejects ? "rejection" : "exception";
    const text = `Missing expected ${what}${name ? ` (${name})` : ""}${message ? `: ${message}` : "."}`;
    failWith(receiver, { expected, message: text, operator: assertion.name, stackStartFn: assertion });
  }
  if (expected) checkThrown(receiver, assertion, outcome.thrown, expected, message);
}

function isUnwanted(thrown: unknown, expected: unknown): boolean {
  if (!expected) return true;
  if (isRegExp(expected)) return test(expected, String(thrown));
  if (typeof expected !== "function") throw new ERR_INVALID_ARG_TYPE("expected", ["Function", "RegExp"], expected);
  return isInstance(thrown, expected) || (!isPrototypeOf(Error, expected) && expected.call({}, thrown) === true);
}

function expectNoError(receiver: Receiver, assertion: Function, outcome: Outcome, args: unknown[]): void {
  if (!outcome) return;
  const [expected, given] = typeof args[0] === "string" ? [undefined, args[0]] : args;
  const actual = outcome.thrown;
  if (!isUnwanted(actual, expected)) throw actual;
  const what = assertion === doesNotReject ? "rejection" : "exception";
  const message = `Got unwanted ${what}${given ? `: ${given}` : "."}\nActual message: "${(actual as Fields | undefined)?.message}"`;
  failWith(receiver, { actual, expected, message, operator: assertion.name, stackStartFn: assertion });
}

export function throws(this: Receiver, action: unknown, ...args: unknown[]): void {
  expectError(this, throws, outcomeOf(action), args);
}

export async function rejects(this: Receiver, source: unknown, ...args: unknown[]): Promise<void> {
  expectError(this, rejects, await settle(source), args);
}

export function doesNotThrow(this: Receiver, action: unknown, ...args: unknown[]): void {
  expectNoError(this, doesNotThrow, outcomeOf(action), args);
}

export async function doesNotReject(this: Receiver, source: unknown, ...args: unknown[]): Promise<void> {
  expectNoError(this, doesNotReject, await settle(source), args);
}
