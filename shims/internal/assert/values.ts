// Assertions about values.

import { AssertionError } from "internal/assert/error";
import { callingExpression } from "internal/assert/expression";
import { failWith, type Receiver, settingsOf } from "internal/assert/failure";
import { named } from "internal/define";
import { ERR_INVALID_ARG_TYPE, ERR_MISSING_ARGS } from "internal/errors";
import { isDeepEqual, isDeepStrictEqual } from "internal/util/deep_equal";
import { warnDeprecated } from "internal/util/deprecate";
import { inspect } from "internal/util/inspect";
import { isRegExp } from "internal/util/types";

/** `assert`, `assert.strict` and `Assert`'s `ok` each need a function of their own, to hang properties on. */
export function makeOk(name: string, wrapper?: Function): (value?: unknown, message?: unknown) => void {
  function ok(this: Receiver, ...args: unknown[]): void {
    if (args[0]) return;
    const [actual, given] = args;
    const failure = { actual, expected: true, message: given, operator: "==", stackStartFn: ok };
    if (args.length === 0) failWith(this, failure, "No value argument passed to `assert.ok()`");
    const expression = given === undefined || given === null ? callingExpression(wrapper ?? ok) : undefined;
    failWith(this, failure, expression && `The expression evaluated to a falsy value:\n\n  ${expression}\n`);
  }
  return named(name, ok);
}

export function fail(this: Receiver, ...args: unknown[]): never {
  if (args.length < 2)
    failWith(this, { message: args[0] ?? undefined, operator: "fail", stackStartFn: fail }, "Failed");
  warnDeprecated(
    "assert.fail() with more than one argument is deprecated. Please use assert.strictEqual() instead or only pass a message.",
    "DEP0094",
  );
  const [actual, expected, message, operator = args.length === 2 ? "!=" : "fail", stackStartFn = fail] = args;
  failWith(this, { actual, expected, message, operator: operator as string, stackStartFn: stackStartFn as Function });
}

function comparison(
  name: string,
  holds: (actual: unknown, expected: unknown, receiver: Receiver) => boolean,
  operator = name,
) {
  function assertion(this: Receiver, actual: unknown, expected: unknown, message?: unknown): void {
    if (arguments.length < 2) throw new ERR_MISSING_ARGS("actual", "expected");
    if (!holds(actual, expected, this))
      failWith(this, { actual, expected, message, operator, stackStartFn: assertion });
  }
  return named(name, assertion);
}

const isLooselyEqual = (a: unknown, b: unknown): boolean => a == b || Object.is(a, b);
const isDeeplyStrict = (a: unknown, b: unknown, receiver: Receiver): boolean =>
  isDeepStrictEqual(a, b, settingsOf(receiver)?.skipPrototype);

export const equal = comparison("equal", isLooselyEqual, "==");
export const notEqual = comparison("notEqual", (a, b) => !isLooselyEqual(a, b), "!=");
export const deepEqual = comparison("deepEqual", (a, b) => isDeepEqual(a, b, "loose"));
export const notDeepEqual = comparison("notDeepEqual", (a, b) => !isDeepEqual(a, b, "loose"));
export const deepStrictEqual = comparison("deepStrictEqual", isDeeplyStrict);
export const notDeepStrictEqual = comparison("notDeepStrictEqual", (a, b, receiver) => !isDeeplyStrict(a, b, receiver));
export const strictEqual = comparison("strictEqual", Object.is);
export const notStrictEqual = comparison("notStrictEqual", (a, b) => !Object.is(a, b));
export const partialDeepStrictEqual = comparison("partialDeepStrictEqual", (a, b) => isDeepEqual(a, b, "partial"));

function checkMatch(receiver: Receiver, assertion: Function, text: unknown, pattern: unknown, message: unknown): void {
  if (!isRegExp(pattern)) throw new ERR_INVALID_ARG_TYPE("regexp", "RegExp", pattern);
  const shouldMatch = assertion === match;
  if (typeof text === "string" && (RegExp.prototype.exec.call(pattern, text) !== null) === shouldMatch) return;
  const generated =
    typeof text === "string"
      ? `The input ${shouldMatch ? "did" : "was expected to"} not match the regular expression ${inspect(pattern)}. Input:\n\n${inspect(text)}\n`
      : `The "string" argument must be of type string. Received type ${typeof text} (${inspect(text)})`;
  failWith(
    receiver,
    { actual: text, expected: pattern, message, operator: assertion.name, stackStartFn: assertion },
    generated,
  );
}

export function match(this: Receiver, text: unknown, pattern: unknown, message?: unknown): void {
  checkMatch(this, match, text, pattern, message);
}

export function doesNotMatch(this: Receiver, text: unknown, pattern: unknown, message?: unknown): void {
  checkMatch(this, doesNotMatch, text, pattern, message);
}

/** The frames of `original` go below those of `error`, which lose the ones that they share. */
function joinStacks(error: Error, original: unknown): void {
  const start = typeof original === "string" ? original.indexOf("\n    at") : -1;
  if (start < 0 || typeof error.stack !== "string") return;
  const frames = (original as string).slice(start + 1).split("\n");
  const own = error.stack.split("\n");
  const shared = own.findIndex((line) => frames.includes(line));
  error.stack = [...(shared < 0 ? own : own.slice(0, shared)), ...frames].join("\n");
}

export function ifError(this: Receiver, value: unknown): void {
  if (value === null || value === undefined) return;
  const { message, constructor, stack } = value as Partial<Error>;
  const hasMessage = typeof value === "object" && typeof message === "string";
  const summary = hasMessage ? message || (constructor?.name ?? "") : inspect(value);
  const error = new AssertionError({
    actual: value,
    expected: null,
    operator: "ifError",
    message: `ifError got unwanted exception: ${summary}`,
    stackStartFn: ifError,
    diff: settingsOf(this)?.diff,
  });
  joinStacks(error, stack);
  throw error;
}
