import { AbortError, ERR_METHOD_NOT_IMPLEMENTED } from "internal/errors";
import { es5Class } from "internal/es5_class";
import { captureRejectionSymbol, type EventName, type Listener } from "internal/events/emitter";
import { addAbortSignal, finished } from "internal/stream/finished";
import { chunksOf } from "internal/stream/iterate";
import { type Destination, Stream } from "internal/stream/legacy";
import {
  adoptOptions,
  constructStream,
  destroyAny,
  destroyStream,
  failStream,
  reviveStream,
} from "internal/stream/lifecycle";
import { pipe, unpipe } from "internal/stream/pipe";
import type { AnyStream } from "internal/stream/probe";
import { push, read, scheduleFill, scheduleReadable, scheduleResume, unshift } from "internal/stream/read_flow";
import { ReadableState, startDecoding, takeFromBuffer } from "internal/stream/read_state";
import type { Done, StreamOptions } from "internal/stream/state";
import { nextTick } from "internal/ticks";
import { assertObject } from "internal/validate";

export interface ReadableOptions<This = Readable> extends StreamOptions<This> {
  encoding?: string | null;
  read?(this: This, size: number): void;
}

const { on, removeListener, removeAllListeners } = Stream.prototype;

/** After `readable` listeners are removed, the `data` listeners decide again whether it flows. */
function reconsiderFlow(stream: Readable): void {
  const state = stream._readableState;
  state.readableListening = stream.listenerCount("readable") > 0;
  if (state.resumeScheduled && !state.paused) state.flowing = true;
  else if (stream.listenerCount("data") > 0) stream.resume();
  else if (!state.readableListening) state.flowing = null;
}

function startListeningForReadable(stream: Readable, state: ReadableState): void {
  state.readableListening = state.needReadable = true;
  state.flowing = state.emittedReadable = false;
  if (state.length > 0) scheduleReadable(stream, state);
  else if (!state.reading) nextTick(() => stream.read(0));
}

function iteratorOf(source: Readable, destroyOnReturn: boolean): AsyncGenerator<unknown, void> {
  const stream = typeof source.read === "function" ? source : Readable.wrap(source, { objectMode: true });
  return Object.assign(chunksOf(stream, destroyOnReturn), { stream });
}

class Members extends Stream {
  declare _readableState: ReadableState;
  _construct?(done: Done): void;

  _read(_size: number): void {
    throw new ERR_METHOD_NOT_IMPLEMENTED("_read()");
  }

  _destroy(error: unknown, done: Done): void {
    done(error);
  }

  _undestroy(): void {
    reviveStream(this);
  }

  destroy(error?: unknown, callback?: Done): this {
    destroyStream(this, error, callback);
    return this;
  }

  push(chunk: unknown, encoding?: string): boolean {
    return push(this, this._readableState, chunk, encoding);
  }

  unshift(chunk: unknown, encoding?: string): boolean {
    return unshift(this, this._readableState, chunk, encoding);
  }

  read(size?: number): unknown {
    return read(this, this._readableState, size);
  }

  setEncoding(encoding: string): this {
    startDecoding(this._readableState, encoding);
    return this;
  }

  isPaused(): boolean {
    return this._readableState.paused || this._readableState.flowing === false;
  }

  pause(): this {
    const state = this._readableState;
    if (state.destroyed) return this;
    if (state.flowing !== false) {
      state.flowing = false;
      this.emit("pause");
    }
    state.paused = true;
    return this;
  }

  resume(): this {
    const state = this._readableState;
    if (state.destroyed) return this;
    if (!state.flowing) {
      // A `readable` listener keeps control of the flow.
      state.flowing = !state.readableListening;
      scheduleResume(this, state);
    }
    state.paused = false;
    return this;
  }

  override pipe<T extends Destination>(destination: T, options?: { end?: boolean }): T {
    pipe(this, destination, options?.end !== false);
    return destination;
  }

  unpipe(destination?: Destination): this {
    unpipe(this, destination);
    return this;
  }

  override on(type: EventName, listener: Listener): this {
    on.call(this, type, listener);
    const state = this._readableState;
    if (type === "data") {
      if (this._events!.readable !== undefined) state.readableListening = true;
      if (state.flowing !== false) this.resume();
    } else if (type === "readable" && !state.endEmitted && !state.readableListening)
      startListeningForReadable(this, state);
    return this;
  }

  override removeListener(type: EventName, listener: Listener): this {
    removeListener.call(this, type, listener);
    if (type === "readable") nextTick(reconsiderFlow, this);
    return this;
  }

  override removeAllListeners(...args: [type?: EventName]): this {
    removeAllListeners.apply(this, args);
    if (args[0] === "readable" || args[0] === undefined) nextTick(reconsiderFlow, this);
    return this;
  }

