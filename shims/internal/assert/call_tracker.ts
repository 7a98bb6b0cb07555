import { AssertionError } from "internal/assert/error";
import { defineError, ERR_INVALID_ARG_VALUE } from "internal/errors";
import { process } from "internal/process/object";
import { assertUint32 } from "internal/validate";

const ERR_UNAVAILABLE_DURING_EXIT = defineError(
  "ERR_UNAVAILABLE_DURING_EXIT",
  Error,
  "Cannot call function in process exit handler",
);

interface Expectation {
  name: string;
  count: number;
  calls: object[];
  /** Records where the expectation was made. */
  origin: Error;
}

export class CallTracker {
  readonly #expectations = new Map<unknown, Expectation>();

  #expectationOf(tracked: unknown): Expectation {
    const expectation = this.#expectations.get(tracked);
    if (!expectation) throw new ERR_INVALID_ARG_VALUE("tracked", tracked, "is not a tracked function");
    return expectation;
  }

  calls(given?: Function | number, exact: unknown = 1): Function {
    if (process._exiting) throw new ERR_UNAVAILABLE_DURING_EXIT();
    const count = typeof given === "number" ? given : exact;
    const original = typeof given === "function" ? given : () => {};
    assertUint32(count, "exact", 1);
    const expectation: Expectation = { name: original.name || "calls", count, calls: [], origin: new Error() };
    const apply = (_: Function, thisArg: unknown, args: unknown[]): unknown => {
      expectation.calls.push(Object.freeze({ thisArg, arguments: Object.freeze(args.slice()) }));
      return Reflect.apply(original, thisArg, args);
    };
    const tracked = new Proxy(original, { __proto__: null, apply } as ProxyHandler<Function>);
    this.#expectations.set(tracked, expectation);
    return tracked;
  }

  getCalls(tracked: unknown): readonly object[] {
    return Object.freeze(this.#expectationOf(tracked).calls.slice());
  }

  reset(tracked?: unknown): void {
    for (const expectation of tracked === undefined ? this.#expectations.values() : [this.#expectationOf(tracked)]) {
      expectation.calls = [];
    }
  }

  report(): { message: string }[] {
    const unmet = [...this.#expectations.values()].filter(({ count, calls }) => calls.length !== count);
    return unmet.map(({ name, count, calls, origin }) => ({
      message: `Expected the ${name} function to be executed ${count} time(s) but was executed ${calls.length} time(s).`,
      actual: calls.length,
      expected: count,
      operator: name,
      stack: origin,
    }));
  }

  verify(): void {
    const details = this.report();
    if (details.length === 0) return;
    const message =
      details.length === 1 ? details[0].message : "Functions were not called the expected number of times";
    throw Object.assign(new AssertionError({ message }), { details });
  }
}
