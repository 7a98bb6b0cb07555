// `process.emitWarning`, and the listener that prints warnings.

import { writeFile } from "binding:fs";
import { ERR_INVALID_ARG_TYPE } from "internal/errors";
import { getOption } from "internal/options";
import { process } from "internal/process/object";
import { nextTick } from "internal/ticks";
import { assertString } from "internal/validate";

/** O_WRONLY | O_CREAT | O_APPEND */
const APPEND_OR_CREATE = 0o2101;

type Warning = Error & { code?: unknown; detail?: unknown };

export function emitWarning(warning: unknown, type?: unknown, code?: unknown, origin?: unknown): void {
  let detail: unknown;
  if (typeof type === "object" && type !== null && !Array.isArray(type)) {
    ({ ctor: origin, code, detail, type } = type as Record<string, unknown>);
    type ||= "Warning";
  } else if (typeof type === "function") {
    [origin, type, code] = [type, "Warning", undefined];
  }
  if (type !== undefined) assertString(type, "type");
  if (typeof code === "function") [origin, code] = [code, undefined];
  if (code !== undefined) assertString(code, "code");

  if (typeof warning === "string") {
    const made: Warning = Object.assign(new Error(warning), { name: type || "Warning" });
    if (code !== undefined) made.code = code;
    if (typeof detail === "string") made.detail = detail;
    (Error as unknown as { captureStackTrace: Function }).captureStackTrace(made, origin ?? emitWarning);
    warning = made;
  }
  if (!(warning instanceof Error)) throw new ERR_INVALID_ARG_TYPE("warning", ["Error", "string"], warning);

  const isDeprecation = warning.name === "DeprecationWarning";
  if (isDeprecation && (process.noDeprecation ?? getOption("--no-deprecation"))) return;
  const throws = isDeprecation && (process.throwDeprecation ?? getOption("--throw-deprecation"));
  nextTick(() => {
    if (throws) throw warning;
    process.emit("warning", warning);
  });
}

const announced = new Set<string>();

export function warnExperimental(feature: string): void {
  if (announced.has(feature)) return;
  announced.add(feature);
  emitWarning(`${feature} is an experimental feature and might change at any time`, "ExperimentalWarning");
}

let hasHinted = false;

export function printWarning(warning: unknown): void {
  if (!(warning instanceof Error) || getOption("--no-warnings") || process.env.NODE_NO_WARNINGS === "1") return;
  const { name, code, detail, stack } = warning as Warning;
  const disabled = [getOption("--disable-warning")].flat() as unknown[];
  if (disabled.includes(name) || (code !== undefined && disabled.includes(code))) return;
  const isDeprecation = name === "DeprecationWarning";
  if (isDeprecation && process.noDeprecation) return;
  const traces =
    process.traceProcessWarnings ||
    getOption("--trace-warnings") ||
    (isDeprecation && (process.traceDeprecation || getOption("--trace-deprecation")));

  const summary = typeof warning.toString === "function" ? warning.toString() : Error.prototype.toString.call(warning);
  let text = `(node:${process.pid}) ${code ? `[${code}] ` : ""}${traces && stack ? stack : summary}`;
  if (typeof detail === "string") text += `\n${detail}`;
  if (!traces && !hasHinted) {
    hasHinted = true;
    text += `\n(Use \`node ${isDeprecation ? "--trace-deprecation" : "--trace-warnings"} ...\` to show where the warning was created)`;
  }
  const file = getOption("--redirect-warnings") || process.env.NODE_REDIRECT_WARNINGS;
  if (!file || writeFile(String(file), APPEND_OR_CREATE, 0o666, `${text}\n`) < 0) process.stderr.write(`${text}\n`);
}
