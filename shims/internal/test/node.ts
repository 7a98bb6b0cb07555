// The tree of tests. Each node runs its children, as many at a time as it allows, and their results
// are reported in the order of their declaration whatever order they finish in.

import { now } from "binding:kernel";
import assert from "assert";
import { ERR_INVALID_ARG_VALUE } from "internal/errors";
import { Queue } from "internal/queue";
import { abortFailure, activities, type Activity, callBody, concurrencyOf, enforce } from "internal/test/call";
import { type Hook, type HookKind, type Limits, limitsOf, runHook } from "internal/test/call";
import { SuiteContext, TestContext } from "internal/test/context";
import { type Emit, type EventData, millisecondsSince, type Place } from "internal/test/events";
import { type Failure, failure, isCancellation, isFailure } from "internal/test/failure";
import type { MockTracker } from "internal/test/mock";
import { Plan } from "internal/test/plan";
import { isSelected, type Selection } from "internal/test/selection";
import { nextTick } from "internal/ticks";
import { isRegExp } from "internal/util/types";
import { assertFunction, assertObject } from "internal/validate";
import { AbortController } from "internal/web/abort";

/** What the nodes of one tree share. */
export interface Session {
  emit: Emit;
  selection: Selection;
  /** The file whose tests are being declared. */
  file: string | undefined;
  lastId: number;
  /** Called whenever the root has nothing left to run. */
  onIdle(): void;
}

export type Options = Record<string, unknown>;
type Mark = string | boolean | undefined;

const markOf = (value: unknown): Mark =>
  typeof value === "string" && value ? value : value || value === "" ? true : undefined;

function parseExpectation(value: unknown): { label: Mark; match?: unknown } | undefined {
  if (value === undefined || value === false) return undefined;
  if (typeof value === "function" || isRegExp(value)) return { label: true, match: value };
  if (typeof value !== "object" || value === null) return { label: markOf(value) };
  const keys = Object.keys(value);
  if (keys.length === 0 && !(value instanceof Error))
    throw new ERR_INVALID_ARG_VALUE("options.expectFailure", value, "must not be an empty object");
  const { label, match } = value as Options;
  return keys.length > 0 && keys.every((key) => key === "label" || key === "match")
    ? { label: markOf(label) ?? true, match }
    : { label: true, match: value };
}

export class TestNode {
  readonly session: Session;
  readonly parent: TestNode | undefined;
  readonly type: "test" | "suite";
  readonly name: string;
  readonly filePath: string | undefined;
  readonly children: TestNode[] = [];
  readonly diagnostics: string[] = [];
  readonly context: object;
  readonly only: unknown;
  /** Whether a test that was declared below is marked `only`, and whether `runOnly` was called. */
  holdsOnly = false;
  runsOnly = false;
  skip: Mark;
  todo: Mark;
  error: Failure | undefined;
  plan: Plan | undefined;
  mock: MockTracker | undefined;
  state: "declared" | "running" | "ending" | "finished" | "dropped" = "declared";

  #body: Function | undefined;
  #place: Place;
  #limits: Limits;
  #concurrency: number;
  #expectation: ReturnType<typeof parseExpectation>;
  #id: number;
  #nesting: number;
  #number = 0;
  #duration = 0;
  #hooks: Hook[] = [];
  #controller: AbortController | undefined;
  #activity: Activity;
  /** A suite's body, which declares its tests, and the `before` hooks so far. */
  #declaring: Promise<unknown> | undefined;
  #preparing: Promise<Failure | undefined> | undefined;
  #stopped = Promise.withResolvers<void>();
  #finished = Promise.withResolvers<void>();
  #waiting = new Queue<TestNode>();
  #isOpen = false;
  #runningCount = 0;
  #startedCount = 0;
  #reportedCount = 0;
  #isAnnounced = false;

  constructor(
    session: Session,
    parent: TestNode | undefined,
    type: "test" | "suite",
    name: string,
    options: Options,
    body?: Function,
    place: Place = {},
  ) {
    const limits = limitsOf(options);
    this.session = session;
    this.parent = parent;
    this.type = type;
    this.name = name;
    this.filePath = parent?.parent ? parent.filePath : session.file;
    this.#limits = { ...limits, timeout: limits.timeout ?? (parent && parent.#limits.timeout) };
    this.#concurrency = concurrencyOf(options.concurrency, Infinity) ?? (parent ? parent.#concurrency : 1);
    this.#expectation = parseExpectation(options.expectFailure) ?? (parent && parent.#expectation);
    this.only = options.only;
    this.skip = markOf(options.skip);
    this.todo = markOf(options.todo) ?? parent?.todo;
    if (options.plan !== undefined) this.plan = new Plan(options.plan);
    this.#body = this.skip === undefined ? body : undefined;
    this.#place = place;
    this.#id = parent ? ++session.lastId : 0;
    this.#nesting = parent ? parent.#nesting + 1 : -1;
    this.#activity = { node: this, label: `Test "${name}"`, place, isOver: false, fail: (error) => this.stop(error) };
    this.context = type === "suite" ? new SuiteContext(this) : new TestContext(this);
  }

