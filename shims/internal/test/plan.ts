import { ERR_INVALID_ARG_TYPE } from "internal/errors";
import { failure } from "internal/test/failure";
import { setTimeout, TIMEOUT_MAX } from "internal/timers";
import { assertNumber, assertObject, assertUint32 } from "internal/validate";

/** How many assertions and subtests a test has promised. */
export class Plan {
  #expected: number;
  #actual = 0;
  /** How long to wait for the missing ones, if at all. */
  #wait: boolean | number;
  #onComplete: (() => void) | undefined;

  constructor(count: unknown, options: unknown = {}) {
    assertUint32(count, "count");
    assertObject(options, "options");
    const { wait = false } = options;
    if (typeof wait === "number") assertNumber(wait, "options.wait", 0, TIMEOUT_MAX);
    else if (typeof wait !== "boolean") throw new ERR_INVALID_ARG_TYPE("options.wait", ["boolean", "number"], wait);
    this.#expected = count;
    this.#wait = wait;
  }

  count(): void {
    if (++this.#actual === this.#expected) this.#onComplete?.();
  }

  async verify(): Promise<void> {
    const wait = this.#wait;
    if (wait !== false && this.#actual < this.#expected) {
      const { promise, resolve, reject } = Promise.withResolvers<void>();
      const giveUp = (): void =>
        reject(
          failure(
            `plan timed out after ${wait}ms with ${this.#actual} assertions when expecting ${this.#expected}`,
            "testTimeoutFailure",
          ),
        );
      const timer = wait === true ? undefined : setTimeout(giveUp, wait);
      this.#onComplete = resolve;
      await promise;
      timer?.close();
    }
    if (this.#actual === this.#expected) return;
    throw failure(`plan expected ${this.#expected} assertions but received ${this.#actual}`, "testCodeFailure");
  }
}
