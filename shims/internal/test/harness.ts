// The root of this process's tests: it starts them, hears of stray errors, and ends with the totals.

import { getListOption, getOption } from "internal/options";
import { relative } from "internal/path/posix";
import { exit, setExitCode } from "internal/process/exit";
import { process } from "internal/process/object";
import { handleUncaught, type Origin } from "internal/process/uncaught";
import { activities } from "internal/test/call";
import { declineCoverageFlags } from "internal/test/coverage";
import { type Emit, Tally, TestsStream } from "internal/test/events";
import { failure } from "internal/test/failure";
import { TestNode } from "internal/test/node";
import { attachReporters } from "internal/test/reporting";
import { type Selection, toPatterns } from "internal/test/selection";
import { sendToParent } from "internal/test/transport";
import { setImmediate } from "internal/timers";
import { inspect } from "internal/util/inspect";

export const isChild = (): boolean => process.env.NODE_TEST_CONTEXT === "child-v8";

let current: Harness | undefined;

export class Harness {
  readonly root: TestNode;
  readonly tally: Tally;
  /** Resolves when the tests and the root's `after` hooks are over, for the time being. */
  onSettled: () => void = () => {};
  #hasStarted = false;
  #listeners = {
    uncaughtException: (error: unknown) => this.#onStrayError(error, "uncaughtException"),
    unhandledRejection: (error: unknown) => this.#onStrayError(error, "unhandledRejection"),
    beforeExit: () => this.#onDrained(),
  };
  #onEnd: () => void;

  constructor(emit: Emit, selection: Selection, timeout: unknown, onEnd: () => void) {
    this.tally = new Tally(emit);
    this.#onEnd = onEnd;
    const session = {
      emit: this.tally.emit,
      selection,
      file: process.argv[1],
      lastId: 0,
      onIdle: () => this.#onIdle(),
    };
    this.root = new TestNode(session, undefined, "test", "<root>", { timeout });
    for (const [type, listener] of Object.entries(this.#listeners)) process.on(type, listener);
  }

  start(): void {
    this.#hasStarted = true;
    this.root.open();
    if (this.root.isIdle && this.root.children.length === 0) this.#onIdle();
  }

  /** Code that awaited a test gets the chance to declare the next one first. */
  #onIdle(): void {
    setImmediate(async () => {
      if (!this.root.isIdle || this.root.children.length === 0) return;
      await this.root.cleanUp();
      this.onSettled();
    });
  }

  #onDrained(): void {
    if (this.root.isIdle) return void this.root.cleanUp().then(() => this.end());
    const why = "Promise resolution is still pending but the event loop has already resolved";
    this.root.cancelChildren(() => failure(why, "cancelledByParent"));
    setImmediate(() => this.end());
  }

  #onStrayError(error: unknown, origin: Origin): void {
    const activity = activities.getStore();
    if (activity && !activity.isOver) return activity.fail(failure(error, origin));
    if (!activity && !this.#hasStarted) {
      // The file itself failed to load.
      this.#detach();
      return handleUncaught(error, origin);
    }
    const { file = "", line, column } = activity?.place ?? {};
    const who = activity ? `${activity.label} at ${relative(".", file)}:${line}:${column}` : "A resource";
    const effect = activity ? "and would have caused the test to fail, but instead triggered an" : "which triggered an";
    const shown = error instanceof Error ? String(error) : inspect(error);
    this.root.diagnostics.push(
      `Error: ${who} generated asynchronous activity after the test ended. This activity created the error "${shown}" ${effect} ${origin} event${activity ? "" : ", caught by the test runner"}.`,
    );
    this.tally.success = false;
  }

  #detach(): void {
    for (const [type, listener] of Object.entries(this.#listeners)) process.off(type, listener);
  }

  end(): void {
    const { root, tally } = this;
    if (root.state === "finished") return;
    root.state = "finished";
    this.#detach();
    if (root.error) {
      const data = { name: root.filePath ?? root.name, nesting: 0, file: root.filePath, line: 1, column: 1 };
      tally.emit("test:start", data);
      tally.emit("test:fail", { ...data, details: { duration_ms: 0, type: "test", error: root.error } });
    }
    for (const message of root.diagnostics) tally.emit("test:diagnostic", { nesting: 0, message, level: "info" });
    this.#onEnd();
  }
}

export function selectionFromFlags(): Selection {
  return {
    only: getOption("--test-only") ? "required" : isChild() ? "ignored" : "honoured",
    names: toPatterns(getListOption("--test-name-pattern"), "--test-name-pattern"),
    skips: toPatterns(getListOption("--test-skip-pattern"), "--test-skip-pattern"),
  };
}

/** The harness of a file that is run as a program, by `node` or by `node --test`. */
function createOwnHarness(): Harness {
  declineCoverageFlags();
  const stream = isChild() ? undefined : new TestsStream();
  const reported = stream && attachReporters(stream);
  const harness: Harness = new Harness(
    stream?.report ?? sendToParent,
    selectionFromFlags(),
    getOption("--test-timeout") || undefined,
    () => {
      harness.tally.summarize(stream ? undefined : process.argv[1]);
      stream?.push(null);
      if (!harness.tally.success) setExitCode(1);
    },
  );
  if (getOption("--test-force-exit")) {
    harness.onSettled = async () => {
      harness.end();
      await reported;
      exit();
    };
  }
  void Promise.resolve().then(() => harness.start());
  return harness;
}

export function setHarness(harness: Harness): void {
  current = harness;
}

/** The node that `test()` and the hooks add to. */
export function currentNode(): TestNode {
  return activities.getStore()?.node ?? (current ??= createOwnHarness()).root;
}