  get root(): TestNode {
    return this.parent?.root ?? this;
  }

  /** The names from the outermost suite down to this. */
  get path(): string[] {
    return this.parent ? [...this.parent.path, this.name] : [];
  }

  get signal(): AbortController["signal"] {
    return (this.#controller ??= new AbortController()).signal;
  }

  get isIdle(): boolean {
    return this.#runningCount === 0 && this.#waiting.length === 0;
  }

  /** `args` are `[name][, options][, body]`. Resolves once the child has finished, or at once in a suite. */
  declare(type: "test" | "suite", args: unknown[], place: Place, overrides?: Options): Promise<void> {
    const body = args.find((arg) => typeof arg === "function") as Function | undefined;
    const options: Options = { ...(args.find((arg) => typeof arg === "object") as Options), ...overrides };
    const name =
      [args[0], options.name, body?.name].find((choice) => typeof choice === "string" && choice !== "") ??
      "<anonymous>";
    const isLate = this.state === "ending" || this.state === "finished";
    const parent = isLate ? this.root : this;
    const child = new TestNode(this.session, parent, type, name as string, options, body, place);
    if (isLate && parent !== this)
      child.stop(failure("test could not be started because its parent finished", "parentAlreadyFinished"));
    parent.#adopt(child);
    return parent.type === "suite" ? Promise.resolve() : child.#finished.promise;
  }

  #adopt(child: TestNode): void {
    const { selection } = this.session;
    this.children.push(child);
    this.#waiting.push(child);
    if (child.only && selection.only === "ignored")
      child.diagnostics.push("'only' and 'runOnly' require the --test-only command-line option.");
    else if (child.only) this.#noteOnly();
    if (child.type === "suite" || isSelected(child, selection)) child.#emit("test:enqueue", { type: child.type });
    if (child.type === "suite") child.#declareChildren();
    this.#startWaiting();
  }

