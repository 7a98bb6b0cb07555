// `setTimeout` as sockets, HTTP/2 sessions and their streams have it.

import { ERR_OUT_OF_RANGE } from "internal/errors";
import type { EventEmitter } from "internal/events/emitter";
import { clearTimeout, Timeout, TIMEOUT_MAX } from "internal/timers";
import { assertFunction, assertNumber } from "internal/validate";
import { emitWarning } from "internal/warnings";

/** The milliseconds of an inactivity timeout. */
export function parseDuration(value: unknown, name: string): number {
  assertNumber(value, name);
  if (value < 0 || !Number.isFinite(value)) throw new ERR_OUT_OF_RANGE(name, "a non-negative finite number", value);
  if (value <= TIMEOUT_MAX) return value;
  const message = `${value} does not fit into a 32-bit signed integer.\nTimer duration was truncated to ${TIMEOUT_MAX}.`;
  emitWarning(message, "TimeoutOverflowWarning");
  return TIMEOUT_MAX;
}

/** The timer that replaces `previous`: none for a duration of 0. */
export function renewTimer(previous: unknown, duration: unknown, onTimeout: () => void): Timeout | undefined {
  const delay = parseDuration(duration, "msecs");
  clearTimeout(previous);
  return delay === 0 ? undefined : new Timeout(onTimeout, delay, undefined, false).unref();
}

/** The callback, if there is one, waits for the timer. With no timer it stops waiting. */
export function listenForTimeout<T extends EventEmitter>(emitter: T, timer: unknown, callback: unknown): T {
  if (callback === undefined) return emitter;
  assertFunction(callback, "callback");
  return timer ? emitter.once("timeout", callback) : emitter.removeListener("timeout", callback);
}
