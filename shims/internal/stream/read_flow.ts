// Moves data through a readable: from `push` into the buffer, and from there to `read` and `data`.
// Programs depend on which tick each event comes in.

import { asBuffer, Buffer } from "internal/buffer";
import { ERR_INVALID_ARG_TYPE, ERR_OUT_OF_RANGE } from "internal/errors";
import { ERR_STREAM_PUSH_AFTER_EOF, ERR_STREAM_UNSHIFT_AFTER_END_EVENT } from "internal/stream/errors";
import { failStream } from "internal/stream/lifecycle";
import type { AnyStream } from "internal/stream/probe";
import { type ReadableState, returnToBuffer, takeFromBuffer } from "internal/stream/read_state";
import type { Readable } from "internal/stream/readable";
import { CHUNK_TYPES } from "internal/stream/state";
import { nextTick } from "internal/ticks";

const MAX_HIGH_WATER_MARK = 2 ** 30;

const hasRoom = (state: ReadableState): boolean =>
  !state.ended && (state.length < state.highWaterMark || state.length === 0);

export function forgetDrainWaits(state: ReadableState): void {
  if (state.awaitDrainWriters instanceof Set) state.awaitDrainWriters.clear();
  else state.awaitDrainWriters = null;
}

function emitData(stream: Readable, state: ReadableState, chunk: unknown): void {
  state.dataEmitted = true;
  stream.emit("data", chunk);
}

/** Emits the chunk at once if that keeps the order, and buffers it otherwise. */
function deliver(stream: Readable, state: ReadableState, chunk: unknown, atFront: boolean): void {
  if (state.flowing && state.length === 0 && !state.sync && stream._events!.data !== undefined) {
    if (state.awaitDrainWriters !== null) forgetDrainWaits(state);
    emitData(stream, state, chunk);
  } else {
    state.length += state.objectMode ? 1 : (chunk as Buffer).length;
    if (atFront) returnToBuffer(state, chunk);
    else state.buffer.push(chunk);
    if (state.needReadable) scheduleReadable(stream, state);
  }
  scheduleFill(stream, state);
}

function refuse(stream: Readable, error: Error): false {
  failStream(stream, error);
  return false;
}

export function push(stream: Readable, state: ReadableState, given: unknown, encoding: string | undefined): boolean {
  if (given === null) return endInput(stream, state);
  let chunk = given;
  let isDecoded = state.objectMode && !!encoding;
  if (!state.objectMode) {
    if (typeof chunk === "string") {
      const from = encoding || state.defaultEncoding;
      isDecoded = from === state.encoding;
      if (!isDecoded) chunk = Buffer.from(chunk, from);
    } else if (!(chunk instanceof Buffer) && chunk !== undefined) {
      if (!ArrayBuffer.isView(chunk)) return refuse(stream, new ERR_INVALID_ARG_TYPE("chunk", CHUNK_TYPES, chunk));
      chunk = asBuffer(chunk);
    }
    if (chunk === undefined || (chunk as Buffer).length === 0) {
      state.reading = false;
      scheduleFill(stream, state);
      return hasRoom(state);
    }
  }
  if (state.ended) return refuse(stream, new ERR_STREAM_PUSH_AFTER_EOF());
  if (state.destroyed || state.errored) return false;
  state.reading = false;
  if (state.decoder !== null && !isDecoded) chunk = state.decoder.write(chunk as Buffer);
  // The decoder holds back part of a character.
  if (chunk === "" && !state.objectMode) scheduleFill(stream, state);
  else deliver(stream, state, chunk, false);
  return hasRoom(state);
}

export function unshift(stream: Readable, state: ReadableState, given: unknown, encoding: string | undefined): boolean {
  if (given === null) return endInput(stream, state);
  let chunk = given;
  if (!state.objectMode) {
    if (typeof chunk === "string") {
      const from = encoding || state.defaultEncoding;
      if (from !== state.encoding) {
        const bytes = Buffer.from(chunk, from);
        chunk = state.encoding ? bytes.toString(state.encoding) : bytes;
      }
    } else if (ArrayBuffer.isView(chunk)) {
      if (!(chunk instanceof Buffer)) chunk = asBuffer(chunk);
    } else if (chunk !== undefined) return refuse(stream, new ERR_INVALID_ARG_TYPE("chunk", CHUNK_TYPES, chunk));
    if (!(chunk as Buffer | undefined)?.length) return hasRoom(state);
  }
  if (state.endEmitted) failStream(stream, new ERR_STREAM_UNSHIFT_AFTER_END_EVENT());
  else if (state.destroyed || state.errored) return false;
  else deliver(stream, state, chunk, true);
  return hasRoom(state);
}

function endInput(stream: Readable, state: ReadableState): false {
  state.reading = false;
  if (state.ended) return false;
  const rest = state.decoder?.end();
  if (rest) {
    state.buffer.push(rest);
    state.length += state.objectMode ? 1 : rest.length;
  }
  state.ended = true;
  if (state.sync) scheduleReadable(stream, state);
  else {
    state.needReadable = false;
    state.emittedReadable = true;
    announceReadable(stream, state);
  }
  return false;
}

