import { type HookKind, placeOfCaller } from "internal/test/call";
import { register } from "internal/test/context";
import { currentNode } from "internal/test/harness";
import { MockTracker } from "internal/test/mock";
import type { Options } from "internal/test/node";
import { run } from "internal/test/run";
import { snapshot } from "internal/test/snapshot";

type Declare = (...args: unknown[]) => Promise<void>;

function declarer(type: "test" | "suite", overrides?: Options): Declare {
  const test: Declare = (...args) => currentNode().declare(type, args, placeOfCaller(test), overrides);
  return test;
}

function withVariants(type: "test" | "suite"): Declare {
  const variants = ["expectFailure", "skip", "todo", "only"].map((name) => [name, declarer(type, { [name]: true })]);
  return Object.assign(declarer(type), Object.fromEntries(variants));
}

function hookAdder(kind: HookKind): (body: unknown, options?: unknown) => void {
  const add = (body: unknown, options?: unknown): void =>
    currentNode().addHook(kind, body, options, placeOfCaller(add));
  return add;
}

const [test, suite] = [withVariants("test"), withVariants("suite")];

export default Object.assign(test, {
  after: hookAdder("after"),
  afterEach: hookAdder("afterEach"),
  before: hookAdder("before"),
  beforeEach: hookAdder("beforeEach"),
  describe: suite,
  it: test,
  run,
  suite,
  test,
  mock: new MockTracker(),
  snapshot,
  assert: { register },
});
