// The core of a `WritableStream`: a queue of writes that reach the underlying sink one at a time.

import { shapeAsWebInterface } from "internal/define";
import { ERR_ILLEGAL_CONSTRUCTOR } from "internal/errors";
import { Queue } from "internal/queue";
import { AbortController, type AbortSignal } from "internal/web/abort";
import {
  attempt,
  coreOf,
  faceOf,
  inspectAs,
  InvalidState,
  type Limits,
  Outcome,
  SizedQueue,
} from "internal/webstream/support";

export interface SinkHooks {
  start?(controller: WritableStreamDefaultController): unknown;
  write?(chunk: unknown, controller: WritableStreamDefaultController): unknown;
  close?(): unknown;
  abort?(reason: unknown): unknown;
}

type Deferred = PromiseWithResolvers<void>;

export class Sink {
  /** `erroring` lasts until the call that is under way is over. */
  state: "writable" | "erroring" | "errored" | "closed" = "writable";
  storedError: unknown;
  writer: Writer | undefined;
  hasBackpressure: boolean;
  readonly closed = new Outcome();
  readonly controller = faceOf(WritableStreamDefaultController, this);
  #hooks: SinkHooks;
  #limits: Limits;
  #chunks = new SizedQueue();
  #writes = new Queue<Deferred>();
  #closing: Deferred | undefined;
  #aborting: (Deferred & { reason: unknown; wasErroring: boolean }) | undefined;
  #abortController: AbortController | undefined;
  #isStarted = false;
  #isBusy = false;

  constructor(hooks: SinkHooks, limits: Limits = { highWaterMark: 1 }) {
    this.#hooks = hooks;
    this.#limits = limits;
    this.hasBackpressure = limits.highWaterMark <= 0;
  }

