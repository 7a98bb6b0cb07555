// `IncomingMessage`: a request on the server, a response on the client.

import type { Head } from "binding:http";
import { es5Class } from "internal/es5_class";
import { EventEmitter } from "internal/events/emitter";
import { addField, distinctFields, type Fields } from "internal/http/fields";
import { IS_HTTP_1_1 } from "internal/http/parser";
import type { Socket } from "internal/net/socket";
import { ReadableState } from "internal/stream/read_state";
import { Readable } from "internal/stream/readable";
import { nextTick } from "internal/ticks";

/** A socket, with what HTTP keeps on it. Programs also supply other duplex streams. */
export type HttpSocket = Socket & { parser?: object | null; _httpMessage?: object | null; _paused?: boolean };

const kHeaders = Symbol("headers");
const kTrailers = Symbol("trailers");
const kHeadersDistinct = Symbol("headersDistinct");
const kTrailersDistinct = Symbol("trailersDistinct");

const DEFAULT_MAX_HEADERS = 1000;

export function resumeSocket(socket: HttpSocket | null): void {
  if (socket && !socket._readableState?.flowing && !socket._paused && socket.readable) socket.resume();
}

function combine(message: IncomingMessage, raw: readonly string[]): Fields {
  const fields: Fields = {};
  for (let i = 0; i < raw.length; i += 2) addField(fields, raw[i], raw[i + 1], message.joinDuplicateHeaders);
  return fields;
}

class Members extends Readable {
  declare socket: HttpSocket;
  declare client: HttpSocket;
  declare httpVersionMajor: number | null;
  declare httpVersionMinor: number | null;
  declare httpVersion: string | null;
  declare complete: boolean;
  declare rawHeaders: string[];
  declare rawTrailers: string[];
  declare joinDuplicateHeaders: boolean;
  declare aborted: boolean;
  declare upgrade: boolean | null;
  declare url: string;
  declare method: string | null;
  declare statusCode: number | null;
  declare statusMessage: string | null;
  declare req: object | undefined;
  declare _consuming: boolean;
  declare _dumped: boolean;
  declare [kHeaders]: Fields | undefined;
  declare [kTrailers]: Fields | undefined;
  declare [kHeadersDistinct]: Fields | undefined;
  declare [kTrailersDistinct]: Fields | undefined;

  get connection(): HttpSocket {
    return this.socket;
  }

  set connection(socket: HttpSocket) {
    this.socket = socket;
  }

  get headers(): Fields {
    return (this[kHeaders] ??= combine(this, this.rawHeaders ?? []));
  }

  set headers(fields: Fields) {
    this[kHeaders] = fields;
  }

  get trailers(): Fields {
    return (this[kTrailers] ??= combine(this, this.rawTrailers ?? []));
  }

  set trailers(fields: Fields) {
    this[kTrailers] = fields;
  }

  get headersDistinct(): Fields {
    return (this[kHeadersDistinct] ??= distinctFields(this.rawHeaders));
  }

  set headersDistinct(fields: Fields) {
    this[kHeadersDistinct] = fields;
  }

  get trailersDistinct(): Fields {
    return (this[kTrailersDistinct] ??= distinctFields(this.rawTrailers));
  }

  set trailersDistinct(fields: Fields) {
    this[kTrailersDistinct] = fields;
  }

  setTimeout(duration: unknown, callback?: () => void): this {
    if (callback) this.on("timeout", callback);
    this.socket.setTimeout(duration);
    return this;
  }

  _addHeaderLine(name: string, value: string, fields: Fields): void {
    addField(fields, name, value, this.joinDuplicateHeaders);
  }

  override _read(): void {
    if (!this._consuming) {
      this._readableState.readingMore = false;
      this._consuming = true;
    }
    if (!this.complete) resumeSocket(this.socket);
  }

  /** Throws away a body that nobody has asked for, so that the next message can be read. */
  _dump(): void {
    if (this._dumped) return;
    this._dumped = true;
    this.removeAllListeners("data");
    this.resume();
  }

  override _destroy(error: Error | null, done: (error?: Error | null) => void): void {
    if (!this.readableEnded || !this.complete) {
      this.aborted = true;
      this.emit("aborted");
    }
    // For old programs' sake, an error is emitted only to those who listen for one.
    const finish = (): void => done(error && this.listenerCount("error") > 0 ? error : null);
    if (!this.aborted || !this.socket || this.socket.destroyed) return nextTick(finish);
    this.socket.once("close", () => nextTick(finish));
    this.socket.destroy(error ?? undefined);
  }
}

export type IncomingMessage = Members;
export const IncomingMessage = es5Class(Members, function IncomingMessage(socket: HttpSocket) {
  // All that `Readable` would do without options, in fewer calls.
  const state = (this._readableState = new ReadableState());
  EventEmitter.init.call(this);
  state.highWaterMark = socket?._readableState?.highWaterMark ?? state.highWaterMark;
  // No reading ahead until the program wants the body.
  state.readingMore = true;
  this.socket = this.client = socket;
  this.httpVersionMajor = this.httpVersionMinor = this.httpVersion = null;
  this.upgrade = this.method = this.statusCode = this.statusMessage = null;
  this.complete = this.joinDuplicateHeaders = this.aborted = this._consuming = this._dumped = false;
  this.rawHeaders = [];
  this.rawTrailers = [];
  this.url = "";
});

interface HeadSettings {
  maxHeadersCount?: number | null;
  joinDuplicateHeaders?: boolean;
}

/** Fills in what requests and responses share. */
export function applyHead(
  message: IncomingMessage,
  head: Head,
  { maxHeadersCount, joinDuplicateHeaders }: HeadSettings,
): void {
  const minor = head[5] & IS_HTTP_1_1;
  message.httpVersionMajor = 1;
  message.httpVersionMinor = minor;
  message.httpVersion = minor === 1 ? "1.1" : "1.0";
  message.joinDuplicateHeaders = joinDuplicateHeaders === true;
  message.rawHeaders = head[3];
  const most = 2 * (maxHeadersCount ?? DEFAULT_MAX_HEADERS);
  if (most > 0 && head[3].length > most) message.headers = combine(message, head[3].slice(0, most));
}

export function pushBody(message: IncomingMessage | undefined, socket: HttpSocket, chunk: Uint8Array): void {
  if (message && !message._dumped && !message.push(chunk)) socket.pause();
}

export function endBody(message: IncomingMessage, rawTrailers: string[] | undefined): void {
  message.complete = true;
  if (rawTrailers?.length) {
    message.rawTrailers = rawTrailers;
    message[kTrailers] = message[kTrailersDistinct] = undefined;
  }
  const state = message._readableState;
  // With no reader yet, there is nobody to tell.
  if (state.flowing === null && !state.needReadable && !state.decoder) state.ended = true;
  else message.push(null);
}

/** Ends a request that has been answered and that nobody reads. With no body and no listener, no event need fire. */
export function discard(request: IncomingMessage): void {
  const state = request._readableState;
  if (request._consuming || state.dataEmitted) return;
  if (!state.ended || state.length > 0 || state.flowing !== null || request._eventsCount > 0) return request._dump();
  request._dumped = state.endEmitted = state.destroyed = state.closed = state.closeEmitted = true;
}
