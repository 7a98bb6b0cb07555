import { ERR_METHOD_NOT_IMPLEMENTED } from "internal/errors";
import { es5Class } from "internal/es5_class";
import { Duplex, type DuplexOptions } from "internal/stream/duplex";
import type { Done } from "internal/stream/state";
import { nextTick } from "internal/ticks";

export type TransformDone = (error?: unknown, output?: unknown) => void;

export interface TransformOptions<This = Transform> extends DuplexOptions<This> {
  transform?(this: This, chunk: unknown, encoding: string, done: TransformDone): void;
  flush?(this: This, done: TransformDone): void;
}

/** The callback of a write whose output filled the buffer. The next read releases it. */
const kHeldWrite: unique symbol = Symbol("kCallback");

class Members extends Duplex {
  declare [kHeldWrite]: Done | null;
  _flush?(done: TransformDone): void;

  _transform(_chunk: unknown, _encoding: string, _done: TransformDone): void {
    throw new ERR_METHOD_NOT_IMPLEMENTED("_transform()");
  }

  override _write(chunk: unknown, encoding: string, done: Done): void {
    const reading = this._readableState;
    const before = reading.length;
    this._transform(chunk, encoding, (error, output) => {
      if (error) return done(error);
      if (output != null) this.push(output);
      // Having pushed `null`, the stream should end before it takes more.
      if (reading.ended) nextTick(done);
      else if (this._writableState.ended || reading.length === before || reading.length < reading.highWaterMark) done();
      else this[kHeldWrite] = done;
    });
  }

  override _read(_size: number): void {
    const done = this[kHeldWrite];
    this[kHeldWrite] = null;
    done?.();
  }

  override _final(done?: Done): void {
    const complete: TransformDone = (error, output) => {
      if (error) return done ? done(error) : void this.destroy(error);
      if (output != null) this.push(output);
      this.push(null);
      done?.();
    };
    if (typeof this._flush === "function" && !this.destroyed) this._flush(complete);
    else complete();
  }
}

const flushAndEnd = Members.prototype._final;

/** A subclass's own `_final` comes before the flush, not in its place. */
function onPrefinish(this: Transform): void {
  if (this._final !== flushAndEnd) flushAndEnd.call(this);
}

export type Transform = Members;
export const Transform = es5Class(Members, function Transform(given?: TransformOptions): unknown {
  if (!((this as unknown) instanceof Members)) return Reflect.construct(Transform, [given]);
  // The two sides are one pipe, so asking for no buffer on the reading side means none on the other.
  const isUnbuffered = (given?.highWaterMark ?? given?.readableHighWaterMark) === 0;
  const options = isUnbuffered
    ? {
        ...given,
        highWaterMark: undefined,
        readableHighWaterMark: 0,
        writableHighWaterMark: given!.writableHighWaterMark || 0,
      }
    : given;
  Duplex.call(this, options as DuplexOptions);
  this._readableState.sync = false;
  this[kHeldWrite] = null;
  if (typeof options?.transform === "function") this._transform = options.transform;
  if (typeof options?.flush === "function") this._flush = options.flush;
  this.on("prefinish", onPrefinish);
  return undefined;
});

class PassThroughMembers extends Transform {
  override _transform(chunk: unknown, _encoding: string, done: TransformDone): void {
    done(null, chunk);
  }
}

export type PassThrough = PassThroughMembers;
export const PassThrough = es5Class(PassThroughMembers, function PassThrough(options?: TransformOptions): unknown {
  if (!((this as unknown) instanceof PassThroughMembers)) return Reflect.construct(PassThrough, [options]);
  return Transform.call(this, options);
});
