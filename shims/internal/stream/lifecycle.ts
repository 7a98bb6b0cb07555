// How a stream begins and ends: `_construct`, errors and `destroy`. A duplex has both states, and
// every step here applies to both.

import { AbortError } from "internal/errors";
import type { EventEmitter } from "internal/events/emitter";
import { combineErrors, ERR_MULTIPLE_CALLBACK } from "internal/stream/errors";
import {
  type AnyStream,
  isClientRequest,
  isDestroyed,
  isServerRequest,
  isSpent,
  kIsDestroyed,
} from "internal/stream/probe";
import type { ReadableState } from "internal/stream/read_state";
import type { Done } from "internal/stream/state";
import type { WritableState } from "internal/stream/write_state";
import { nextTick } from "internal/ticks";

export interface Sided extends EventEmitter {
  _readableState?: ReadableState;
  _writableState?: WritableState;
  _construct?(done: Done): void;
  _destroy(error: unknown, done: Done): void;
  destroy(error?: unknown): unknown;
}

/** Streams that were destroyed while `_construct` ran, and how to go on once it is over. */
const postponedDestroys = new WeakMap<Sided, Done>();

function mark(
  stream: Sided,
  flag: "constructed" | "destroyed" | "closed" | "closeEmitted" | "errorEmitted",
  value = true,
): void {
  const { _readableState: reading, _writableState: writing } = stream;
  if (reading) reading[flag] = value;
  if (writing) writing[flag] = value;
}

export function recordError(stream: Pick<Sided, "_readableState" | "_writableState">, error: unknown): void {
  const { _readableState: reading, _writableState: writing } = stream;
  if (reading) reading.errored ||= error;
  if (writing) writing.errored ||= error;
}

function emitErrorOnce(stream: Sided, error: unknown): void {
  if (stream._readableState?.errorEmitted || stream._writableState?.errorEmitted) return;
  mark(stream, "errorEmitted");
  stream.emit("error", error);
}

function announceClose(stream: Sided, error: unknown): void {
  if (error) emitErrorOnce(stream, error);
  mark(stream, "closeEmitted");
  if (stream._readableState?.emitClose || stream._writableState?.emitClose) stream.emit("close");
}

function runDestroyHook(stream: Sided, cause: unknown, callback: Done | undefined): void {
  let isOver = false;
  const done: Done = (error) => {
    if (isOver) return;
    isOver = true;
    if (error) recordError(stream, error);
    mark(stream, "closed");
    if (typeof callback === "function") callback(error);
    nextTick(announceClose, stream, error);
  };
  try {
    stream._destroy(cause || null, done);
  } catch (error) {
    done(error);
  }
}

export function destroyStream(stream: Sided, error: unknown, callback: Done | undefined): void {
  const { _readableState: reading, _writableState: writing } = stream;
  if (reading?.destroyed || writing?.destroyed) {
    if (typeof callback === "function") callback();
    return;
  }
  if (error) recordError(stream, error);
  mark(stream, "destroyed");
  if ((writing ?? reading)?.constructed !== false) runDestroyHook(stream, error, callback);
  else postponedDestroys.set(stream, (failure) => runDestroyHook(stream, combineErrors(failure, error), callback));
}

/** Destroys the stream, or only emits the error if `autoDestroy` is off: on the next tick with `defer`. */
export function failStream(stream: Sided, error: unknown, defer = false): void {
  const { _readableState: reading, _writableState: writing } = stream;
  if (reading?.destroyed || writing?.destroyed) return;
  if (reading?.autoDestroy || writing?.autoDestroy) return void stream.destroy(error);
  if (!error) return;
  recordError(stream, error);
  if (defer) nextTick(emitErrorOnce, stream, error);
  else emitErrorOnce(stream, error);
}

/** Makes a destroyed stream usable again, as a socket that reconnects needs. */
export function reviveStream(stream: Sided): void {
  const { _readableState: reading, _writableState: writing } = stream;
  const fresh = {
    constructed: true,
    closed: false,
    closeEmitted: false,
    destroyed: false,
    errored: null,
    errorEmitted: false,
  };
  if (reading) {
    const ended = reading.readable === false;
    Object.assign(reading, fresh, { reading: false, ended, endEmitted: ended });
  }
  if (writing) {
    const ended = writing.writable === false;
    Object.assign(writing, fresh, { finalCalled: false, prefinished: false, ended, ending: ended, finished: ended });
  }
}

/** Holds the stream back until its `_construct` has called back, and then calls `ready`. */
export function constructStream<T extends Sided>(stream: T, ready: (stream: T) => void): void {
  if (typeof stream._construct !== "function") return;
  mark(stream, "constructed", false);
  let isOver = false;
  const done: Done = (error) => {
    if (isOver) return failStream(stream, error ?? new ERR_MULTIPLE_CALLBACK());
    isOver = true;
    mark(stream, "constructed");
    if ((stream._writableState ?? stream._readableState)!.destroyed) postponedDestroys.get(stream)?.(error);
    else if (error) failStream(stream, error, true);
    else ready(stream);
  };
  nextTick(() => {
    try {
      stream._construct!((error) => nextTick(done, error));
    } catch (error) {
      nextTick(done, error);
    }
  });
}

/** `stream.destroy`: ends a stream of any kind or age, with an `AbortError` if it had work left. */
export function destroyAny(target: unknown, cause?: unknown): void {
  const stream = target as AnyStream & { [kIsDestroyed]?: boolean };
  if (!stream || isDestroyed(stream)) return;
  const error = cause || (isSpent(stream) ? cause : new AbortError());
  if (isServerRequest(stream)) {
    // The socket still has to carry the response.
    stream.socket = null;
    stream.destroy!(error);
  } else if (isClientRequest(stream)) stream.abort!();
  else if (stream.req && isClientRequest(stream.req)) stream.req.abort!();
  else if (typeof stream.destroy === "function") stream.destroy(error);
  else if (typeof stream.close === "function") stream.close();
  else if (error) {
    nextTick(() => {
      stream.emit("error", error);
      nextTick(() => stream.emit("close"));
    });
  } else nextTick(() => stream.emit("close"));
  if (!stream.destroyed) stream[kIsDestroyed] = true;
}

/** What `Readable` and `Writable` both take from their options. */
export function adoptOptions(stream: Sided, options: { construct?: unknown; destroy?: unknown }): void {
  if (typeof options.destroy === "function") stream._destroy = options.destroy as Sided["_destroy"];
  if (typeof options.construct === "function") stream._construct = options.construct as Sided["_construct"];
}
