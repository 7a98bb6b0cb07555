// The reporters for people: `spec` and `dot`.

import { relative } from "internal/path/posix";
import { process } from "internal/process/object";
import { Transform } from "internal/stream/transform";
import type { EventData, TestEvent } from "internal/test/events";
import { type MaybeTerminal, shouldColorize } from "internal/util/colorize";
import { inspect } from "internal/util/inspect";

const COLORS = { red: 31, green: 32, yellow: 33, blue: 34, gray: 90 };
const LEVEL_COLORS = { info: "blue", warn: "yellow", error: "red" } as const;
const MIN_DOTS_PER_LINE = 20;

const hasColors = (): boolean => shouldColorize(process.stdout as MaybeTerminal);
const paint = (color: keyof typeof COLORS, text: string): string =>
  hasColors() ? `\x1b[${COLORS[color]}m${text}\x1b[39m` : text;
const indent = (data: EventData): string => "  ".repeat(data.nesting!);

function headline({ name, details, skip, todo, expectFailure }: EventData): string {
  const { error, duration_ms } = details!;
  const note = (mark: string | boolean | undefined, word: string): string =>
    mark === undefined ? "" : ` # ${mark === true ? word : mark}`;
  const time = duration_ms ? ` ${paint("gray", `(${duration_ms}ms)`)}` : "";
  const rest = `${time}${note(skip, "SKIP")}${note(todo, "TODO")}${note(expectFailure, "EXPECTED FAILURE")}`;
  if (skip !== undefined) return paint("gray", `﹣ ${name}`) + rest;
  if (!error) return paint("green", `✔ ${name}`) + rest;
  return (todo === undefined ? paint("red", `✖ ${name}`) : paint("yellow", `⚠ ${name}`)) + rest;
}

function explanation(data: EventData): string {
  const { error } = data.details!;
  const shown = inspect(error!.code === "ERR_TEST_FAILURE" ? error!.cause : error, {
    colors: hasColors(),
    breakLength: Infinity,
  });
  return `${headline(data)}\n${shown.replace(/^/gm, "  ")}\n`;
}

class SpecReporter extends Transform {
  /** Tests that have started. A heading is printed only for those that turn out to have children. */
  #unprinted: EventData[] = [];
  #failures: EventData[] = [];

  constructor() {
    super({ writableObjectMode: true });
  }

  #format({ type, data }: TestEvent): string | undefined {
    if (type === "test:start") return void this.#unprinted.push(data);
    if (type === "test:stdout" || type === "test:stderr") return data.message;
    if (type === "test:diagnostic")
      return `${paint(LEVEL_COLORS[data.level ?? "info"], `${indent(data)}ℹ ${data.message}`)}\n`;
    if (type === "test:summary" && data.file === undefined) return this.#takeFailures();
    if (type !== "test:pass" && type !== "test:fail") return undefined;
    if (type === "test:fail" && data.details!.error?.failureType !== "subtestsFailed") this.#failures.push(data);
    const parents = this.#unprinted.splice(0).filter((started) => started.nesting! < data.nesting!);
    return `${parents.map((parent) => `${indent(parent)}▶ ${parent.name}\n`).join("")}${indent(data)}${headline(data)}\n`;
  }

  #takeFailures(): string {
    const place = ({ file, line, column }: EventData): string =>
      file ? `test at ${relative(".", file)}:${line}:${column}\n` : "";
    const reports = this.#failures.splice(0).map((data) => place(data) + explanation(data));
    return reports.length > 0 ? `\n${paint("red", "✖ failing tests:")}\n\n${reports.join("\n")}` : "";
  }

  override _transform(event: unknown, _encoding: string, done: (error: null, text?: string) => void): void {
    done(null, this.#format(event as TestEvent) || undefined);
  }

  override _flush(done: (error: null, text?: string) => void): void {
    done(null, this.#takeFailures() || undefined);
  }
}

/** Works with and without `new`, and as a stage of `compose`. */
export function spec(): Transform {
  return new SpecReporter();
}

export async function* dot(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  const width = Math.max((process.stdout as { columns?: number }).columns ?? 0, MIN_DOTS_PER_LINE);
  const failures: EventData[] = [];
  let count = 0;
  for await (const { type, data } of events) {
    if (type !== "test:pass" && type !== "test:fail") continue;
    if (type === "test:fail") failures.push(data);
    yield type === "test:pass" ? paint("green", ".") : paint("red", "X");
    if (++count % width === 0) yield "\n";
  }
  yield "\n";
  if (failures.length > 0) yield `\n${paint("red", "Failed tests:")}\n\n${failures.map(explanation).join("")}`;
}
