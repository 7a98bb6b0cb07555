// The object that the body of a test, suite or hook is given.

import assert from "assert";
import { makeOk } from "internal/assert/values";
import { process } from "internal/process/object";
import { type HookKind, placeOfCaller } from "internal/test/call";
import { failure } from "internal/test/failure";
import { MockTracker } from "internal/test/mock";
import type { TestNode } from "internal/test/node";
import { Plan } from "internal/test/plan";
import { snapshotAssertions } from "internal/test/snapshot";
import { setTimeout, TIMEOUT_MAX } from "internal/timers";
import { assertFunction, assertNumber, assertObject, assertString } from "internal/validate";

const NOT_ASSERTIONS = ["Assert", "AssertionError", "CallTracker", "strict"];
const registered = new Map<string, Function>();

export function register(name: unknown, assertion: unknown): void {
  assertString(name, "name");
  assertFunction(assertion, "fn");
  registered.set(name, assertion);
}

let nodeOf: (context: SuiteContext) => TestNode;

export class SuiteContext {
  #node: TestNode;

  static {
    nodeOf = (context) => context.#node;
  }

  constructor(node: TestNode) {
    this.#node = node;
  }

  get signal(): TestNode["signal"] {
    return this.#node.signal;
  }

  get name(): string {
    return this.#node.name;
  }

  get filePath(): string | undefined {
    return this.#node.filePath;
  }

  get fullName(): string {
    return this.#node.path.join(" > ") || this.name;
  }

  get passed(): boolean {
    return !this.#node.error;
  }

  get attempt(): number {
    return 0;
  }

  diagnostic(message: string): void {
    this.#node.diagnostics.push(message);
  }
}

function hookAdder(kind: HookKind): (this: TestContext, body: unknown, options?: unknown) => void {
  return function add(body, options) {
    nodeOf(this).addHook(kind, body, options, placeOfCaller(add));
  };
}

export class TestContext extends SuiteContext {
  #assert: Record<string, Function> | undefined;

  get error(): unknown {
    return nodeOf(this).error ?? null;
  }

  get workerId(): number | undefined {
    return Number(process.env.NODE_TEST_WORKER_ID) || undefined;
  }

  get mock(): MockTracker {
    return (nodeOf(this).mock ??= new MockTracker());
  }

  get assert(): Record<string, Function> {
    if (this.#assert) return this.#assert;
    const standard = Object.entries(assert).filter(([name]) => !NOT_ASSERTIONS.includes(name)) as [string, Function][];
    const counted: Record<string, Function> = Object.create(null);
    for (const [name, assertion] of [...standard, ...Object.entries(snapshotAssertions), ...registered]) {
      counted[name] = (...args: unknown[]): unknown => {
        nodeOf(this).plan?.count();
        return Reflect.apply(assertion === assert ? makeOk(name, counted[name]) : assertion, this, args);
      };
    }
    return (this.#assert = counted);
  }

  plan(count: unknown, options?: unknown): void {
    if (nodeOf(this).plan) throw failure("cannot set plan more than once", "testCodeFailure");
    nodeOf(this).plan = new Plan(count, options);
  }

  runOnly(value: unknown): void {
    nodeOf(this).runsOnly = !!value;
  }

  skip(message?: string): void {
    nodeOf(this).skip = message || true;
  }

  todo(message?: string): void {
    nodeOf(this).todo = message || true;
  }

  test(...args: unknown[]): Promise<void> {
    nodeOf(this).plan?.count();
    return nodeOf(this).declare("test", args, placeOfCaller(TestContext.prototype.test));
  }

  waitFor(condition: unknown, options: unknown = {}): Promise<unknown> {
    assertFunction(condition, "condition");
    assertObject(options, "options");
    const { interval = 50, timeout = 1000 } = options;
    assertNumber(interval, "options.interval", 0, TIMEOUT_MAX);
    assertNumber(timeout, "options.timeout", 0, TIMEOUT_MAX);
    return new Promise((resolve, reject) => {
      let last: ErrorOptions | undefined;
      let retry: { close(): unknown } | undefined;
      let isOver = false;
      const deadline = setTimeout(() => {
        isOver = true;
        retry?.close();
        reject(new Error("waitFor() timed out", last));
      }, timeout);
      const attempt = async (): Promise<void> => {
        try {
          resolve(await condition());
          deadline.close();
        } catch (cause) {
          last = { cause };
          if (!isOver) retry = setTimeout(attempt, interval);
        }
      };
      void attempt();
    });
  }
}

for (const kind of ["before", "after", "beforeEach", "afterEach"] as const) {
  Object.defineProperty(TestContext.prototype, kind, { value: hookAdder(kind), writable: true, configurable: true });
}
