import { defineError } from "internal/errors";
import { inspect } from "internal/util/inspect";

export type FailureType =
  | "callbackAndPromisePresent"
  | "cancelledByParent"
  | "expectedFailure"
  | "hookFailed"
  | "multipleCallbackInvocations"
  | "parentAlreadyFinished"
  | "subtestsFailed"
  | "testAborted"
  | "testCodeFailure"
  | "testTimeoutFailure"
  | "uncaughtException"
  | "unhandledRejection";

/** Why a test failed. `cause` is what it threw, or the runner's own words. */
export type Failure = Error & { code: string; failureType: FailureType; cause: unknown };

const ERR_TEST_FAILURE = defineError("ERR_TEST_FAILURE", Error, (message: string) => message);

export const isFailure = (value: unknown): value is Failure =>
  (value as Failure | undefined)?.code === "ERR_TEST_FAILURE";

export function failure(cause: unknown, failureType: FailureType): Failure {
  const message = (cause as Error | undefined)?.message ?? cause;
  const error = new ERR_TEST_FAILURE(typeof message === "string" ? message : inspect(message));
  // The runner's own frames say nothing.
  error.stack = `Error [ERR_TEST_FAILURE]: ${error.message}`;
  return Object.assign(error, { failureType, cause });
}

export const isCancellation = (error: Failure | undefined): boolean =>
  ["cancelledByParent", "testAborted", "testTimeoutFailure"].includes(error?.failureType ?? "");
