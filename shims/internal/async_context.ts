// What follows a piece of work from where it is scheduled to where it runs. The engine carries the
// current frame across promises; timers, ticks and I/O carry it with `capture` and `runInFrame`.

import * as engine from "binding:engine";

/** An asynchronous operation, as `async_hooks` numbers them. */
export interface Operation {
  readonly asyncId: number;
  readonly triggerAsyncId: number;
  readonly resource: object;
}

/** Never changed once made. `undefined` is the empty frame. */
export type Frame = { readonly stores?: ReadonlyMap<object, unknown>; readonly operation?: Operation } | undefined;

/** How `async_hooks` watches operations. */
export interface Observer {
  begin(type: string, resource: object): Operation;
  before(operation: Operation): void;
  after(operation: Operation): void;
  end(operation: Operation): void;
}

// Until a frame is first set, all of this is skipped.
let isInUse = false;
let observer: Observer | undefined;

export function observeOperations(by: Observer): void {
  isInUse = true;
  observer = by;
}

export function currentFrame(): Frame {
  return isInUse ? (engine.getAsyncContext() as Frame) : undefined;
}

export function setFrame(frame: Frame): void {
  isInUse = true;
  engine.setAsyncContext(frame);
}

/** The frame for the callbacks of `resource`, which is being scheduled now. */
export function capture(type: string, resource: object): Frame {
  if (!isInUse) return undefined;
  const frame = engine.getAsyncContext() as Frame;
  return observer ? { stores: frame?.stores, operation: observer.begin(type, resource) } : frame;
}

/** Says that a captured frame will run no more callbacks. */
export function release(frame: Frame): void {
  if (frame?.operation) observer?.end(frame.operation);
}

export function enterFrame(frame: Frame): void {
  if (!isInUse) return;
  engine.setAsyncContext(frame);
  if (frame?.operation) observer?.before(frame.operation);
}

export function leaveFrame(frame: Frame, outer: Frame): void {
  if (!isInUse) return;
  if (frame?.operation) observer?.after(frame.operation);
  engine.setAsyncContext(outer);
}

export function runInFrame<T>(frame: Frame, callback: Function, self?: unknown, args: readonly unknown[] = []): T {
  const outer = currentFrame();
  enterFrame(frame);
  try {
    return Reflect.apply(callback, self, args) as T;
  } finally {
    leaveFrame(frame, outer);
  }
}