export function scheduleReadable(stream: Readable, state: ReadableState): void {
  state.needReadable = false;
  if (state.emittedReadable) return;
  state.emittedReadable = true;
  nextTick(announceReadable, stream, state);
}

function announceReadable(stream: Readable, state: ReadableState): void {
  if (!state.destroyed && !state.errored && (state.length > 0 || state.ended)) {
    stream.emit("readable");
    state.emittedReadable = false;
  }
  if (!state.flowing && !state.ended && state.length <= state.highWaterMark) state.needReadable = true;
  flow(stream, state);
}

export function flow(stream: Readable, state: ReadableState): void {
  while (state.flowing && stream.read() !== null);
}

/** Reads ahead, on the next tick, up to the high-water mark. */
export function scheduleFill(stream: Readable, state: ReadableState): void {
  if (state.readingMore || state.reading || !state.constructed) return;
  state.readingMore = true;
  nextTick(fill, stream, state);
}

function fill(stream: Readable, state: ReadableState): void {
  while (
    !state.ended &&
    !state.reading &&
    (state.length < state.highWaterMark || (state.flowing && state.length === 0))
  ) {
    const before = state.length;
    stream.read(0);
    if (state.length === before) break;
  }
  state.readingMore = false;
}

export function scheduleResume(stream: Readable, state: ReadableState): void {
  if (state.resumeScheduled) return;
  state.resumeScheduled = true;
  nextTick(startFlowing, stream, state);
}

function startFlowing(stream: Readable, state: ReadableState): void {
  if (!state.reading) stream.read(0);
  state.resumeScheduled = false;
  stream.emit("resume");
  flow(stream, state);
  if (state.flowing && !state.reading) stream.read(0);
}

/** How much a read of `size`, or NaN for whatever there is, can take now. */
function available(state: ReadableState, size: number): number {
  const { length } = state;
  if (size <= 0 || (length === 0 && state.ended)) return 0;
  if (state.objectMode) return 1;
  if (size <= length) return size;
  if (size > length) return state.ended ? length : 0;
  return state.flowing && length > 0 ? (state.buffer[state.bufferIndex] as Buffer).length : length;
}

function callReadHook(stream: Readable, state: ReadableState): void {
  state.reading = state.sync = true;
  if (state.length === 0) state.needReadable = true;
  try {
    stream._read(state.highWaterMark);
  } catch (error) {
    failStream(stream, error);
  }
  state.sync = false;
}

export function read(stream: Readable, state: ReadableState, given: unknown): unknown {
  const size =
    given === undefined
      ? NaN
      : given === 0 || Number.isInteger(given)
        ? (given as number)
        : Number.parseInt(given as string, 10);
  if (size > state.highWaterMark) {
    if (size > MAX_HIGH_WATER_MARK) throw new ERR_OUT_OF_RANGE("size", "<= 1GiB", size);
    state.highWaterMark = 2 ** (32 - Math.clz32(size - 1));
  }
  if (size !== 0) state.emittedReadable = false;
  else if (state.needReadable && (state.ended || state.length >= (state.highWaterMark || 1))) {
    // `read(0)` only asks for a refill, and there is no room for one.
    if (state.length === 0) scheduleEnd(stream, state);
    else scheduleReadable(stream, state);
    return null;
  }

  let count = available(state, size);
  if (count === 0 && state.ended) {
    if (state.length === 0) scheduleEnd(stream, state);
    return null;
  }
  const isLow = state.needReadable || state.length === 0 || state.length - count < state.highWaterMark;
  if (isLow && !state.ended && !state.reading && !state.destroyed && !state.errored && state.constructed) {
    callReadHook(stream, state);
    if (!state.reading) count = available(state, size);
  }

  const chunk = count > 0 ? takeFromBuffer(count, state) : null;
  if (chunk === null) {
    if (state.length <= state.highWaterMark) state.needReadable = true;
    count = 0;
  } else {
    state.length -= count;
    if (state.awaitDrainWriters !== null) forgetDrainWaits(state);
  }
  if (state.length === 0) {
    if (!state.ended) state.needReadable = true;
    else if (size !== count) scheduleEnd(stream, state);
  }
  if (chunk !== null && !state.errorEmitted && !state.closeEmitted) emitData(stream, state, chunk);
  return chunk;
}

function scheduleEnd(stream: Readable, state: ReadableState): void {
  if (!state.endEmitted) nextTick(announceEnd, stream, state);
}

function announceEnd(stream: Readable, state: ReadableState): void {
  // An `unshift` may have come in between.
  if (state.endEmitted || state.length > 0 || state.errored || state.closeEmitted) return;
  state.endEmitted = true;
  stream.emit("end");
  const duplex = stream as AnyStream & { allowHalfOpen?: boolean };
  const writing = duplex._writableState;
  if (duplex.allowHalfOpen === false && duplex.writable) {
    nextTick(() => duplex.writable && !duplex.writableEnded && !duplex.destroyed && duplex.end!());
  } else if (
    state.autoDestroy &&
    (!writing || (writing.autoDestroy && (writing.finished || writing.writable === false)))
  ) {
    stream.destroy();
  }
}
