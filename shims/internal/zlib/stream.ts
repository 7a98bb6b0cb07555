// The transform stream under every class of `zlib`. Fields with an underscore are ones that packages use.

import { Buffer } from "internal/buffer";
import { MAX_LENGTH } from "internal/buffer/bytes";
import { defineError } from "internal/errors";
import { es5Class } from "internal/es5_class";
import { deferCompletion } from "internal/loop";
import { finished } from "internal/stream/finished";
import type { Done } from "internal/stream/state";
import { Transform, type TransformOptions } from "internal/stream/transform";
import { nextTick } from "internal/ticks";
import { constants as c } from "internal/zlib/constants";
import { familyOf, numberOption, type Options } from "internal/zlib/formats";
import { ERR_TRAILING_JUNK_AFTER_STREAM_END, Handle } from "internal/zlib/handle";

export const ERR_BUFFER_TOO_LARGE = defineError(
  "ERR_BUFFER_TOO_LARGE",
  RangeError,
  (limit: number) => `Cannot create a Buffer larger than ${limit} bytes`,
);
const ERR_INTERNAL_ASSERTION = defineError("ERR_INTERNAL_ASSERTION", Error, "zlib binding closed");

/** Output chunks in one turn of the event loop, which a long job must not hold up. */
const STEPS_PER_TURN = 64;
const MAX_SYNC_CHUNK = 1024 * 1024;

/** `flush()` writes one of these empty chunks, so that it keeps its place among the writes. */
const FLUSH_MARKS: unknown[] = Array.from({ length: c.Z_BLOCK + 1 }, () => Buffer.from(new ArrayBuffer(0)));
/** From the weakest flush to the strongest. */
const FLUSH_ORDER: number[] = [c.Z_NO_FLUSH, c.Z_BLOCK, c.Z_PARTIAL_FLUSH, c.Z_SYNC_FLUSH, c.Z_FULL_FLUSH, c.Z_FINISH];

function openHandle(stream: Members): Handle {
  if (!stream._handle) throw new ERR_INTERNAL_ASSERTION();
  return stream._handle;
}

/** Works through one written chunk, a few steps a turn, and waits whenever the reader is behind. */
function work(stream: Members, chunk: Uint8Array, flush: number, done: Done): void {
  let input = chunk;
  for (let steps = 0; steps < STEPS_PER_TURN; steps++) {
    if (stream.destroyed) return done();
    if (stream._outOffset === stream._outBuffer.length) {
      stream._outBuffer = Buffer.allocUnsafeSlow(stream._chunkSize);
      stream._outOffset = 0;
    }
    const output = stream._outBuffer.subarray(stream._outOffset);
    let consumed: number, produced: number;
    try {
      [consumed, produced] = openHandle(stream).step(input, output, flush);
    } catch (error) {
      return void stream.destroy(error);
    }
    stream.bytesWritten += consumed;
    stream._outOffset += produced;
    input = input.subarray(consumed);
    const hasRoom = produced === 0 || stream.push(output.subarray(0, produced));
    if (produced < output.length && !stream.destroyed) {
      // What the codec leaves unread comes after the end of the compressed data.
      if (input.length > 0 && stream._rejectsGarbage) return done(new ERR_TRAILING_JUNK_AFTER_STREAM_END());
      if (input.length > 0) stream.push(null);
      return done();
    }
    if (!hasRoom && !stream.destroyed) return void (stream._heldWork = () => schedule(stream, input, flush, done));
  }
  schedule(stream, input, flush, done);
}

function schedule(stream: Members, chunk: Uint8Array, flush: number, done: Done): void {
  deferCompletion(() => work(stream, chunk, flush, done), "ZLIB");
}

function workAtOnce(stream: Members, handle: Handle, chunk: Uint8Array, flush: number): Buffer {
  const pieces: Buffer[] = [];
  let [read, total] = [0, 0];
  for (let size = stream._chunkSize, isFull = true; isFull; size = Math.min(size * 2, MAX_SYNC_CHUNK)) {
    const output = Buffer.allocUnsafeSlow(size);
    const [consumed, produced] = handle.step(chunk.subarray(read), output, flush);
    read += consumed;
    total += produced;
    if (total > stream._maxOutputLength) throw new ERR_BUFFER_TOO_LARGE(stream._maxOutputLength);
    pieces.push(output.subarray(0, produced));
    isFull = produced === size;
  }
  stream.bytesWritten = read;
  return Buffer.concat(pieces, total);
}

class Members extends Transform {
  declare bytesWritten: number;
  declare _handle: Handle | null;
  declare _writeState: Uint32Array;
  declare _outBuffer: Buffer;
  declare _outOffset: number;
  declare _chunkSize: number;
  declare _defaultFlushFlag: number;
  declare _finishFlushFlag: number;
  declare _defaultFullFlushFlag: number;
  declare _maxOutputLength: number;
  declare _rejectsGarbage: boolean;
  declare _heldWork: (() => void) | undefined;
  declare _level: number | undefined;
  declare _strategy: number | undefined;

