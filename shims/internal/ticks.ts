// The queues that are emptied after every callback: `process.nextTick`, then microtasks.

import { enqueueMicrotask, runMicrotasks } from "binding:jobs";
import { capture, currentFrame, enterFrame, type Frame, leaveFrame, release } from "internal/async_context";
import { reportRejections } from "internal/process/rejections";
import { handleUncaught } from "internal/process/uncaught";
import { assertFunction } from "internal/validate";

interface Tick {
  callback: Function;
  args: unknown[];
  frame: Frame;
  next: Tick | undefined;
}

const { apply } = Reflect;
const NO_ARGUMENTS: readonly unknown[] = [];

let first: Tick | undefined;
let last: Tick | undefined;

export function nextTick<Args extends unknown[]>(callback: (...args: Args) => unknown, ...args: Args): void {
  if (typeof callback !== "function") assertFunction(callback, "callback");
  const tick: Tick = { callback, args, frame: undefined, next: undefined };
  tick.frame = capture("TickObject", tick);
  if (last === undefined) first = tick;
  else last.next = tick;
  last = tick;
}

export function queueMicrotask(callback: () => void): void {
  assertFunction(callback, "callback");
  const frame = capture("Microtask", callback);
  enqueueMicrotask(() => {
    const outer = currentFrame();
    invoke(frame, callback, undefined, undefined, outer);
    release(frame);
  });
}

/** Calls into the program. What it throws is uncaught, and is handled while its frame is still current. */
export function invoke(
  frame: Frame,
  callback: Function,
  self?: unknown,
  args?: readonly unknown[],
  outer?: Frame,
): void {
  if (frame !== undefined || outer !== undefined) enterFrame(frame);
  try {
    apply(callback, self, args ?? NO_ARGUMENTS);
  } catch (error) {
    handleUncaught(error, "uncaughtException");
  }
  leaveFrame(frame, outer);
}

/** Runs ticks and microtasks until there are none, then reports the rejections that are still unhandled. */
export function settle(): void {
  do {
    while (first !== undefined) {
      const tick: Tick = first;
      first = tick.next;
      if (first === undefined) last = undefined;
      invoke(tick.frame, tick.callback, undefined, tick.args);
      if (tick.frame !== undefined) release(tick.frame);
    }
    drainMicrotasks();
  } while (first !== undefined || reportRejections());
}

export function drainMicrotasks(): void {
  for (;;) {
    try {
      return runMicrotasks();
    } catch (error) {
      handleUncaught(error, "uncaughtException");
    }
  }
}

/** One callback of the event loop, and all that it queues. */
export function dispatch(frame: Frame, callback: Function, self?: unknown, args?: readonly unknown[]): void {
  invoke(frame, callback, self, args);
  settle();
}
