// Moves data through a writable: from `write` to `_write`, one call at a time, and on to `finish`.
// Programs depend on which tick each callback and event comes in.

import { asBuffer, Buffer } from "internal/buffer";
import { ERR_INVALID_ARG_TYPE, ERR_UNKNOWN_ENCODING } from "internal/errors";
import * as errors from "internal/stream/errors";
import { failStream, recordError, type Sided } from "internal/stream/lifecycle";
import { CHUNK_TYPES, type Done, type StreamOptions } from "internal/stream/state";
import { type PendingWrite, WritableState } from "internal/stream/write_state";
import { nextTick } from "internal/ticks";

export interface Sink extends Sided {
  _writableState: WritableState;
  _write(chunk: unknown, encoding: string, done: Done): void;
  _writev?(writes: PendingWrite[], done: Done): void;
  _final?(done: Done): void;
  uncork(): void;
}

const ignore: Done = () => {};
const sizeOf = (state: WritableState, chunk: unknown): number => (state.objectMode ? 1 : (chunk as Buffer).length);

export function createWritableState(
  stream: Sink,
  options: StreamOptions<never> | undefined,
  isDuplex: boolean,
): WritableState {
  return new WritableState(options, (error) => onWritten(stream, stream._writableState, error), isDuplex);
}

/** Returns whether there is room for more, or the error of a stream that takes nothing any more. */
export function write(stream: Sink, given: unknown, givenEncoding: unknown, givenCallback: unknown): boolean | Error {
  const state = stream._writableState;
  const callback = typeof givenCallback === "function" ? (givenCallback as Done) : ignore;
  let chunk = given;
  let encoding = givenEncoding as string;
  if (chunk === null) throw new errors.ERR_STREAM_NULL_VALUES();
  if (!state.objectMode) {
    if (!encoding) encoding = state.defaultEncoding;
    else if (encoding !== "buffer" && !Buffer.isEncoding(encoding)) throw new ERR_UNKNOWN_ENCODING(encoding);
    if (typeof chunk !== "string") {
      if (!(chunk instanceof Buffer)) {
        if (!ArrayBuffer.isView(chunk)) throw new ERR_INVALID_ARG_TYPE("chunk", CHUNK_TYPES, chunk);
        chunk = asBuffer(chunk);
      }
      encoding = "buffer";
    } else if (state.decodeStrings) {
      chunk = Buffer.from(chunk, encoding);
      encoding = "buffer";
    }
  }
  if (state.ending || state.destroyed) {
    const error = state.ending ? new errors.ERR_STREAM_WRITE_AFTER_END() : new errors.ERR_STREAM_DESTROYED("write");
    nextTick(callback, error);
    failStream(stream, error, true);
    return error;
  }

  const size = state.objectMode ? 1 : (chunk as Buffer).length;
  state.pendingcb++;
  state.length += size;
  if (state.writing || state.corked > 0 || state.errored || !state.constructed) {
    state.buffered.push({ chunk, encoding, callback });
  } else {
    begin(state, size, callback);
    stream._write(chunk, encoding, state.onwrite);
    state.sync = false;
  }
  if (state.length < state.highWaterMark || state.length === 0) return !state.errored && !state.destroyed;
  state.needDrain = true;
  return false;
}

function begin(state: WritableState, size: number, callback: Done): void {
  state.writelen = size;
  state.writecb = callback;
  state.writing = state.sync = true;
}

function onWritten(stream: Sink, state: WritableState, error: unknown): void {
  const { writecb: callback, sync } = state;
  if (callback === null) return failStream(stream, new errors.ERR_MULTIPLE_CALLBACK());
  state.writing = false;
  state.writecb = null;
  state.length -= state.writelen;
  state.writelen = 0;
  if (error) {
    recordError(stream, error);
    if (sync) nextTick(reportFailedWrite, stream, state, callback, error);
    else reportFailedWrite(stream, state, callback, error);
    return;
  }
  if (state.buffered.length > 0) flush(stream, state);
  if (!sync) return reportWrites(stream, state, callback, 1);

  const batch = state.afterWriteTickInfo;
  if (batch?.callback === callback) batch.count++;
  else if (callback !== ignore || state.destroyed || (state.needDrain && state.length === 0)) {
    nextTick(reportBatch, stream, state, (state.afterWriteTickInfo = { callback, count: 1 }));
  } else {
    // Nobody waits to hear of this write, so it needs no tick.
    state.pendingcb--;
    if (state.ending) finishIfDone(stream, state, true);
  }
}

function reportBatch(stream: Sink, state: WritableState, batch: { callback: Done; count: number }): void {
  state.afterWriteTickInfo = null;
  reportWrites(stream, state, batch.callback, batch.count);
}

function reportWrites(stream: Sink, state: WritableState, callback: Done, count: number): void {
  if (state.needDrain && state.length === 0 && !state.ending && !state.destroyed) {
    state.needDrain = false;
    stream.emit("drain");
  }
  for (let left = count; left > 0; left--) {
    state.pendingcb--;
    callback(null);
  }
  if (state.destroyed) abandonWrites(state);
  if (state.ending) finishIfDone(stream, state, true);
}

function reportFailedWrite(stream: Sink, state: WritableState, callback: Done, error: unknown): void {
  state.pendingcb--;
  callback(error);
  abandonWrites(state);
  failStream(stream, error);
}

function takeBuffered(state: WritableState): PendingWrite[] {
  const writes = state.bufferedIndex === 0 ? state.buffered : state.getBuffer();
  state.buffered = [];
  state.bufferedIndex = 0;
  return writes;
}

