// Runs one test file in a process of its own.

import { now } from "binding:kernel";
import { spawn } from "internal/child_process/spawn";
import { DEPENDENCY_VARIABLE, readLines } from "internal/cli/dependencies";
import { resolve } from "internal/path/posix";
import { process } from "internal/process/object";
import type { Readable } from "internal/stream/readable";
import { abortFailure, enforce } from "internal/test/call";
import { type Emit, type EventData, millisecondsSince, type TestEvent } from "internal/test/events";
import { type Failure, failure } from "internal/test/failure";
import { parseLine } from "internal/test/transport";
import type { SignalLike } from "internal/validate";

export interface Launch {
  cwd: string;
  execArgv: string[];
  argv: string[];
  env: Record<string, string | undefined>;
  signal: SignalLike | undefined;
  /** In watch mode, hears of each file that a test file loads. */
  onDependency?(testFile: string, path: string): void;
}

export class FileRun {
  readonly name: string;
  #launch: Launch;
  #identity: EventData;
  /** Its events wait here until the files before it have been reported. */
  #held: TestEvent[] = [];
  #emit: Emit = (type, data) => void this.#held.push({ type, data });
  #hasResults = false;
  #hasFailures = false;

  constructor(name: string, testId: number, launch: Launch) {
    this.name = name;
    this.#launch = launch;
    this.#identity = { name, nesting: 0, testId, line: 1, column: 1, file: resolve(launch.cwd, name) };
  }

  announce(type: string, emit: Emit): void {
    emit(type, { ...this.#identity, type: "test" });
  }

  /** Passes on what it has held back, and from now on each event as it comes. */
  reportTo(emit: Emit): void {
    this.#emit = emit;
    for (const { type, data } of this.#held.splice(0)) emit(type, data);
  }

  #onOutput(line: string): void {
    const [message, event] = parseLine(line);
    if (message) this.#emit("test:stdout", { file: this.name, message });
    if (!event) return;
    const { type, data } = event;
    this.#hasResults ||= type === "test:pass" || type === "test:fail";
    this.#hasFailures ||= type === "test:fail" && data.nesting === 0 && data.todo === undefined;
    this.#emit(type, data);
  }

  #execute(workerId: number): Promise<Failure | undefined> {
    const { cwd, execArgv, argv, env, signal, onDependency } = this.#launch;
    if (signal?.aborted) return Promise.resolve(abortFailure(signal));
    const child = spawn(process.execPath, [...execArgv, this.name, ...argv], {
      cwd,
      stdio: onDependency ? ["ignore", "pipe", "pipe", "pipe"] : ["ignore", "pipe", "pipe"],
      env: {
        ...env,
        NODE_TEST_CONTEXT: "child-v8",
        NODE_TEST_WORKER_ID: `${workerId}`,
        [DEPENDENCY_VARIABLE]: onDependency && "3",
      },
    });
    const [, stdout, stderr, dependencies] = (child.stdio ?? []) as Readable[];
    if (stdout) readLines(stdout, (line) => this.#onOutput(line));
    if (stderr) readLines(stderr, (message) => this.#emit("test:stderr", { file: this.name, message }));
    if (dependencies) readLines(dependencies, (line) => onDependency!(this.name, line.trimEnd()));
    let error: Failure | undefined;
    const lift = enforce({ signal }, (aborted) => {
      error = aborted;
      child.kill("SIGKILL");
    });
    child.on("error", (cause: unknown) => (error ??= failure(cause, "testCodeFailure")));
    return new Promise((done) => {
      child.on("close", (exitCode: number | null, killer: string | null) => {
        lift();
        if (exitCode !== 0)
          error ??= Object.assign(failure("test failed", this.#hasFailures ? "subtestsFailed" : "testCodeFailure"), {
            exitCode,
            signal: killer,
          });
        done(error);
      });
    });
  }

  async run(workerId: number): Promise<void> {
    const start = now();
    const error = await this.#execute(workerId);
    const details = { duration_ms: millisecondsSince(start), type: "test", ...(error && { error }) };
    const result = { ...this.#identity, testNumber: this.#identity.testId };
    this.#emit("test:complete", { ...result, details: { ...details, passed: !error } });
    // The file counts as a test only if its own tests do not tell the story.
    if (error ? error.failureType === "subtestsFailed" : this.#hasResults) return;
    this.#emit("test:start", this.#identity);
    this.#emit(error ? "test:fail" : "test:pass", { ...result, details });
  }
}

/** Runs up to `concurrency` files at a time, and reports them in order. */
export async function runFiles(names: string[], concurrency: number, launch: Launch, emit: Emit): Promise<void> {
  const runs = names.map((name, index) => ({
    file: new FileRun(name, index + 1, launch),
    over: Promise.withResolvers<void>(),
  }));
  for (const { file } of runs) file.announce("test:enqueue", emit);
  const unstarted = runs.values();
  const work = async (workerId: number): Promise<void> => {
    for (const { file, over } of unstarted) {
      file.announce("test:dequeue", emit);
      await file.run(workerId).then(over.resolve, over.reject);
    }
  };
  for (let id = 1; id <= Math.min(concurrency, runs.length); id++) void work(id);
  for (const { file, over } of runs) {
    file.reportTo(emit);
    await over.promise;
  }
}