  #noteOnly(): void {
    if (this.type === "test" && this.parent) return;
    this.holdsOnly = true;
    if (this.parent) this.parent.#noteOnly();
  }

  #declareChildren(): void {
    const call = async (): Promise<unknown> =>
      activities.run(this.#activity, () => this.#body?.call(this.context, this.context));
    this.#declaring = call().catch((error) => this.stop(failure(error, "testCodeFailure")));
  }

  async #whenDeclared(): Promise<void> {
    await Promise.race([this.#declaring, this.#stopped.promise]);
    for (const child of this.children) if (child.type === "suite") await child.#whenDeclared();
  }

  addHook(kind: HookKind, body: unknown, options: unknown = {}, place: Place): void {
    assertFunction(body, "fn");
    assertObject(options, "options");
    const hook = { kind, body, place, ...limitsOf(options) };
    this.#hooks.push(hook);
    // A test is under way already. A suite's hooks wait for its turn.
    if (kind !== "before" || this.type === "suite") return;
    const earlier = this.#preparing;
    const isTurn = this.#ownHooks("before").every((other) => other === hook || other.hasReturned);
    const started = isTurn ? runHook(hook, this) : undefined;
    this.#preparing = Promise.resolve(earlier).then((error) => error ?? started ?? runHook(hook, this));
  }

  #ownHooks(kind: HookKind): Hook[] {
    return this.#hooks.filter((hook) => hook.kind === kind);
  }

  /** `beforeEach` hooks run from the outside in, and `afterEach` hooks back out. */
  #inheritedHooks(kind: HookKind): Hook[] {
    if (!this.parent) return [];
    const [outer, inner] = [this.parent.#inheritedHooks(kind), this.parent.#ownHooks(kind)];
    return kind === "beforeEach" ? [...outer, ...inner] : [...inner, ...outer];
  }

  async #runHooks(hooks: Hook[]): Promise<void> {
    for (const hook of hooks) {
      const error = await runHook(hook, this);
      this.error ??= error;
      if (error) return;
    }
  }

  /** For the root: runs the `after` hooks that have not run yet. */
  async cleanUp(): Promise<void> {
    const hooks = this.#ownHooks("after");
    this.#hooks = this.#hooks.filter((hook) => hook.kind !== "after");
    this.error ??= await this.#preparing;
    await this.#runHooks(hooks);
  }

  /** Lets the children run. */
  open(): void {
    this.#isOpen = true;
    this.#startWaiting();
  }

  #startWaiting(): void {
    while (this.#isOpen && this.#runningCount < this.#concurrency && this.#waiting.length > 0) {
      this.#runningCount++;
      void this.#waiting
        .shift()!
        .#run()
        .then(() => {
          this.#runningCount--;
          this.#startWaiting();
          if (!this.parent && this.isIdle) this.session.onIdle();
        });
    }
  }

  /** Fails the test and stops waiting for its body. */
  stop(error: Failure): void {
    this.error ??= error;
    this.#stopped.resolve();
    if (isCancellation(error)) (this.#controller ??= new AbortController()).abort();
  }

  /** Stops every test that has not finished. */
  cancelChildren(error: () => Failure): void {
    for (const child of this.children) {
      if (child.state !== "finished" && child.state !== "dropped") child.stop(error());
      child.cancelChildren(error);
    }
  }

  async #run(): Promise<void> {
    const parent = this.parent!;
    if (this.type === "suite") await this.#whenDeclared();
    if (!isSelected(this, this.session.selection)) return this.#finish("dropped");
    this.#number = ++parent.#startedCount;
    this.#emit("test:dequeue", { type: this.type });
    const { signal } = this.#limits;
    if (signal?.aborted) this.stop(abortFailure(signal));
    const start = now();
    const isRun = !this.error && this.skip === undefined;
    this.state = "running";
    if (isRun) {
      const lift = enforce(this.#limits, (error) => this.stop(error));
      await Promise.race([this.#perform(), this.#stopped.promise]);
      lift();
      this.#judgeExpectation();
    }
    await this.#endChildren();

    if (isRun) {
      const inherited = this.type === "test" ? this.#inheritedHooks("afterEach") : [];
      await this.#runHooks(inherited);
      await this.#runHooks(this.#ownHooks("after"));
      this.#duration = millisecondsSince(start);
    }
    (this.#controller ??= new AbortController()).abort();
    this.mock?.reset();
    this.#finish("finished");
  }

  async #perform(): Promise<void> {
    // It awaits only what there is, so that a plain subtest starts before `t.test` returns.
    for (let outer = this.parent; outer; outer = outer.parent)
      if (outer.#preparing) this.error ??= await outer.#preparing;
    const hooks = this.type === "suite" ? this.#ownHooks("before") : this.#inheritedHooks("beforeEach");
    if (hooks.length > 0 && !this.error) await this.#runHooks(hooks);
    if (this.error) return;
    this.open();
    try {
      if (this.type === "suite") for (const child of this.children) await child.#finished.promise;
      else if (this.#body) await callBody(this.#body, this.context, this.#activity);
      if (this.#preparing) this.error ??= await this.#preparing;
      await this.plan?.verify();
    } catch (error) {
      if (this.state === "running") this.error ??= isFailure(error) ? error : failure(error, "testCodeFailure");
    }
  }

  #judgeExpectation(): void {
    if (!this.#expectation || this.type === "suite") return;
    const { error } = this;
    const { match } = this.#expectation;
    this.error = error ? undefined : failure("test was expected to fail but passed", "expectedFailure");
    if (!error || match === undefined) return;
    try {
      assert.throws.call(
        undefined,
        () => {
          throw error.cause;
        },
        match,
      );
    } catch (mismatch) {
      this.error = failure(mismatch, "testCodeFailure");
    }
  }

  async #endChildren(): Promise<void> {
    this.#activity.isOver = true;
    // Children that have only their own bookkeeping left are not late.
    if (!this.isIdle && !this.error) await new Promise<void>((resolve) => nextTick(resolve));
    this.state = "ending";
    if (this.children.length === 0) return;
    for (const child of this.children) {
      if (child.state !== "dropped" && !child.#activity.isOver) {
        child.stop(failure("test did not finish before its parent and was cancelled", "cancelledByParent"));
      }
    }
    this.open();
    for (const child of this.children) await child.#finished.promise;
    const count = this.children.filter(
      (child) => child.state === "finished" && child.error && child.todo === undefined,
    ).length;
    if (count > 0) this.error ??= failure(`${count} subtest${count > 1 ? "s" : ""} failed`, "subtestsFailed");
  }

  #finish(state: "finished" | "dropped"): void {
    this.state = state;
    if (state === "finished") this.#emit("test:complete", this.#result({ passed: !this.error }));
    this.root.#reportChildren();
    this.#finished.resolve();
  }

  #emit(type: string, fields: EventData): void {
    this.session.emit(type, { name: this.name, nesting: this.#nesting, testId: this.#id, ...fields, ...this.#place });
  }

  #result(more?: object): EventData {
    const { skip, todo, error } = this;
    const expectFailure = this.#expectation?.label;
    const mark = skip !== undefined ? { skip } : todo !== undefined ? { todo } : expectFailure && { expectFailure };
    return {
      testNumber: this.#number,
      details: { duration_ms: this.#duration, type: this.type, ...(error && { error }), ...more },
      ...mark,
    };
  }

  #announce(): void {
    if (this.#isAnnounced || !this.parent) return;
    this.#isAnnounced = true;
    this.parent.#announce();
    this.#emit("test:start", {});
  }

  #reportChildren(): void {
    for (; this.#reportedCount < this.children.length; this.#reportedCount++) {
      const child = this.children[this.#reportedCount];
      if (child.state === "dropped") continue;
      child.#reportChildren();
      if (child.state !== "finished") return;
      child.#report();
    }
  }

  #report(): void {
    const { emit } = this.session;
    this.#announce();
    if (this.#startedCount > 0)
      emit("test:plan", { nesting: this.#nesting + 1, count: this.#startedCount, ...this.#place });
    this.#emit(this.error ? "test:fail" : "test:pass", this.#result());
    for (const message of this.diagnostics)
      emit("test:diagnostic", { nesting: this.#nesting, message, level: "info", ...this.#place });
  }
}
