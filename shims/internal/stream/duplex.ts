import { es5Class } from "internal/es5_class";
import { addAbortSignal } from "internal/stream/finished";
import { Stream } from "internal/stream/legacy";
import { adoptOptions, constructStream } from "internal/stream/lifecycle";
import { ReadableState } from "internal/stream/read_state";
import { Readable, type ReadableOptions, startReading } from "internal/stream/readable";
import type { Done } from "internal/stream/state";
import { adoptWriteHooks, Writable, type WritableOptions } from "internal/stream/writable";
import { createWritableState, startWriting } from "internal/stream/write_flow";
import type { PendingWrite, WritableState } from "internal/stream/write_state";

export interface DuplexOptions<This = Duplex> extends ReadableOptions<This>, WritableOptions<This> {
  allowHalfOpen?: boolean;
  readable?: boolean;
  writable?: boolean;
}

/** What is copied from `Writable` below. */
declare class WithWriting extends Readable {
  _writableState: WritableState;
  _write(chunk: unknown, encoding: string, done: Done): void;
  _writev?(writes: PendingWrite[], done: Done): void;
  _final?(done: Done): void;
  write(chunk: unknown, encoding?: string | Done | null, callback?: Done): boolean;
  end(chunk?: unknown, encoding?: string | Done | null, callback?: Done): this;
  cork(): void;
  uncork(): void;
  setDefaultEncoding(encoding: string): this;
  writable: boolean;
  readonly writableAborted: boolean;
  readonly writableBuffer: PendingWrite[];
  readonly writableCorked: number;
  readonly writableEnded: boolean;
  readonly writableFinished: boolean;
  readonly writableHighWaterMark: number;
  readonly writableLength: number;
  readonly writableNeedDrain: boolean;
  readonly writableObjectMode: boolean;
}

class Members extends (Readable as unknown as typeof WithWriting) {
  declare allowHalfOpen: boolean;

  override get destroyed(): boolean {
    return !!(this._readableState?.destroyed && this._writableState?.destroyed);
  }

  override set destroyed(value: boolean) {
    if (this._readableState && this._writableState)
      this._readableState.destroyed = this._writableState.destroyed = value;
  }
}

for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(Writable.prototype))) {
  if (!(name in Members.prototype) || name === "destroy") Object.defineProperty(Members.prototype, name, descriptor);
}

function start(stream: Duplex): void {
  startReading(stream);
  startWriting(stream);
}

export type Duplex = Members;
export const Duplex = es5Class(Members, function Duplex(options?: DuplexOptions): unknown {
  if (!((this as unknown) instanceof Members)) return Reflect.construct(Duplex, [options]);
  this._readableState = new ReadableState(options, this, true);
  this._writableState = createWritableState(this, options, true);
  this.allowHalfOpen = options?.allowHalfOpen !== false;
  Stream.call(this, options);
  if (options) {
    if (options.readable === false)
      Object.assign(this._readableState, { readable: false, ended: true, endEmitted: true });
    if (options.writable === false) {
      Object.assign(this._writableState, { writable: false, ending: true, ended: true, finished: true });
    }
    if (typeof options.read === "function") this._read = options.read;
    adoptWriteHooks(this, options);
    adoptOptions(this, options);
  }
  constructStream(this, start);
  if (options?.signal) addAbortSignal(options.signal, this);
  return undefined;
});
