// Questions about a stream of any origin: ours, a package's copy of an older Node's, an HTTP message or
// a web stream. An answer of `null` means that it cannot be told.

import type { EventEmitter } from "internal/events/emitter";
import type { ReadableState } from "internal/stream/read_state";
import type { WritableState } from "internal/stream/write_state";

// Registered symbols, so that the `readable-stream` package understands web streams too.
export const kIsDestroyed: unique symbol = Symbol.for("nodejs.stream.destroyed");
export const kIsErrored: unique symbol = Symbol.for("nodejs.stream.errored");
export const kIsReadable: unique symbol = Symbol.for("nodejs.stream.readable");
export const kIsWritable: unique symbol = Symbol.for("nodejs.stream.writable");
export const kIsDisturbed: unique symbol = Symbol.for("nodejs.stream.disturbed");
export const kIsClosedPromise: unique symbol = Symbol.for("nodejs.webstream.isClosedPromise");
export const kControllerErrorFunction: unique symbol = Symbol.for("nodejs.webstream.controllerErrorFunction");

type Flag =
  | `${"readable" | "writable"}${"" | "Ended" | "Aborted" | "ObjectMode"}`
  | "readableDidRead"
  | "writableFinished";
type MoreFlags =
  | "writableNeedDrain"
  | "destroyed"
  | "closed"
  | "aborted"
  | "_closed"
  | "_consuming"
  | "_dumped"
  | "_isStdio";

/** Everything that some kind of Node stream has. */
export interface AnyStream extends EventEmitter, Partial<Record<Flag | MoreFlags, boolean>> {
  _readableState?: ReadableState;
  _writableState?: WritableState;
  readableErrored?: unknown;
  writableErrored?: unknown;
  req?: AnyStream & { upgradeOrConnect?: boolean };
  socket?: unknown;
  write?(chunk: unknown): boolean;
  end?(chunk?: unknown): unknown;
  read?(): unknown;
  pipe?(destination: unknown, options?: { end?: boolean }): unknown;
  destroy?(error?: unknown): unknown;
  close?(): unknown;
  abort?(): unknown;
}

export interface WebStream {
  [kIsClosedPromise]: { promise: Promise<void> };
  [kControllerErrorFunction](error: unknown): void;
}

const field = (value: unknown, name: PropertyKey): unknown =>
  (value as Record<PropertyKey, unknown> | undefined)?.[name];
const hasMethods = (value: unknown, ...names: string[]): boolean =>
  names.every((name) => typeof field(value, name) === "function");

export function isNodeStream(value: unknown): value is AnyStream {
  const stream = value as AnyStream | undefined;
  if (stream?._readableState || stream?._writableState) return true;
  return typeof stream?.on === "function" && (typeof stream.write === "function" || typeof stream.pipe === "function");
}

/** With `strict`, it must also be able to pause. */
export function isReadableNodeStream(value: unknown, strict = false): boolean {
  const stream = value as AnyStream | undefined;
  if (typeof stream?.pipe !== "function" || typeof stream.on !== "function") return false;
  if (strict && !hasMethods(stream, "pause", "resume")) return false;
  // A writable inherits a `pipe` that only fails.
  return !stream._writableState || (!!stream._readableState && stream._readableState.readable !== false);
}

export function isWritableNodeStream(value: unknown): boolean {
  const stream = value as AnyStream | undefined;
  if (typeof stream?.write !== "function" || typeof stream.on !== "function") return false;
  return !stream._readableState || stream._writableState?.writable !== false;
}

export const isWebReadable = (value: unknown): boolean =>
  !isNodeStream(value) && hasMethods(value, "pipeThrough", "getReader", "cancel");
export const isWebWritable = (value: unknown): boolean =>
  !isNodeStream(value) && hasMethods(value, "getWriter", "abort");
export const isWebPair = (value: unknown): boolean =>
  !isNodeStream(value) && typeof field(value, "readable") === "object" && typeof field(value, "writable") === "object";
export const isWebStream = (value: unknown): boolean =>
  isWebReadable(value) || isWebWritable(value) || isWebPair(value);

export const isAsyncIterable = (value: unknown): value is AsyncIterable<unknown> =>
  typeof field(value, Symbol.asyncIterator) === "function";
