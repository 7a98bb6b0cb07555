// The events that reporters read, and the totals at their end.

import { now } from "binding:kernel";
import { Readable } from "internal/stream/readable";
import { type Failure, isCancellation } from "internal/test/failure";

export interface Place {
  file?: string;
  line?: number;
  column?: number;
}

export interface EventData extends Place {
  name?: string;
  nesting?: number;
  testNumber?: number;
  testId?: number;
  type?: string;
  details?: { duration_ms: number; type: string; error?: Failure; passed?: boolean };
  skip?: string | boolean;
  todo?: string | boolean;
  expectFailure?: string | boolean;
  message?: string;
  level?: "info" | "warn" | "error";
  count?: number;
  counts?: Counts;
  success?: boolean;
  duration_ms?: number;
}

export interface TestEvent {
  type: string;
  data: EventData;
}

export type Emit = (type: string, data: EventData) => void;
type Counts = Record<"tests" | "failed" | "passed" | "cancelled" | "skipped" | "todo" | "topLevel" | "suites", number>;

export const millisecondsSince = (start: number): number => Math.round((now() - start) * 1e6) / 1e6;

export class TestsStream extends Readable {
  constructor() {
    super({ objectMode: true, highWaterMark: Number.MAX_SAFE_INTEGER, read() {} });
  }

  report: Emit = (type, data) => {
    if (this._readableState.ended) return;
    this.emit(type, data);
    this.push({ type, data });
  };
}

/** Counts the results that pass through it. */
export class Tally {
  readonly counts: Counts = {
    tests: 0,
    failed: 0,
    passed: 0,
    cancelled: 0,
    skipped: 0,
    todo: 0,
    topLevel: 0,
    suites: 0,
  };
  success = true;
  #start = now();
  #emit: Emit;

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  emit: Emit = (type, data) => {
    if (type === "test:pass" || type === "test:fail") this.#count(data);
    this.#emit(type, data);
  };

  #count(data: EventData): void {
    const { counts } = this;
    const { error, type } = data.details!;
    if (data.nesting === 0) data.testNumber = ++counts.topLevel;
    if (error && data.todo === undefined && data.skip === undefined) this.success = false;
    if (type === "suite") return void counts.suites++;
    counts.tests++;
    if (data.skip !== undefined) counts.skipped++;
    else if (data.todo !== undefined) counts.todo++;
    else counts[isCancellation(error) ? "cancelled" : error ? "failed" : "passed"]++;
  }

  /** For a file that runs under `node --test`, whose parent prints the totals, `file` is its path. */
  summarize(file?: string): void {
    const { counts, success } = this;
    const { tests, suites, passed: pass, failed: fail, cancelled, skipped, todo } = counts;
    const duration_ms = millisecondsSince(this.#start);
    if (file === undefined) {
      this.#emit("test:plan", { nesting: 0, count: counts.topLevel });
      for (const [name, count] of Object.entries({
        tests,
        suites,
        pass,
        fail,
        cancelled,
        skipped,
        todo,
        duration_ms,
      })) {
        this.#emit("test:diagnostic", { nesting: 0, message: `${name} ${count}`, level: "info" });
      }
    }
    this.#emit("test:summary", { success, counts, duration_ms, file });
  }
}
