// JUnit's XML.

import type { EventData, TestEvent } from "internal/test/events";
import { inspect } from "internal/util/inspect";
import os from "os";

interface Element {
  tag: string;
  attributes: Record<string, unknown>;
  children: Element[];
  text?: string;
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", '"': "&quot;", "\n": "&#10;" };
/** XML has no way to write most control characters. */
const escape = (text: unknown, special: RegExp): string =>
  String(text)
    .replace(/[\0-\b\v\f\x0e-\x1f]/g, "")
    .replace(special, (char) => ENTITIES[char]);
const element = (tag: string, attributes: Element["attributes"], children: Element[] = [], text?: string): Element => ({
  tag,
  attributes,
  children,
  text,
});

function render({ tag, attributes, children, text }: Element, indent: string): string {
  if (tag === "!--") return `${indent}<!-- ${escape(text, /[&<]/g).replaceAll("--", "&#45;&#45;")} -->\n`;
  const pairs = Object.entries(attributes).filter(([, value]) => value !== undefined);
  const start = `${indent}<${tag}${pairs.map(([name, value]) => ` ${name}="${escape(value, /[&<"\n]/g)}"`).join("")}`;
  const body =
    text === undefined ? children.map((child) => render(child, `${indent}\t`)).join("") : `${escape(text, /[&<]/g)}\n`;
  return body ? `${start}>\n${body}${indent}</${tag}>\n` : `${start}/>\n`;
}

function describe({ name, details, skip, todo, file }: EventData, children: Element[]): Element {
  const { error, duration_ms } = details!;
  const time = (duration_ms / 1000).toFixed(6);
  const tests = children.filter((child) => child.tag !== "!--");
  if (tests.length > 0) {
    const count = (tag: string): number =>
      tests.filter(
        (test) =>
          test.attributes[tag === "failure" ? "failures" : tag] || test.children.some((child) => child.tag === tag),
      ).length;
    const totals = {
      disabled: 0,
      errors: 0,
      tests: tests.length,
      failures: count("failure"),
      skipped: count("skipped"),
    };
    return element("testsuite", { name, time, ...totals, hostname: os.hostname() }, children);
  }
  if (skip !== undefined) children.push(element("skipped", { type: "skipped", message: skip }));
  if (todo !== undefined) children.push(element("skipped", { type: "todo", message: todo }));
  if (error)
    children.push(element("failure", { type: error.failureType, message: error.message.trim() }, [], inspect(error)));
  return element("testcase", { name, time, classname: "test", file, failure: error?.message }, children);
}

export async function* junit(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  yield '<?xml version="1.0" encoding="utf-8"?>\n<testsuites>\n';
  // The finished elements at each depth, which become the children of the next result above them.
  const levels: Element[][] = [[]];
  for await (const { type, data } of events) {
    const depth = data?.nesting ?? 0;
    if (type === "test:diagnostic") (levels[depth] ??= []).push(element("!--", {}, [], data.message));
    else if (type === "test:pass" || type === "test:fail")
      (levels[depth] ??= []).push(describe(data, levels.splice(depth + 1)[0] ?? []));
  }
  yield `${levels[0].map((top) => render(top, "\t")).join("")}</testsuites>\n`;
}