  start(): this {
    const onStarted = (): void => {
      this.#isStarted = true;
      this.#advance();
    };
    Promise.resolve(this.#hooks.start?.(this.controller)).then(onStarted, (error) => {
      this.#isStarted = true;
      this.#onFailure(error);
    });
    return this;
  }

  get abortController(): AbortController {
    return (this.#abortController ??= new AbortController());
  }

  get isClosing(): boolean {
    return this.#closing !== undefined;
  }

  get desiredSize(): number | null {
    return this.state === "writable"
      ? this.#limits.highWaterMark - this.#chunks.total
      : this.state === "closed"
        ? 0
        : null;
  }

  #sizeOf(chunk: unknown): number {
    const { size } = this.#limits;
    try {
      return size && this.state === "writable" ? size(chunk) : 1;
    } catch (error) {
      this.error(error);
      return 1;
    }
  }

  write(chunk: unknown): Promise<void> {
    const { writer } = this;
    const size = this.#sizeOf(chunk);
    if (writer !== this.writer) return Promise.reject(new InvalidState("Mismatched WritableStreams"));
    if (this.state !== "errored" && (this.#closing || this.state === "closed"))
      return Promise.reject(new InvalidState("WritableStream is closed"));
    if (this.state !== "writable") return Promise.reject(this.storedError);
    const write = Promise.withResolvers<void>();
    this.#writes.push(write);
    try {
      this.#chunks.push(chunk, size);
    } catch (error) {
      this.error(error);
      return write.promise;
    }
    this.#updateBackpressure();
    this.#advance();
    return write.promise;
  }

  close(): Promise<void> {
    if (this.state === "closed" || this.state === "errored")
      return Promise.reject(new InvalidState("WritableStream is closed"));
    if (this.#closing) return Promise.reject(new InvalidState("Failure closing WritableStream"));
    const closing = (this.#closing = Promise.withResolvers());
    if (this.state === "writable") this.writer?.ready.resolve();
    this.#advance();
    return closing.promise;
  }

  abort(reason: unknown): Promise<void> {
    const isOver = (): boolean => this.state === "closed" || this.state === "errored";
    // A listener of the signal can end the stream.
    if (!isOver()) this.abortController.abort(reason);
    if (isOver()) return Promise.resolve();
    if (this.#aborting) return this.#aborting.promise;
    const aborting = (this.#aborting = {
      ...Promise.withResolvers<void>(),
      reason,
      wasErroring: this.state === "erroring",
    });
    this.error(reason);
    return aborting.promise;
  }

  error(reason: unknown): void {
    if (this.state !== "writable") return;
    this.state = "erroring";
    this.storedError = reason;
    if (this.writer) this.writer.ready = this.writer.ready.reject(reason);
    if (this.#isStarted && !this.#isBusy) this.#finishErroring();
  }

  #onFailure(error: unknown): void {
    if (this.state === "writable") this.error(error);
    else this.#finishErroring();
  }

  #finishErroring(): void {
    const { abort } = this.#hooks;
    const aborting = this.#aborting;
    this.state = "errored";
    this.#hooks = {};
    this.#aborting = undefined;
    this.#chunks.clear();
    for (const write of this.#writes.drain()) write.reject(this.storedError);
    const announce = (): void => {
      this.#closing?.reject(this.storedError);
      this.#closing = undefined;
      this.closed.reject(this.storedError);
      if (this.writer) this.writer.closed = this.writer.closed.reject(this.storedError);
    };
    if (!aborting || aborting.wasErroring) {
      aborting?.reject(this.storedError);
      return announce();
    }
    const onAborted = (): void => {
      aborting.resolve();
      announce();
    };
    attempt(() => abort?.(aborting.reason)).then(onAborted, (error) => {
      aborting.reject(error);
      announce();
    });
  }

  #updateBackpressure(): void {
    if (this.#closing || this.state !== "writable") return;
    const isFull = this.desiredSize! <= 0;
    if (this.writer && isFull !== this.hasBackpressure)
      this.writer.ready = isFull ? new Outcome() : this.writer.ready.resolve();
    this.hasBackpressure = isFull;
  }

  #advance(): void {
    if (!this.#isStarted || this.#isBusy) return;
    if (this.state === "erroring") this.#finishErroring();
    else if (this.#chunks.length > 0) this.#writeNext();
    else if (this.#closing && this.state === "writable") this.#closeSink();
  }

  #writeNext(): void {
    const write = this.#writes.shift()!;
    this.#isBusy = true;
    const onWritten = (): void => {
      this.#isBusy = false;
      write.resolve();
      this.#chunks.shift();
      this.#updateBackpressure();
      this.#advance();
    };
    attempt(() => this.#hooks.write?.(this.#chunks.peek(), this.controller)).then(onWritten, (error) => {
      this.#isBusy = false;
      write.reject(error);
      this.#onFailure(error);
    });
  }

  #closeSink(): void {
    this.#isBusy = true;
    const settle = (how: "resolve" | "reject", error?: unknown): void => {
      for (const request of [this.#closing, this.#aborting]) request?.[how](error as undefined);
      this.#closing = this.#aborting = undefined;
      this.#isBusy = false;
    };
    const onClosed = (): void => {
      settle("resolve");
      this.state = "closed";
      this.storedError = undefined;
      this.#hooks = {};
      this.writer?.closed.resolve();
      this.closed.resolve();
    };
    attempt(() => this.#hooks.close?.()).then(onClosed, (error) => {
      settle("reject", error);
      this.#onFailure(error);
    });
  }
}

/** Holds the lock of a sink. */
export class Writer {
  sink: Sink | undefined;
  ready = new Outcome();
  closed = new Outcome();

  constructor(sink: Sink) {
    if (sink.writer) throw new InvalidState("WritableStream is locked");
    this.sink = sink;
    sink.writer = this;
    const { state, storedError } = sink;
    if (state === "erroring" || state === "errored") this.ready.reject(storedError);
    else if (state === "closed" || sink.isClosing || !sink.hasBackpressure) this.ready.resolve();
    if (state === "errored") this.closed.reject(storedError);
    else if (state === "closed") this.closed.resolve();
  }

  release(): void {
    if (!this.sink) return;
    const error = new InvalidState("Writer has been released");
    this.ready = this.ready.reject(error);
    this.closed = this.closed.reject(error);
    this.sink = this.sink.writer = undefined;
  }
}

const sinkOf = (face: unknown): Sink => coreOf(face, Sink, "WritableStreamDefaultController");

export class WritableStreamDefaultController {
  constructor() {
    throw new ERR_ILLEGAL_CONSTRUCTOR();
  }

  get signal(): AbortSignal {
    return sinkOf(this).abortController.signal;
  }

  error(reason: unknown = undefined): void {
    sinkOf(this).error(reason);
  }
}

shapeAsWebInterface(WritableStreamDefaultController);
inspectAs(WritableStreamDefaultController, () => ({}));
