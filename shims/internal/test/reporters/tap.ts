// The Test Anything Protocol, version 13.

import type { EventData, TestEvent } from "internal/test/events";
import { inspect } from "internal/util/inspect";
import { isDate } from "internal/util/types";

const escape = (text: unknown): string =>
  String(text)
    .replace(/[\\#]/g, "\\$&")
    .replace(/[\b\f\t\n\r\v]/g, (char) => `\\${"bftnrv"["\b\f\t\n\r\v".indexOf(char)]}`);

function yaml(name: string, value: unknown, indent: string, parents: unknown[] = []): string {
  if (value === undefined) return "";
  const line = (text: string): string => `${indent}${name}: ${text}\n`;
  if (value === null) return line("~");
  if (typeof value === "string" && value.includes("\n"))
    return (
      line("|-") +
      value
        .split(/\r?\n/)
        .map((row) => `${indent}  ${row}\n`)
        .join("")
    );
  if (typeof value !== "object") return line(inspect(value, { breakLength: Infinity, maxStringLength: null }));
  if (isDate(value)) return line(inspect(value));
  if (parents.includes(value)) return line("<Circular>");
  return `${indent}${name}:\n${Object.entries(value)
    .map(([key, field]) => yaml(key, field, `${indent}  `, [...parents, value]))
    .join("")}`;
}

function detailsOf({ details, file, line, column }: EventData): Record<string, unknown> {
  const { duration_ms, type, error } = details!;
  if (!error) return { duration_ms, type };
  const { failureType, exitCode, signal } = error as unknown as Record<string, unknown>;
  const { message, code, name, expected, actual, operator, stack } = (
    error.cause instanceof Error ? error.cause : {}
  ) as Record<string, unknown>;
  const frames = String(stack).match(/(?<=^ {4}at ).*/gm);
  return {
    duration_ms,
    type,
    location: file && `${file}:${line}:${column}`,
    failureType,
    exitCode,
    signal,
    error: message ?? (typeof error.cause === "string" ? error.cause : error.message),
    code: code ?? error.code,
    name: name === "Error" ? undefined : name,
    expected,
    actual,
    operator,
    stack: frames?.join("\n"),
  };
}

function directiveOf({ skip, todo, expectFailure }: EventData): string {
  const [word, mark] =
    skip !== undefined ? ["SKIP", skip] : todo !== undefined ? ["TODO", todo] : ["EXPECTED FAILURE", expectFailure];
  return mark === undefined ? "" : ` # ${word}${mark === true ? "" : ` ${escape(mark)}`}`;
}

export async function* tap(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  yield "TAP version 13\n";
  for await (const { type, data } of events) {
    const indent = "    ".repeat(data?.nesting ?? 0);
    if (type === "test:start") yield `${indent}# Subtest: ${escape(data.name)}\n`;
    else if (type === "test:plan") yield `${indent}1..${data.count}\n`;
    else if (type === "test:diagnostic") yield `${indent}# ${escape(data.message)}\n`;
    else if (type === "test:stdout" || type === "test:stderr") {
      for (const line of data.message!.split(/\r?\n/)) if (line) yield `# ${escape(line)}\n`;
    } else if (type === "test:pass" || type === "test:fail") {
      yield `${indent}${type === "test:pass" ? "ok" : "not ok"} ${data.testNumber} - ${escape(data.name)}${directiveOf(data)}\n`;
      const fields = Object.entries(detailsOf(data)).map(([name, value]) => yaml(name, value, `${indent}  `));
      yield `${indent}  ---\n${fields.join("")}${indent}  ...\n`;
    }
  }
}
