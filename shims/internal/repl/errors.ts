// The REPL's errors, and how it shows what was thrown.

import { defineError } from "internal/errors";
import { getOption } from "internal/options";
import { warnDeprecated } from "internal/util/deprecate";
import { isNativeError } from "internal/util/types";

export const ERR_INVALID_REPL_EVAL_CONFIG = defineError(
  "ERR_INVALID_REPL_EVAL_CONFIG",
  TypeError,
  'Cannot specify both "breakEvalOnSigint" and "eval" for REPL',
);
export const ERR_INVALID_REPL_INPUT = defineError("ERR_INVALID_REPL_INPUT", TypeError, (why: string) => why);

export function warnPending(message: string, code: string): void {
  if (getOption("--pending-deprecation")) warnDeprecated(message, code);
}

/** What an `eval` answers with when more input may complete the command. */
export class Recoverable extends SyntaxError {
  err: unknown;

  constructor(error?: unknown) {
    super();
    this.err = error;
  }
}

const ENTRY_FRAME = /^ {4}at (?:async )?REPL\d+:\d+:\d+$/;
const OWN_FRAME = /^ {4}at (?:.* \()?node:/;
const HEADLINE = /^\[?(?:[A-Z][a-z\d_]*)*Error/;

/** Takes the frames that led to the user's input off the stack. */
function trimStack(error: Error): void {
  if (typeof error.stack !== "string") return;
  let lines = error.stack.split("\n");
  if (error.name === "SyntaxError") {
    lines = lines.filter((line) => !/^\s+at |^(?:REPL\d+|file:.*\[repl\d+\]):\d+$/.test(line));
  } else {
    const entry = lines.findLastIndex((line) => ENTRY_FRAME.test(line));
    if (entry !== -1) lines.length = entry;
    else while (OWN_FRAME.test(lines.at(-1)!)) lines.pop();
  }
  Reflect.set(error, "stack", lines.join("\n"));
}

export function describeThrown(thrown: unknown, show: (value: unknown) => string, width: number): string {
  const isError = isNativeError(thrown);
  if (isError) trimStack(thrown);
  // The REPL's use of a domain is no business of the user's.
  if (Object(thrown) === thrown) Reflect.deleteProperty(thrown as object, "domainThrown");
  const text = String(show(thrown));
  // `inspect` puts an error that has no frames in brackets.
  const lines = (isError && text.startsWith("[") && text.endsWith("]") ? text.slice(1, -1) : text).split("\n");
  const headline = lines.findIndex((line) => HEADLINE.test(line));
  const at = Math.max(headline, 0);
  const fits = headline === -1 ? lines.length === 1 : lines[at].length < width;
  lines[at] = `Uncaught${fits ? " " : ":\n"}${lines[at]}`;
  return lines.join("\n").replace(/\n?$/, "\n");
}