export const isIterable = (value: unknown): value is AsyncIterable<unknown> | Iterable<unknown> =>
  isAsyncIterable(value) || typeof field(value, Symbol.iterator) === "function";

export const isClientRequest = (stream: AnyStream): boolean =>
  typeof stream.abort === "function" && hasMethods(stream, "setHeader");
export const isServerRequest = (stream: AnyStream): boolean =>
  typeof stream._consuming === "boolean" &&
  typeof stream._dumped === "boolean" &&
  stream.req?.upgradeOrConnect === undefined;
const isOutgoingMessage = (stream: AnyStream): boolean =>
  typeof stream._closed === "boolean" && hasMethods(stream, "setHeader");

export function isDestroyed(stream: unknown): boolean | null {
  if (!isNodeStream(stream)) return null;
  return !!(
    stream.destroyed ||
    field(stream, kIsDestroyed) ||
    (stream._writableState ?? stream._readableState)?.destroyed
  );
}

function hasWritingEnded(stream: AnyStream): boolean {
  return stream.writableEnded === true || (!stream._writableState?.errored && stream._writableState?.ended === true);
}

/** Unless `strict`, it is enough that only the `finish` event is left to come. */
export function isWritingFinished(stream: AnyStream, strict = true): boolean | null {
  if (!isWritableNodeStream(stream)) return null;
  if (stream.writableFinished === true) return true;
  const state = stream._writableState;
  if (state?.errored) return false;
  if (typeof state?.finished !== "boolean") return null;
  return state.finished || (!strict && state.ended && state.length === 0);
}

/** Unless `strict`, it is enough that only the `end` event is left to come. */
export function isReadingFinished(stream: AnyStream, strict = true): boolean | null {
  if (!isReadableNodeStream(stream)) return null;
  const state = stream._readableState;
  if (state?.errored) return false;
  if (typeof state?.endEmitted !== "boolean") return null;
  return state.endEmitted || (!strict && state.ended && state.length === 0);
}

export function isReadable(value: unknown): boolean | null {
  const stream = value as AnyStream;
  const answer = field(stream, kIsReadable);
  if (answer != null) return answer as boolean;
  if (typeof stream?.readable !== "boolean") return null;
  return !isDestroyed(stream) && isReadableNodeStream(stream) && stream.readable && !isReadingFinished(stream);
}

export function isWritable(value: unknown): boolean | null {
  const stream = value as AnyStream;
  const answer = field(stream, kIsWritable);
  if (answer != null) return answer as boolean;
  if (typeof stream?.writable !== "boolean") return null;
  return !isDestroyed(stream) && isWritableNodeStream(stream) && stream.writable && !hasWritingEnded(stream);
}

/** Whether neither side has anything left to do. */
export function isSpent(stream: unknown): boolean {
  return isNodeStream(stream) && !isReadable(stream) && !isWritable(stream);
}

export function isClosed(stream: AnyStream): boolean {
  if (typeof stream.closed === "boolean") return stream.closed;
  return !!(
    stream._writableState?.closed ||
    stream._readableState?.closed ||
    (isOutgoingMessage(stream) && stream._closed)
  );
}

export const readErrorOf = (stream: AnyStream): unknown => stream.readableErrored || stream._readableState?.errored;
export const writeErrorOf = (stream: AnyStream): unknown => stream.writableErrored || stream._writableState?.errored;

/** Whether the stream will close by itself once both of its sides are done. */
export function willClose(stream: AnyStream): boolean {
  const state = stream._writableState ?? stream._readableState;
  return state
    ? state.autoDestroy && state.emitClose && state.closed === false
    : isOutgoingMessage(stream) && "_sent100" in stream;
}

export function isDisturbed(value: unknown): boolean {
  const stream = value as AnyStream | undefined;
  return !!(field(stream, kIsDisturbed) ?? (stream?.readableDidRead || stream?.readableAborted));
}

export function isErrored(value: unknown): boolean {
  const stream = value as AnyStream | undefined;
  if (!stream) return false;
  const isEmitted = stream._readableState?.errorEmitted || stream._writableState?.errorEmitted;
  return !!(field(stream, kIsErrored) ?? stream.readableErrored ?? stream.writableErrored ?? isEmitted);
}
