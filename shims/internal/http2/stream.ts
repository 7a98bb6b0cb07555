// `Http2Stream`: one exchange's data in both directions, under flow control.

import type { Frame } from "internal/async_context";
import { Buffer } from "internal/buffer";
import { AbortError } from "internal/errors";
import { codeName, CODES } from "internal/http2/constants";
import { publish } from "internal/http2/diagnostics";
import { http2Error } from "internal/http2/errors";
import { copyHeaders, type FieldList, type Headers, toFieldList } from "internal/http2/headers";
import type { Link } from "internal/http2/link";
import type { Http2Session } from "internal/http2/session";
import { END_STREAM, TYPES } from "internal/http2/wire";
import { listenForTimeout, renewTimer } from "internal/net/inactivity";
import { Duplex } from "internal/stream/duplex";
import type { Done } from "internal/stream/state";
import { nextTick } from "internal/ticks";
import { clearTimeout, setImmediate, type Timeout } from "internal/timers";
import { assertFunction, assertInteger, UINT32_MAX } from "internal/validate";

export const kFlow: unique symbol = Symbol("flow");

/** A stream's place in the protocol. */
export class Flow {
  readonly link: Link;
  readonly stream: Http2Stream;
  /** The asynchronous context that a request was made in, and that its events run in. */
  frame: Frame;
  id: number | undefined;
  sendWindow = 0;
  /** Received bytes that the peer has not been credited for. */
  uncredited = 0;
  /** What `content-length` says is still to come. */
  expectedBytes: number | undefined;
  hasSentEnd = false;
  hasPeerEnded = false;
  /** The request's, or the final response's. */
  hasPeerHeaders = false;
  waitsForTrailers = false;
  isReadyForTrailers = false;
  isClosed = false;
  owesReset = false;
  wasAborted = false;
  rstCode = CODES.NO_ERROR;
  timer: Timeout | undefined;

  constructor(link: Link, stream: Http2Stream) {
    this.link = link;
    this.stream = stream;
  }

  open(id: number): void {
    this.id = id;
    this.sendWindow = this.link.remote.initialWindowSize;
    this.link.streams.set(id, this.stream);
  }

  noteActivity(): void {
    this.timer?.refresh();
    this.link.timer?.refresh();
  }

  sendHeaders(fields: FieldList, endsStream: boolean): void {
    this.noteActivity();
    this.link.writer.headers(this.id!, fields, endsStream);
    if (endsStream) this.onSentEnd();
  }

  sendData(data: Uint8Array, done: Done): void {
    const { link } = this;
    this.noteActivity();
    for (let rest = data; !this.isClosed && !this.hasSentEnd && rest.length > 0;) {
      const length = Math.min(rest.length, this.sendWindow, link.sendWindow, link.writer.maxFrameSize);
      if (length <= 0) return void link.blocked.add(() => this.sendData(rest, done));
      this.sendWindow -= length;
      link.sendWindow -= length;
      if (length === rest.length) return link.writer.frame(TYPES.DATA, 0, this.id!, rest, () => done());
      link.writer.frame(TYPES.DATA, 0, this.id!, rest.subarray(0, length));
      rest = rest.subarray(length);
    }
    done();
  }

  sendEnd(): void {
    if (this.isClosed || this.hasSentEnd) return;
    this.link.writer.frame(TYPES.DATA, END_STREAM, this.id!);
    this.onSentEnd();
  }

  onSentEnd(): void {
    this.hasSentEnd = true;
    const { stream } = this;
    const isUnread = (): boolean => !this.isClosed && !stream.readableDidRead && stream.readableFlowing === null;
    if (this.hasPeerEnded) setImmediate(() => this.onClosed(CODES.NO_ERROR));
    // A server that has answered without reading the request tells the client to stop sending it.
    else if (this.link.isServer) setImmediate(() => isUnread() && stream.close());
  }

  receiveData(data: Buffer, cost: number): void {
    this.noteActivity();
    this.uncredited += cost;
    if (this.uncredited > Math.max(this.link.local.initialWindowSize, 65_535))
      return this.abort(CODES.FLOW_CONTROL_ERROR);
    if (this.expectedBytes !== undefined && (this.expectedBytes -= data.length) < 0)
      return this.abort(CODES.PROTOCOL_ERROR);
    if (data.length === 0 || this.stream.push(data)) this.creditPeer();
  }