  get _closed(): boolean {
    return !this._handle;
  }

  reset(): void {
    openHandle(this).reset();
  }

  flush(first?: number | Done, second?: Done): void {
    const [kind, callback] = typeof first === "function" ? [undefined, first] : [first, second];
    const mode = numberOption(kind, "kind", 0, this._handle?.family.maxFlush ?? c.Z_BLOCK, this._defaultFullFlushFlag);
    if (!this.writableEnded) this.write(FLUSH_MARKS[mode], null, callback);
    else if (callback && this.writableFinished) nextTick(callback);
    else if (callback) this.once("end", callback);
  }

  params(level: number, strategy: number, callback?: Done): void {
    const newLevel = numberOption(level, "level", c.Z_MIN_LEVEL, c.Z_MAX_LEVEL, c.Z_DEFAULT_LEVEL);
    const newStrategy = numberOption(strategy, "strategy", c.Z_DEFAULT_STRATEGY, c.Z_FIXED, c.Z_DEFAULT_STRATEGY);
    if (newLevel === this._level && newStrategy === this._strategy) return callback && nextTick(callback);
    this.flush(c.Z_SYNC_FLUSH, () => {
      if (this.destroyed) return;
      openHandle(this).params(newLevel, newStrategy);
      this._level = newLevel;
      this._strategy = newStrategy;
      callback?.();
    });
  }

  close(callback?: Done): void {
    if (callback) finished(this, callback);
    this.destroy();
  }

  override _transform(chunk: unknown, _encoding: string, done: Done): void {
    const { length } = chunk as Buffer;
    const marked = length === 0 ? FLUSH_MARKS.indexOf(chunk) : -1;
    const flush = marked < 0 ? this._defaultFlushFlag : marked;
    const isLast = this.writableEnded && this.writableLength === length;
    const isFinish =
      isLast &&
      (this._finishFlushFlag === this._handle?.family.finish ||
        FLUSH_ORDER.indexOf(this._finishFlushFlag) > FLUSH_ORDER.indexOf(flush));
    schedule(this, chunk as Buffer, isFinish ? this._finishFlushFlag : flush, done);
  }

  override _flush(done: Done): void {
    schedule(this, FLUSH_MARKS[0] as Buffer, this._finishFlushFlag, done);
  }

  /** Writing is finished before the last output is flushed, which may wait for a reader. */
  override _final(done: Done): void {
    done();
  }

  override _read(size: number): void {
    const resume = this._heldWork;
    this._heldWork = undefined;
    resume?.();
    Transform.prototype._read.call(this, size);
  }

  override _destroy(error: unknown, done: Done): void {
    this._handle?.close();
    this._handle = null;
    this._heldWork?.();
    done(error);
  }

  /** Without a callback, it does all the work now and closes the handle. */
  _processChunk(chunk: Uint8Array, flush: number, callback?: Done): Buffer | undefined {
    if (typeof callback === "function") return void schedule(this, chunk, flush, callback);
    const handle = openHandle(this);
    try {
      return workAtOnce(this, handle, chunk, flush);
    } finally {
      handle.close();
      this._handle = null;
    }
  }
}

export type ZlibStream = Members;
export const ZlibStream = es5Class(Members, function ZlibBase(given: Options | undefined, mode: number) {
  const options = given ?? {};
  const family = familyOf(mode);
  this._chunkSize = numberOption(options.chunkSize, "options.chunkSize", c.Z_MIN_CHUNK, Infinity, c.Z_DEFAULT_CHUNK);
  this._defaultFlushFlag = numberOption(options.flush, "options.flush", 0, family.maxFlush, c.Z_NO_FLUSH);
  this._finishFlushFlag = numberOption(options.finishFlush, "options.finishFlush", 0, family.maxFlush, family.finish);
  this._defaultFullFlushFlag = family.fullFlush;
  this._maxOutputLength = numberOption(options.maxOutputLength, "options.maxOutputLength", 1, MAX_LENGTH, MAX_LENGTH);
  this._rejectsGarbage = options.rejectGarbageAfterEnd === true;
  const handle = (this._handle = new Handle(mode, options));
  handle.onerror = (error) => this.destroy(error);
  this._writeState = handle.state;
  this._level = handle.settings.level;
  this._strategy = handle.settings.strategy;
  this._outBuffer = Buffer.allocUnsafeSlow(this._chunkSize);
  this._outOffset = this.bytesWritten = 0;
  Transform.call(
    this,
    given &&
      ({
        ...given,
        flush: undefined,
        encoding: null,
        objectMode: false,
        writableObjectMode: false,
      } as TransformOptions),
  );
});