function callEndCallbacks(state: WritableState, outcome: () => unknown): void {
  const callbacks = state.endCallbacks;
  state.endCallbacks = null;
  if (callbacks) for (const callback of callbacks) callback(outcome());
}

/** Fails every write that has not started, once the one in progress is over. */
export function abandonWrites(state: WritableState): void {
  if (state.writing) return;
  for (const { chunk, callback } of takeBuffered(state)) {
    state.length -= sizeOf(state, chunk);
    callback(state.errored ?? new errors.ERR_STREAM_DESTROYED("write"));
  }
  callEndCallbacks(state, () => state.errored ?? new errors.ERR_STREAM_DESTROYED("end"));
}

function flushTogether(stream: Sink, state: WritableState): void {
  const writes = takeBuffered(state);
  state.pendingcb -= writes.length - 1;
  const callbacks: Done[] = [];
  let allBuffers = true;
  for (let index = 0; index < writes.length; index++) {
    if (writes[index].callback !== ignore) callbacks.push(writes[index].callback);
    if (writes[index].encoding !== "buffer") allBuffers = false;
  }
  (writes as PendingWrite[] & { allBuffers: boolean }).allBuffers = allBuffers;
  begin(
    state,
    state.length,
    callbacks.length < 2 ? (callbacks[0] ?? ignore) : (error) => callbacks.forEach((callback) => callback(error)),
  );
  stream._writev!(writes, state.onwrite);
  state.sync = false;
}

function flushInTurn(stream: Sink, state: WritableState): void {
  const { buffered } = state;
  do {
    const { chunk, encoding, callback } = buffered[state.bufferedIndex++];
    begin(state, sizeOf(state, chunk), callback);
    if (state.destroyed) state.onwrite(new errors.ERR_STREAM_DESTROYED("write"));
    else stream._write(chunk, encoding, state.onwrite);
    state.sync = false;
  } while (state.bufferedIndex < buffered.length && !state.writing);
  if (state.bufferedIndex * 2 < buffered.length) return;
  buffered.splice(0, state.bufferedIndex);
  state.bufferedIndex = 0;
}

/** Starts on the writes that were held back. */
export function flush(stream: Sink, state: WritableState): void {
  const count = state.buffered.length - state.bufferedIndex;
  if (count === 0 || state.corked > 0 || state.bufferProcessing || state.destroyed || !state.constructed) return;
  state.bufferProcessing = true;
  if (count > 1 && stream._writev) flushTogether(stream, state);
  else flushInTurn(stream, state);
  state.bufferProcessing = false;
}

export function end(stream: Sink, chunk: unknown, encoding: unknown, callback: unknown): void {
  const state = stream._writableState;
  const written = chunk == null || write(stream, chunk, encoding, undefined);
  let error = typeof written === "boolean" ? undefined : written;
  if (state.corked > 0) {
    state.corked = 1;
    stream.uncork();
  }
  if (!error && !state.ending && !state.errored) {
    state.ending = true;
    finishIfDone(stream, state, true);
    state.ended = true;
  } else if (typeof callback === "function") {
    if (state.finished) error ??= new errors.ERR_STREAM_ALREADY_FINISHED("end");
    else if (state.destroyed) error ??= new errors.ERR_STREAM_DESTROYED("end");
  }
  if (typeof callback !== "function") return;
  if (error || state.errored || state.finished) nextTick(callback as Done, error ?? state.errored);
  else (state.endCallbacks ??= []).push(callback as Done);
}

function isDrained(state: WritableState): boolean {
  if (!state.ending || state.length > 0 || state.writing || state.buffered.length > 0 || !state.constructed)
    return false;
  return !(state.finished || state.destroyed || state.errored || state.errorEmitted || state.closeEmitted);
}

function callFinalHook(stream: Sink, state: WritableState): void {
  let isOver = false;
  const done: Done = (error) => {
    if (isOver) return failStream(stream, error ?? new errors.ERR_MULTIPLE_CALLBACK());
    isOver = true;
    state.pendingcb--;
    if (error) {
      callEndCallbacks(state, () => error);
      failStream(stream, error, state.sync);
    } else if (isDrained(state)) {
      state.prefinished = true;
      stream.emit("prefinish");
      state.pendingcb++;
      nextTick(announceFinish, stream, state);
    }
  };
  state.finalCalled = state.sync = true;
  state.pendingcb++;
  try {
    stream._final!(done);
  } catch (error) {
    done(error);
  }
  state.sync = false;
}

export function finishIfDone(stream: Sink, state: WritableState, defer: boolean): void {
  if (!isDrained(state)) return;
  if (!state.finalCalled && !state.prefinished) {
    if (typeof stream._final === "function") callFinalHook(stream, state);
    else {
      state.finalCalled = state.prefinished = true;
      stream.emit("prefinish");
    }
  }
  if (state.pendingcb > 0) return;
  state.pendingcb++;
  if (defer) nextTick(announceFinishIfDrained, stream, state);
  else announceFinishIfDrained(stream, state);
}

function announceFinishIfDrained(stream: Sink, state: WritableState): void {
  if (isDrained(state)) announceFinish(stream, state);
  else state.pendingcb--;
}

function announceFinish(stream: Sink, state: WritableState): void {
  state.pendingcb--;
  state.finished = true;
  callEndCallbacks(state, () => null);
  stream.emit("finish");
  const reading = stream._readableState;
  if (state.autoDestroy && (!reading || (reading.autoDestroy && (reading.endEmitted || reading.readable === false)))) {
    stream.destroy();
  }
}

/** Once `_construct` is over, serves the writes and the `end` that it held back. */
export function startWriting(stream: Sink): void {
  const state = stream._writableState;
  if (!state.writing) flush(stream, state);
  finishIfDone(stream, state, false);
}