  creditPeer(): void {
    if (
      this.hasPeerEnded ||
      this.isClosed ||
      this.uncredited === 0 ||
      this.uncredited < this.link.local.initialWindowSize / 2
    )
      return;
    this.link.credit(this.id!, this.uncredited);
    this.uncredited = 0;
  }

  receiveEnd(): void {
    if (this.isClosed) return;
    if (this.expectedBytes) return this.abort(CODES.PROTOCOL_ERROR);
    this.hasPeerEnded = true;
    // After the events for its headers, which are a tick late too.
    nextTick(() => {
      this.stream.push(null);
      if (this.hasSentEnd) this.onClosed(CODES.NO_ERROR);
    });
  }

  /** Tells the peer, and closes. */
  abort(code: number): void {
    if (this.isClosed) return;
    if (this.id !== undefined && !(this.hasSentEnd && this.hasPeerEnded)) this.link.reset(this.id, code);
    this.markClosed(code);
    nextTick(() => this.#settle());
  }

  /** A request made before the connection still goes out, with its reset right behind it. */
  abortOnceSent(code: number): void {
    this.owesReset = true;
    this.markClosed(code);
    this.stream.push(null);
    this.stream.once("ready", () => {
      this.link.reset(this.id!, code);
      this.#settle();
    });
  }

  markClosed(code: number): void {
    const { stream } = this;
    this.isClosed = true;
    this.rstCode = code;
    clearTimeout(this.timer);
    publish(this.link.isServer, "close", { stream });
    if (stream.writableEnded) return;
    this.wasAborted = true;
    stream.emit("aborted");
    stream.end();
  }

  onClosed(code: number): void {
    if (this.isClosed) return;
    this.markClosed(code);
    this.#settle();
  }

  /** What arrived before a clean close can still be read. */
  #settle(): void {
    const { stream, link } = this;
    if (!stream.readable || this.rstCode !== CODES.NO_ERROR) {
      if (this.rstCode === CODES.CANCEL && stream.readable) stream.push(null);
      return nextTick(() => stream.destroy());
    }
    stream.once("end", () => stream.destroy()).push(null);
    if (link.isServer && !stream.readableDidRead && stream.readableFlowing === null) stream.resume();
    else stream.read(0);
    link.proceed();
  }
}

export class Http2Stream extends Duplex {
  readonly [kFlow]: Flow;
  sentHeaders: Headers | undefined;
  sentTrailers: Headers | undefined;
  sentInfoHeaders: Headers[] | undefined;
  endAfterHeaders = false;
  timeout: unknown;

  constructor(link: Link, options?: object) {
    super({ ...options, allowHalfOpen: true, autoDestroy: false, decodeStrings: false });
    this[kFlow] = new Flow(link, this);
    // No reading ahead, so that it shows whether the program wants the data at all.
    this._readableState.readingMore = true;
  }

  get id(): number | undefined {
    return this[kFlow].id;
  }

  get pending(): boolean {
    return this.id === undefined;
  }

  get session(): Http2Session | undefined {
    return this.destroyed ? undefined : this[kFlow].link.session;
  }

  override get closed(): boolean {
    return this[kFlow].isClosed;
  }

  get aborted(): boolean {
    return this[kFlow].wasAborted;
  }

  get rstCode(): number {
    return this[kFlow].rstCode;
  }

  get headersSent(): boolean {
    return this.sentHeaders !== undefined;
  }

  get bufferSize(): number {
    return this.writableLength;
  }

  get state(): object {
    const { hasSentEnd, hasPeerEnded, link, uncredited } = this[kFlow];
    if (this.destroyed) return {};
    const state = this.pending ? 1 : this.closed ? 7 : hasSentEnd ? 5 : hasPeerEnded ? 6 : 2;
    const localWindowSize = link.local.initialWindowSize - uncredited;
    return {
      state,
      weight: 16,
      sumDependencyWeight: 0,
      localClose: Number(hasSentEnd),
      remoteClose: Number(hasPeerEnded),
      localWindowSize,
    };
  }

