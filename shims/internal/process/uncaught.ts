// What happens to an exception that reaches the event loop.

import { defineError, ERR_INVALID_ARG_TYPE } from "internal/errors";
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
let reportFatal = (error: unknown): void => void writeStandard(2, describeFatal(error));

/** A worker tells its parent, rather than stderr. */
export function setFatalReporter(reporter: (error: unknown) => void): void {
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

function offerToProgram(error: unknown, origin: Origin): boolean {
  process.emit("uncaughtExceptionMonitor", error, origin);
  if (captureCallback === null) return process.emit("uncaughtException", error, origin);
  captureCallback(error);
  return true;
}

/** Returns only if the program has handled `error`. */
export function handleUncaught(error: unknown, origin: Origin): void {
  try {
    if (offerToProgram(error, origin)) return;
  } catch (handlerError) {
    reportFatal(handlerError);
    reallyExit(HANDLER_FAILED);
  }
  if (!process._exiting) setExitCode(1);
  try {
    emitExit();
  } catch {
    // The first error is the one to report.
  }
  reportFatal(error);
  reallyExit(getExitCode() ?? 1);
}