  /** Takes its data from a stream of the oldest kind, which only emits `data`. */
  wrap(source: Stream & { pause?(): unknown; resume?(): unknown }): this {
    let isPaused = false;
    source.on("data", (chunk: unknown) => {
      if (this.push(chunk) || !source.pause) return;
      isPaused = true;
      source.pause();
    });
    source.on("end", () => this.push(null));
    source.on("error", (error: unknown) => failStream(this, error));
    for (const type of ["close", "destroy"]) source.on(type, () => this.destroy());
    this._read = () => {
      if (!isPaused || !source.resume) return;
      isPaused = false;
      source.resume();
    };
    for (const [name, member] of Object.entries(source)) {
      if (typeof member === "function" && Reflect.get(this, name) === undefined)
        Reflect.set(this, name, member.bind(source));
    }
    return this;
  }

  iterator(options?: { destroyOnReturn?: boolean }): AsyncGenerator<unknown, void> {
    if (options !== undefined) assertObject(options, "options");
    return iteratorOf(this, options?.destroyOnReturn !== false);
  }

  [Symbol.asyncIterator](): AsyncGenerator<unknown, void> {
    return iteratorOf(this, true);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await disposeOf(this, this.readableEnded);
  }

  [captureRejectionSymbol](error: unknown): void {
    this.destroy(error);
  }

  get readable(): boolean {
    const state = this._readableState;
    return !!state && state.readable !== false && !state.destroyed && !state.errorEmitted && !state.endEmitted;
  }

  set readable(value: boolean) {
    if (this._readableState) this._readableState.readable = !!value;
  }

  get readableDidRead(): boolean {
    return this._readableState.dataEmitted;
  }

  get readableAborted(): boolean {
    const state = this._readableState;
    return state.readable !== false && (state.destroyed || !!state.errored) && !state.endEmitted;
  }

  get readableHighWaterMark(): number {
    return this._readableState.highWaterMark;
  }

  get readableBuffer(): unknown[] {
    return this._readableState?.buffer.slice(this._readableState.bufferIndex);
  }

  get readableFlowing(): boolean | null {
    return this._readableState.flowing;
  }

  set readableFlowing(value: boolean | null) {
    if (this._readableState) this._readableState.flowing = value;
  }

  get readableLength(): number {
    return this._readableState.length;
  }

  get readableObjectMode(): boolean {
    return this._readableState?.objectMode ?? false;
  }

  get readableEncoding(): string | null {
    return this._readableState?.encoding ?? null;
  }

  get readableEnded(): boolean {
    return this._readableState?.endEmitted ?? false;
  }

  get errored(): unknown {
    return this._readableState?.errored ?? null;
  }

  get closed(): boolean {
    return this._readableState?.closed ?? false;
  }

  get destroyed(): boolean {
    return this._readableState?.destroyed ?? false;
  }

  set destroyed(value: boolean) {
    if (this._readableState) this._readableState.destroyed = value;
  }

  static ReadableState = ReadableState;
  static _fromList = takeFromBuffer;

  static wrap(source: Stream, options?: ReadableOptions): Readable {
    const { readableObjectMode, objectMode } = source as AnyStream & { objectMode?: boolean };
    const destroy = (error: unknown, done: Done): void => {
      destroyAny(source, error);
      done(error);
    };
    return new Readable({ objectMode: readableObjectMode ?? objectMode ?? true, ...options, destroy }).wrap(source);
  }
}

Object.assign(Members.prototype, { addListener: Members.prototype.on, off: Members.prototype.removeListener });

/** `await using`: destroys the stream and waits until it has closed. */
export function disposeOf(
  stream: { destroyed: boolean; destroy(error: unknown): unknown },
  isComplete: boolean,
): Promise<void> {
  const cause = stream.destroyed || isComplete ? null : new AbortError();
  if (!stream.destroyed) stream.destroy(cause);
  return new Promise((resolve, reject) => {
    finished(stream, (error) =>
      error && error !== cause && (error as Error).name !== "AbortError" ? reject(error) : resolve(),
    );
  });
}

/** Once `_construct` is over, serves the reads that it held back. */
export function startReading(stream: Readable): void {
  if (stream._readableState.needReadable) scheduleFill(stream, stream._readableState);
}

export type Readable = Members;
export const Readable = es5Class(Members, function Readable(options?: ReadableOptions): unknown {
  if (!(this instanceof Members)) return Reflect.construct(Readable, [options]);
  this._readableState = new ReadableState(options);
  Stream.call(this, options);
  if (options) {
    if (typeof options.read === "function") this._read = options.read;
    adoptOptions(this, options);
  }
  constructStream(this, startReading);
  if (options?.signal) addAbortSignal(options.signal, this);
  return undefined;
});
