// Time as `process` and `performance` report it.

import { now } from "binding:kernel";
import { ERR_OUT_OF_RANGE } from "internal/errors";
import { assertArray } from "internal/validate";

/** When this process started, in milliseconds on the monotonic clock. */
export let startedAt = 0;

export function startClock(): void {
  startedAt = now();
}

let origin: number | undefined;
const dateNow = Date.now;

/** When this process started, in milliseconds since the epoch. */
export const timeOrigin = (): number => (origin ??= dateNow() - elapsed());

/** A worker thread counts time from the start of the process that it belongs to. */
export function adoptClock(parent: { startedAt: number; origin: number }): void {
  ({ startedAt, origin } = parent);
}

/** Milliseconds since this process started. */
export const elapsed = (): number => now() - startedAt;

/** When the event loop started and ended (-1 until it has), and how long it has waited, on the clock of `elapsed`. */
export const loopTimes = { start: -1, exit: -1, idle: 0, waitingSince: 0 };
export const loopCounts = { turns: 0, events: 0, lastEvents: 0 };

export function uptime(): number {
  return elapsed() / 1e3;
}

export function hrtime(since?: unknown): [seconds: number, nanoseconds: number] {
  let nanoseconds = Math.round(now() * 1e6);
  if (since !== undefined) {
    assertArray(since, "time");
    if (since.length !== 2) throw new ERR_OUT_OF_RANGE("time", "2", since.length);
    nanoseconds -= Number(since[0]) * 1e9 + Number(since[1]);
  }
  const seconds = Math.floor(nanoseconds / 1e9);
  return [seconds, nanoseconds - seconds * 1e9];
}

hrtime.bigint = (): bigint => BigInt(Math.round(now() * 1e6));
