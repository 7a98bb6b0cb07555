// What happens to an exception that reaches the event loop.

import { defineError, ERR_INVALID_ARG_TYPE } from "internal/errors";
import { getOption } from "internal/options";
import { emitExit, getExitCode, reallyExit, setExitCode } from "internal/process/exit";
import { describeFatal } from "internal/process/fatal_report";
import { process } from "internal/process/object";
import { writeStandard } from "internal/process/stdio";

export type Origin = "uncaughtException" | "unhandledRejection";

const ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET = defineError(
  "ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET",
  Error,
  "`process.setupUncaughtExceptionCapture()` was called while a capture callback was already active",
);

/** Node's status when the handler of an uncaught exception throws. */
const HANDLER_FAILED = 7;

let captureCallback: ((error: unknown) => void) | null = null;
let interceptor: ((error: unknown) => boolean) | undefined;
/** `text` is what Node would print. */
let reportFatal = (_error: unknown, text: string): void => void writeStandard(2, text);

/** A worker tells its parent, rather than stderr. */
export function setFatalReporter(reporter: typeof reportFatal): void {
  reportFatal = reporter;
}

export function setUncaughtExceptionCaptureCallback(callback: unknown): void {
  if (callback !== null && typeof callback !== "function") {
    throw new ERR_INVALID_ARG_TYPE("fn", ["Function", "null"], callback);
  }
  if (callback !== null && captureCallback !== null) throw new ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET();
  captureCallback = callback as typeof captureCallback;
}

export function hasUncaughtExceptionCaptureCallback(): boolean {
  return captureCallback !== null;
}

/** `domain` sees an exception first, and says whether it has dealt with it. */
export function interceptUncaught(by: (error: unknown) => boolean): void {
  interceptor = by;
}

function offerToProgram(error: unknown, origin: Origin): boolean {
  process.emit("uncaughtExceptionMonitor", error, origin);
  if (interceptor?.(error)) return true;
  if (captureCallback === null && getOption("--abort-on-uncaught-exception")) {
    reportFatal(error, describeFatal(error));
    process.abort();
  }
  if (captureCallback === null) return process.emit("uncaughtException", error, origin);
  captureCallback(error);
  return true;
}

/** Returns only if the program has handled `error`. */
export function handleUncaught(error: unknown, origin: Origin): void {
  try {
    if (offerToProgram(error, origin)) return;
  } catch (handlerError) {
    reportFatal(handlerError, describeFatal(handlerError));
    reallyExit(HANDLER_FAILED);
  }
  // The engine knows the place of the last throw only, and exit handlers may throw others.
  const text = describeFatal(error, origin === "unhandledRejection");
  if (!process._exiting) setExitCode(1);
  try {
    emitExit();
  } catch {
    // The first error is the one to report.
  }
  reportFatal(error, text);
  reallyExit(getExitCode() ?? 1);
}
