// Promises that were rejected with no handler.

import { trackRejections } from "binding:jobs";
import { currentFrame, type Frame, setFrame } from "internal/async_context";

import { getOption } from "internal/options";
import { setExitCode } from "internal/process/exit";
import { process } from "internal/process/object";
import { handleUncaught } from "internal/process/uncaught";
import { emitWarning } from "internal/warnings";

const EXPLANATION =
  "This error originated either by throwing inside of an async function without a catch block, " +
  "or by rejecting a promise which was not handled with .catch().";

class UnhandledPromiseRejection extends Error {
  code = "ERR_UNHANDLED_REJECTION";
  override name = "UnhandledPromiseRejection";

  constructor(reason: unknown) {
    super(`${EXPLANATION} The promise rejected with the reason "${describeReason(reason)}".`);
  }
}

const unreported = new Map<Promise<unknown>, { reason: unknown; frame: Frame }>();
/** The id that warnings give each rejection. */
const reported = new WeakMap<Promise<unknown>, number>();
const handledLate: Promise<unknown>[] = [];
let lastId = 0;
let hasNews = false;

trackRejections((promise, reason, isHandled) => {
  hasNews = true;
  if (!isHandled) unreported.set(promise, { reason, frame: currentFrame() });
  else if (!unreported.delete(promise) && reported.has(promise)) handledLate.push(promise);
});

const hasStack = (reason: unknown): reason is Error =>
  typeof reason === "object" && reason !== null && "stack" in reason;

/** Never runs the program's code. */
function describeReason(reason: unknown): string {
  if (typeof reason !== "object" || reason === null) return String(reason);
  const name: unknown = Object.getPrototypeOf(reason)?.constructor?.name;
  return Array.isArray(reason) || typeof name !== "string" ? Object.prototype.toString.call(reason) : `#<${name}>`;
}

function raise(reason: unknown): void {
  handleUncaught(hasStack(reason) ? reason : new UnhandledPromiseRejection(reason), "unhandledRejection");
}

function warn(reason: unknown, id: number): void {
  const name = "UnhandledPromiseRejectionWarning";
  emitWarning(hasStack(reason) ? String(reason.stack) : describeReason(reason), name);
  const advice =
    "To terminate the node process on unhandled promise rejection, use the CLI flag `--unhandled-rejections=strict` " +
    "(see https://nodejs.org/api/cli.html#cli_unhandled_rejections_mode).";
  const warning = Object.assign(
    new Error(`Unhandled promise rejection. ${EXPLANATION} ${advice} (rejection id: ${id})`),
    { name },
  );
  if (hasStack(reason)) warning.stack = reason.stack;
  emitWarning(warning);
}

function report(promise: Promise<unknown>, reason: unknown): void {
  const id = ++lastId;
  reported.set(promise, id);
  const mode = getOption("--unhandled-rejections") || "throw";
  if (mode === "strict") raise(reason);
  const isHeard = process.emit("unhandledRejection", reason, promise);
  if (mode === "none" || (isHeard && mode !== "warn")) return;
  if (mode === "throw") return raise(reason);
  warn(reason, id);
  if (mode === "warn-with-error-code") setExitCode(1);
}

function reportHandledLate(promise: Promise<unknown>): void {
  if (process.emit("rejectionHandled", promise)) return;
  const message = `Promise rejection was handled asynchronously (rejection id: ${reported.get(promise)})`;
  emitWarning(message, "PromiseRejectionHandledWarning");
}

/** Returns whether any of the program's code may have run. */
export function reportRejections(): boolean {
  if (!hasNews) return false;
  hasNews = false;
  try {
    while (handledLate.length > 0) reportHandledLate(handledLate.shift()!);
    // Those that a listener adds get their microtasks first.
    for (const promise of Array.from(unreported.keys())) {
      const rejection = unreported.get(promise);
      if (rejection === undefined) continue;
      unreported.delete(promise);
      if (rejection.frame !== undefined) setFrame(rejection.frame);
      report(promise, rejection.reason);
      if (rejection.frame !== undefined) setFrame(undefined);
    }
  } catch (error) {
    hasNews = true;
    handleUncaught(error, "uncaughtException");
  }
  return true;
}
