// SQL functions, aggregates and authorizers that are written in JavaScript.

import * as binding from "binding:sqlite";
import { checked, failure, isValue, type Option, overflows, readOptions, wrongType } from "internal/sqlite/checks";
import { isPromise } from "internal/util/types";
import type { Callback } from "internal/validate";

const DETERMINISTIC = 0x800;
const DIRECT_ONLY = 0x80000;
const [STEP, INVERSE, VALUE] = [0, 1, 2];

function toResult(value: unknown): binding.Value {
  if (overflows(value)) throw failure("ERR_OUT_OF_RANGE", "BigInt value is too large for SQLite", RangeError);
  if (value === undefined || isValue(value)) return value;
  const message = isPromise(value)
    ? "Asynchronous user-defined functions are not supported"
    : "Returned JavaScript value cannot be converted to a SQLite value";
  throw Object.assign(failure("ERR_SQLITE_ERROR", message), { errcode: 1, errstr: "SQL logic error" });
}

function readTraits(option: Option, arity: number): binding.Traits {
  return {
    asBigInt: option("useBigIntArguments", "a boolean") ?? false,
    arity: option("varargs", "a boolean") ? -1 : arity,
    flags:
      (option("deterministic", "a boolean") ? DETERMINISTIC : 0) |
      (option("directOnly", "a boolean") ? DIRECT_ONLY : 0),
  };
}

export function defineFunction(connection: binding.Connection, name: string, options: unknown, body: unknown): void {
  const option = readOptions(options);
  const call = checked(body, "function", "a function");
  binding.define(connection, name, readTraits(option, call.length), (...values) => toResult(call(...values)));
}

export function defineAggregate(connection: binding.Connection, name: string, options: unknown): void {
  const { start, step: givenStep, result } = checked(options, "options", "an object");
  if (start === undefined) throw wrongType("options.start", "a function or a primitive value");
  const step = checked(givenStep, "options.step", "a function");
  const option = readOptions(options);
  const inverse = option("inverse", "a function");
  const arity = Math.max(step.length - 1, (inverse?.length ?? 0) - 1, 0);
  const totals = new Map<binding.Value, unknown>();
  const windows = new Set<binding.Value>();
  binding.define(
    connection,
    name,
    { ...readTraits(option, arity), isWindow: inverse !== undefined },
    (phase, group, ...values) => {
      const total = totals.has(group) ? totals.get(group) : typeof start === "function" ? start() : start;
      if (phase === STEP || phase === INVERSE) {
        totals.set(group, (phase === STEP ? step : inverse)?.(total, ...values));
        return null;
      }
      if (phase === VALUE) windows.add(group);
      else {
        totals.delete(group);
        // A window has given all its results by its end.
        if (windows.delete(group)) return null;
      }
      return toResult(typeof result === "function" ? result(total) : total);
    },
  );
}

export function toAuthorizer(decide: Callback): (...request: binding.Value[]) => number {
  return (...request) => {
    const verdict = decide(...request);
    if (!Number.isInteger(verdict))
      throw new TypeError("Authorizer callback must return an integer authorization code");
    if (verdict === 0 || verdict === 1 || verdict === 2) return verdict;
    throw new RangeError("Authorizer callback returned a invalid authorization code");
  };
}
