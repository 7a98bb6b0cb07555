// The event loop's input and output: descriptors that are waited on, and results that wait for delivery.
// `internal/bootstrap` turns the loop.

import { arm, READABLE, WRITABLE } from "binding:pipes";
import { capture, type Frame, release } from "internal/async_context";
import { dispatch } from "internal/ticks";

const watchers: (Watcher | undefined)[] = [];
let watcherCount = 0;
let holdingCount = 0;

/** Waits for a descriptor, and meanwhile keeps the process alive. One descriptor has one watcher. */
export class Watcher {
  readonly fd: number;
  /** What `process.getActiveResourcesInfo` and `async_hooks` call it. */
  readonly type: string;
  /** The object that programs know it by. */
  owner: object;
  /** The frame that its callbacks run in: by default the one that it was made in. */
  frame: Frame;
  private onReadable: (() => void) | undefined;
  private onWritable: (() => void) | undefined;
  private isReferenced = true;
  isHolding = false;

  constructor(fd: number, type: string, resource?: object) {
    this.fd = fd;
    this.type = type;
    this.owner = resource ?? this;
    this.frame = capture(type.toUpperCase(), this.owner);
    if (watchers[fd] === undefined) watcherCount++;
    watchers[fd] = this;
  }

  /** Calls back once, when a read may succeed; it can still meet EAGAIN. `undefined` cancels. */
  whenReadable(callback: (() => void) | undefined): void {
    if (callback !== undefined && this.onReadable === undefined) arm(this.fd, READABLE);
    this.onReadable = callback;
    this.recount();
  }

  whenWritable(callback: (() => void) | undefined): void {
    if (callback !== undefined && this.onWritable === undefined) arm(this.fd, WRITABLE);
    this.onWritable = callback;
    this.recount();
  }

  ref(): void {
    this.isReferenced = true;
    this.recount();
  }

  /** Waiting to read no longer keeps the process alive. As in Node, an unfinished write still does. */
  unref(): void {
    this.isReferenced = false;
    this.recount();
  }

  hasRef(): boolean {
    return this.isReferenced;
  }

  /** Stops for good. Closing the descriptor is its owner's job. */
  close(): void {
    this.onReadable = this.onWritable = undefined;
    this.recount();
    if (watchers[this.fd] !== this) return;
    watchers[this.fd] = undefined;
    watcherCount--;
    release(this.frame);
  }

  private recount(): void {
    const isHolding = this.onWritable !== undefined || (this.isReferenced && this.onReadable !== undefined);
    if (isHolding !== this.isHolding) holdingCount += isHolding ? 1 : -1;
    this.isHolding = isHolding;
  }

  deliver(readiness: number): void {
    const onReadable = this.onReadable;
    if (readiness & READABLE && onReadable !== undefined) {
      this.onReadable = undefined;
      this.recount();
      dispatch(this.frame, onReadable);
    }
    const onWritable = this.onWritable;
    if (readiness & WRITABLE && onWritable !== undefined) {
      this.onWritable = undefined;
      this.recount();
      dispatch(this.frame, onWritable);
    }
  }
}

const holds = new Set<Hold>();

/** Keeps the process alive for something that has no descriptor, such as a message port. */
export class Hold {
  /** What `process.getActiveResourcesInfo` calls it. */
  readonly type: string;

  constructor(type: string) {
    this.type = type;
  }

  get isOn(): boolean {
    return holds.has(this);
  }

  set isOn(isOn: boolean) {
    if (isOn) holds.add(this);
    else holds.delete(this);
  }
}

interface Pending {
  callback: () => void;
  frame: Frame;
}

// In Node a result comes from another thread, after the immediates that were set beside its request.
// So one is `fresh` until a check phase has begun, and is delivered in the poll phase after that.
let fresh: Pending[] = [];
let ripe: Pending[] = [];
const arrived: Pending[] = [];
let closing: Pending[] = [];

function pending(callback: () => void, type: string): Pending {
  const item: Pending = { callback, frame: undefined };
  item.frame = capture(type, item);
  return item;
}

/** Delivers the result of an asynchronous call in a later poll phase, keeping the process alive until then. */
export function deferCompletion(callback: () => void, type = "FSREQCALLBACK"): void {
  fresh.push(pending(callback, type));
}

/** Calls back in the poll phase that is under way if its descriptors still are, or else in the next. */
export function deferArrival(callback: () => void): void {
  arrived.push({ callback, frame: undefined });
}

/** Calls back in the close phase, which follows the immediates. */
export function deferClose(callback: () => void): void {
  closing.push(pending(callback, "HANDLECLOSE"));
}

function dispatchAll(items: Pending[]): void {
  for (let i = 0; i < items.length; i++) {
    dispatch(items[i].frame, items[i].callback);
    release(items[i].frame);
  }
}

/** `events` alternates descriptors and their readiness. */
export function runPollPhase(events: readonly number[]): void {
  for (let i = 0; i < events.length; i += 2) watchers[events[i]]?.deliver(events[i + 1]);
  if (arrived.length > 0) dispatchAll(arrived.splice(0));
  if (ripe.length === 0 && fresh.length === 0) return;
  dispatchAll(ripe);
  ripe = fresh;
  fresh = [];
}

export function runClosePhase(): void {
  if (closing.length === 0) return;
  const items = closing;
  closing = [];
  dispatchAll(items);
}

export function hasPendingCallbacks(): boolean {
  return fresh.length > 0 || ripe.length > 0 || arrived.length > 0 || closing.length > 0;
}

export function hasWatchers(): boolean {
  return watcherCount > 0;
}

export function isHeldByWatchers(): boolean {
  return holdingCount > 0 || holds.size > 0;
}

/** An open connection is listed even while nothing reads it. */
const isListed = (watcher: Watcher): boolean =>
  watcher.isHolding || (watcher.type === "TCPSocketWrap" && watcher.hasRef());
const holdingWatchers = (): Watcher[] => watchers.flatMap((watcher) => (watcher && isListed(watcher) ? [watcher] : []));

export const activeRequests = (): object[] => [...ripe, ...fresh];
export const activeHandles = (): object[] => holdingWatchers().map((watcher) => watcher.owner);

export function activeInputOutput(): string[] {
  const requests = activeRequests().map(() => "FSReqCallback");
  return [...requests, ...[...holds].map((hold) => hold.type), ...holdingWatchers().map((watcher) => watcher.type)];
}
