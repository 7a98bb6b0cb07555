// The core of a `ReadableStream`: its state, its reader's requests, and when to pull for more.

import { Queue } from "internal/queue";
import { attempt, ignore, InvalidState, Outcome } from "internal/webstream/support";

export interface ReadRequest {
  chunk(chunk: unknown): void;
  /** A BYOB read gets its buffer back. */
  close(view?: ArrayBufferView): void;
  error(reason: unknown): void;
}

export interface SourceHooks<Controller> {
  start?(controller: Controller): unknown;
  pull?(controller: Controller): unknown;
  cancel?(reason: unknown): unknown;
}

export abstract class Source<Controller = unknown> {
  state: "readable" | "closed" | "errored" = "readable";
  storedError: unknown;
  isDisturbed = false;
  isCloseRequested = false;
  reader: Reader | undefined;
  readonly closed = new Outcome();
  abstract readonly controller: Controller;
  #hooks: SourceHooks<Controller>;
  #highWaterMark: number;
  #isStarted = false;
  #isPulling = false;
  #isPullOwed = false;

  constructor(hooks: SourceHooks<Controller>, highWaterMark: number) {
    this.#hooks = hooks;
    this.#highWaterMark = highWaterMark;
  }

  abstract get queuedSize(): number;
  abstract get queuedCount(): number;
  /** Serves a request of the default reader, now or later. */
  abstract serve(request: ReadRequest): void;
  protected abstract clearQueue(): void;
  onReaderReleased(): void {}

  start(): this {
    const onStarted = (): void => {
      this.#isStarted = true;
      this.pullIfNeeded();
    };
    Promise.resolve(this.#hooks.start?.(this.controller)).then(onStarted, (error) => this.error(error));
    return this;
  }

  get desiredSize(): number | null {
    return this.state === "readable" ? this.#highWaterMark - this.queuedSize : this.state === "closed" ? 0 : null;
  }

  get isOpen(): boolean {
    return this.state === "readable" && !this.isCloseRequested;
  }

  get waitingCount(): number {
    return this.reader ? this.reader.requests.length : 0;
  }

  get wantsMore(): boolean {
    return this.#isStarted && this.isOpen && (this.waitingCount > 0 || this.#highWaterMark > this.queuedSize);
  }

  pullIfNeeded(): void {
    if (!this.#hooks.pull || !this.wantsMore) return;
    this.#isPullOwed = this.#isPulling;
    if (this.#isPulling) return;
    this.#isPulling = true;
    const onPulled = (): void => {
      this.#isPulling = false;
      if (this.#isPullOwed) this.pullIfNeeded();
    };
    attempt(() => this.#hooks.pull!(this.controller)).then(onPulled, (error) => this.error(error));
  }

  /** After a chunk has left the queue. */
  protected closeOrPull(): void {
    if (this.isCloseRequested && this.queuedCount === 0) this.finish();
    else this.pullIfNeeded();
  }

  protected finish(): void {
    this.state = "closed";
    this.#hooks = {};
    this.closed.resolve();
    const { reader } = this;
    reader?.closed.resolve();
    if (reader && !reader.isByob) for (const request of reader.requests.drain()) request.close();
  }

  error(reason: unknown): void {
    if (this.state !== "readable") return;
    this.clearQueue();
    this.state = "errored";
    this.storedError = reason;
    this.#hooks = {};
    this.closed.reject(reason);
    this.reader?.fail(reason);
  }

  cancel(reason: unknown): Promise<void> {
    this.isDisturbed = true;
    if (this.state !== "readable")
      return this.state === "closed" ? Promise.resolve() : Promise.reject(this.storedError);
    const { cancel } = this.#hooks;
    this.finish();
    for (const request of this.reader?.requests.drain() ?? []) request.close();
    this.clearQueue();
    return attempt(() => cancel?.(reason)).then(ignore);
  }
}

/** Holds the lock of a source. */
export class Reader {
  source: Source | undefined;
  readonly isByob: boolean;
  readonly requests = new Queue<ReadRequest>();
  closed = new Outcome();

  constructor(source: Source, isByob = false) {
    if (source.reader) throw new InvalidState("ReadableStream is locked");
    this.source = source;
    this.isByob = isByob;
    source.reader = this;
    if (source.state === "closed") this.closed.resolve();
    else if (source.state === "errored") this.closed.reject(source.storedError);
  }

  read(request: ReadRequest): void {
    const source = this.source!;
    source.isDisturbed = true;
    if (source.state === "readable") source.serve(request);
    else if (source.state === "closed") request.close();
    else request.error(source.storedError);
  }

  fail(reason: unknown): void {
    this.closed = this.closed.reject(reason);
    for (const request of this.requests.drain()) request.error(reason);
  }

  release(): void {
    const { source } = this;
    if (!source) return;
    source.onReaderReleased();
    source.reader = this.source = undefined;
    this.closed = this.closed.reject(new InvalidState("Reader released"));
    for (const request of this.requests.drain()) request.error(new InvalidState("Releasing reader"));
  }
}