  setTimeout(duration: unknown, callback?: unknown): this {
    if (this.destroyed) return this;
    this.timeout = duration;
    this[kFlow].timer = renewTimer(this[kFlow].timer, duration, () => this.emit("timeout"));
    return listenForTimeout(this, this[kFlow].timer, callback);
  }

  /** RFC 9113 has withdrawn priorities, and Node ignores them too. */
  priority(): void {
    if (this.destroyed) throw http2Error("INVALID_STREAM");
  }

  sendTrailers(given: unknown): void {
    if (this.destroyed || this.closed) throw http2Error("INVALID_STREAM");
    if (this.sentTrailers) throw http2Error("TRAILERS_ALREADY_SENT");
    if (!this[kFlow].isReadyForTrailers) throw http2Error("TRAILERS_NOT_READY");
    const trailers = copyHeaders(given);
    const fields = toFieldList(trailers, []);
    this.sentTrailers = trailers;
    if (fields.length === 0) this[kFlow].sendEnd();
    else this[kFlow].sendHeaders(fields, true);
  }

  close(code: unknown = CODES.NO_ERROR, callback?: unknown): void {
    assertInteger(code, "code", 0, UINT32_MAX);
    if (callback !== undefined) assertFunction(callback, "callback");
    if (this.closed) return;
    if (callback) this.once("close", callback);
    // What the program has finished writing still goes out.
    const hasOutput = this.pending ? this.writableLength > 0 : !this.writableFinished;
    const isDraining = code === CODES.NO_ERROR && this.writableEnded && hasOutput;
    if (isDraining) this.once("finish", () => this[kFlow].abort(code));
    else if (this.pending && this[kFlow].link.phase === "connecting") this[kFlow].abortOnceSent(code);
    else this[kFlow].abort(code);
  }

  /** Called before any data goes out. */
  protected ensureHeaders(): void {}

  override _read(): void {
    this._readableState.readingMore = false;
    this[kFlow].creditPeer();
  }

  override _writev(chunks: { chunk: unknown; encoding: string }[], done: Done): void {
    const parts = chunks.map(({ chunk, encoding }) =>
      typeof chunk === "string" ? Buffer.from(chunk, encoding) : (chunk as Buffer),
    );
    this._write(Buffer.concat(parts), "buffer", done);
  }

  override _write(chunk: unknown, encoding: string, done: Done): void {
    if (this.pending && !this.closed) return void this.once("ready", () => this._write(chunk, encoding, done));
    this.ensureHeaders();
    publish(this[kFlow].link.isServer, "bodyChunkSent", { stream: this, writev: false, data: chunk, encoding });
    this[kFlow].sendData(typeof chunk === "string" ? Buffer.from(chunk, encoding) : (chunk as Uint8Array), done);
  }

  override _final(done: Done): void {
    const flow = this[kFlow];
    if (this.pending && !this.closed) return void this.once("ready", () => this._final(done));
    this.ensureHeaders();
    flow.isReadyForTrailers = flow.waitsForTrailers && !flow.hasSentEnd && !flow.isClosed;
    if (!flow.isReadyForTrailers || !this.emit("wantTrailers")) flow.sendEnd();
    publish(flow.link.isServer, "bodySent", { stream: this });
    done();
  }

  override _destroy(error: Error | null, done: Done): void {
    const flow = this[kFlow];
    const { link } = flow;
    const ownCode = error instanceof AbortError ? CODES.CANCEL : error ? CODES.INTERNAL_ERROR : CODES.NO_ERROR;
    flow.abort(link.endCode || ownCode);
    link.streams.delete(this.id!);
    link.waiting.delete(this);
    const isClean = flow.rstCode === CODES.NO_ERROR || flow.rstCode === CODES.CANCEL;
    const failure = error ?? (isClean ? null : http2Error("STREAM_ERROR", codeName(flow.rstCode)));
    if (failure) publish(link.isServer, "error", { stream: this, error: failure });
    done(failure);
    link.proceed();
  }
}

export class ClientHttp2Stream extends Http2Stream {}
