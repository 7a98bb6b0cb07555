import { Buffer } from "internal/buffer";
import { ERR_METHOD_NOT_IMPLEMENTED, ERR_UNKNOWN_ENCODING } from "internal/errors";
import { es5Class } from "internal/es5_class";
import { captureRejectionSymbol } from "internal/events/emitter";
import { ERR_STREAM_CANNOT_PIPE } from "internal/stream/errors";
import { addAbortSignal } from "internal/stream/finished";
import { type Destination, Stream } from "internal/stream/legacy";
import { adoptOptions, constructStream, destroyStream, failStream, reviveStream } from "internal/stream/lifecycle";
import { disposeOf } from "internal/stream/readable";
import type { Done, StreamOptions } from "internal/stream/state";
import {
  abandonWrites,
  createWritableState,
  end,
  flush,
  type Sink,
  startWriting,
  write,
} from "internal/stream/write_flow";
import { type PendingWrite, WritableState } from "internal/stream/write_state";
import { nextTick } from "internal/ticks";

export interface WritableOptions<This = Writable> extends StreamOptions<This> {
  decodeStrings?: boolean;
  write?(this: This, chunk: unknown, encoding: string, done: Done): void;
  writev?(this: This, writes: PendingWrite[], done: Done): void;
  final?(this: This, done: Done): void;
}

class Members extends Stream {
  declare _writableState: WritableState;
  _construct?(done: Done): void;
  _writev?(writes: PendingWrite[], done: Done): void;
  _final?(done: Done): void;

  _write(chunk: unknown, encoding: string, done: Done): void {
    if (!this._writev) throw new ERR_METHOD_NOT_IMPLEMENTED("_write()");
    this._writev([{ chunk, encoding } as PendingWrite], done);
  }

  _destroy(error: unknown, done: Done): void {
    done(error);
  }

  _undestroy(): void {
    reviveStream(this);
  }

  destroy(error?: unknown, callback?: Done): this {
    const state = this._writableState;
    if (!state.destroyed && (state.buffered.length > 0 || state.endCallbacks)) nextTick(abandonWrites, state);
    destroyStream(this, error, callback);
    return this;
  }

  override pipe<T extends Destination>(_destination: T): T {
    return failStream(this, new ERR_STREAM_CANNOT_PIPE()) as never;
  }

  write(chunk: unknown, encoding?: string | Done | null, callback?: Done): boolean {
    return (
      (typeof encoding === "function" ? write(this, chunk, null, encoding) : write(this, chunk, encoding, callback)) ===
      true
    );
  }

  end(chunk?: unknown, encoding?: string | Done | null, callback?: Done): this {
    if (typeof chunk === "function") end(this, null, null, chunk);
    else if (typeof encoding === "function") end(this, chunk, null, encoding);
    else end(this, chunk, encoding, callback);
    return this;
  }

  cork(): void {
    this._writableState.corked++;
  }

  uncork(): void {
    const state = this._writableState;
    if (state.corked === 0) return;
    state.corked--;
    if (!state.writing) flush(this, state);
  }

  setDefaultEncoding(encoding: string): this {
    const name = typeof encoding === "string" ? encoding.toLowerCase() : encoding;
    if (!Buffer.isEncoding(name)) throw new ERR_UNKNOWN_ENCODING(name);
    this._writableState.defaultEncoding = name;
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await disposeOf(this, this.writableFinished);
  }

  [captureRejectionSymbol](error: unknown): void {
    this.destroy(error);
  }

  get closed(): boolean {
    return this._writableState?.closed ?? false;
  }

  get destroyed(): boolean {
    return this._writableState?.destroyed ?? false;
  }

  set destroyed(value: boolean) {
    if (this._writableState) this._writableState.destroyed = value;
  }

  get errored(): unknown {
    return this._writableState?.errored ?? null;
  }

  get writable(): boolean {
    const state = this._writableState;
    return !!state && state.writable !== false && !state.destroyed && !state.errored && !state.ending && !state.ended;
  }

  set writable(value: boolean) {
    if (this._writableState) this._writableState.writable = !!value;
  }

  get writableAborted(): boolean {
    const state = this._writableState;
    return state.writable !== false && (state.destroyed || !!state.errored) && !state.finished;
  }

  get writableBuffer(): PendingWrite[] {
    return this._writableState?.getBuffer();
  }

  get writableCorked(): number {
    return this._writableState?.corked ?? 0;
  }

  get writableEnded(): boolean {
    return this._writableState?.ending ?? false;
  }

  get writableFinished(): boolean {
    return this._writableState?.finished ?? false;
  }

  get writableHighWaterMark(): number {
    return this._writableState?.highWaterMark;
  }

  get writableLength(): number {
    return this._writableState?.length;
  }

  get writableNeedDrain(): boolean {
    const state = this._writableState;
    return !!state && state.needDrain && !state.destroyed && !state.ending;
  }

  get writableObjectMode(): boolean {
    return this._writableState?.objectMode ?? false;
  }

  static WritableState = WritableState;

  /** A duplex counts as a writable, though it inherits from `Readable`. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    if (Object.prototype.isPrototypeOf.call(this.prototype, value as object)) return true;
    return (
      this.prototype === Members.prototype &&
      (value as Partial<Sink> | undefined)?._writableState instanceof WritableState
    );
  }
}

Object.assign(Members.prototype, { _writev: null });

export function adoptWriteHooks(stream: Sink, options: WritableOptions<never>): void {
  if (typeof options.write === "function") stream._write = options.write;
  if (typeof options.writev === "function") stream._writev = options.writev;
  if (typeof options.final === "function") stream._final = options.final;
}

export type Writable = Members;
export const Writable = es5Class(Members, function Writable(options?: WritableOptions): unknown {
  if (!((this as unknown) instanceof Members)) return Reflect.construct(Writable, [options]);
  this._writableState = createWritableState(this, options, false);
  Stream.call(this, options);
  if (options) {
    adoptWriteHooks(this, options);
    adoptOptions(this, options);
  }
  constructStream(this, startWriting);
  if (options?.signal) addAbortSignal(options.signal, this);
  return undefined;
});
