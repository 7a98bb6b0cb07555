// `setImmediate`, and the loop's check phase.

import { capture, type Frame, release } from "internal/async_context";
import { dispatch } from "internal/ticks";
import { assertFunction } from "internal/validate";

let queue: Immediate[] = [];
let holdingCount = 0;
let frameOf: (immediate: Immediate) => Frame;

export class Immediate {
  _onImmediate: Function | null;
  _argv: unknown[] | undefined;
  _destroyed = false;
  #isReferenced = true;
  readonly #frame: Frame;

  static {
    frameOf = (immediate) => immediate.#frame;
  }

  constructor(callback: Function, args: unknown[] | undefined) {
    this._onImmediate = callback;
    this._argv = args;
    this.#frame = capture("Immediate", this);
    holdingCount++;
    queue.push(this);
  }

  ref(): this {
    if (!this.#isReferenced && !this._destroyed) {
      this.#isReferenced = true;
      holdingCount++;
    }
    return this;
  }

  unref(): this {
    if (this.#isReferenced) holdingCount--;
    this.#isReferenced = false;
    return this;
  }

  hasRef(): boolean {
    return this.#isReferenced;
  }

  [Symbol.dispose](): void {
    clearImmediate(this);
  }
}

export function setImmediate<Args extends unknown[]>(callback: (...args: Args) => unknown, ...args: Args): Immediate {
  assertFunction(callback, "callback");
  return new Immediate(callback, args.length > 0 ? args : undefined);
}

export function clearImmediate(immediate: unknown): void {
  if (!(immediate instanceof Immediate) || immediate._destroyed) return;
  immediate.unref()._destroyed = true;
  immediate._onImmediate = null;
  release(frameOf(immediate));
}

export function runCheckPhase(): void {
  if (queue.length === 0) return;
  const due = queue;
  queue = [];
  for (let i = 0; i < due.length; i++) {
    const immediate = due[i];
    if (immediate._destroyed) continue;
    immediate.unref()._destroyed = true;
    const frame = frameOf(immediate);
    if (immediate._onImmediate) dispatch(frame, immediate._onImmediate, immediate, immediate._argv);
    immediate._onImmediate = null;
    release(frame);
  }
}

export function countHoldingImmediates(): number {
  return holdingCount;
}
