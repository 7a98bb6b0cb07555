// The response object that lets an HTTP/1 handler serve HTTP/2.

import { checkName } from "internal/http/fields";
import { forEachHeader } from "internal/http/outgoing_headers";
import { formatLinks } from "internal/http/response";
import type { Http2ServerRequest } from "internal/http2/compat/request";
import { socketOf } from "internal/http2/compat/socket";
import { http2Error } from "internal/http2/errors";
import type { Headers } from "internal/http2/headers";
import type { ServerHttp2Stream } from "internal/http2/server_stream";
import type { Done } from "internal/stream/state";
import { nextTick } from "internal/ticks";
import { assertFunction, assertObject, assertString } from "internal/validate";
import { emitWarning } from "internal/warnings";
import Stream from "stream";

const warned = new Set<string>();

function warnOnce(message: string): void {
  if (!warned.has(message)) emitWarning(message, "UnsupportedWarning");
  warned.add(message);
}

function keyOf(name: unknown): string {
  assertString(name, "name");
  return name.trim().toLowerCase();
}

function store(table: Headers, name: unknown, value: unknown): void {
  const key = keyOf(name);
  if (key.startsWith(":")) throw http2Error("PSEUDOHEADER_NOT_ALLOWED");
  checkName(key);
  if (value === undefined || value === null) throw http2Error("INVALID_HEADER_VALUE", value, key);
  if (key === "connection")
    warnOnce(
      "The provided connection header is not valid, the value will be dropped from the header and will never be in use.",
    );
  else table[key] = value;
}

const NO_STATUS_MESSAGE = "Status message is not supported by HTTP/2 (RFC7540 8.1.2.4)";

export class Http2ServerResponse extends Stream {
  readonly stream: ServerHttp2Stream;
  req: Http2ServerRequest | undefined;
  sendDate = true;
  writable = true;
  finished = false;
  #status = 200;
  readonly #headers: Headers = Object.create(null);
  readonly #trailers: Headers = Object.create(null);

  constructor(stream: ServerHttp2Stream) {
    super();
    this.stream = stream;
    for (const event of ["drain", "timeout"]) stream.on(event, () => this.emit(event));
    stream.on("wantTrailers", () => stream.sendTrailers(this.#trailers));
    stream.on("close", () => {
      this.emit("finish");
      this.emit("close");
    });
  }

  get socket(): object | undefined {
    return this.stream.destroyed ? undefined : socketOf(this.stream);
  }

  get connection(): object | undefined {
    return this.socket;
  }

  get headersSent(): boolean {
    return this.stream.headersSent;
  }

  get _header(): boolean {
    return this.headersSent;
  }

  get writableEnded(): boolean {
    return this.finished;
  }

  get statusCode(): number {
    return this.#status;
  }

  set statusCode(given: number) {
    const status = given | 0;
    if (status >= 100 && status < 200) throw http2Error("INFO_STATUS_NOT_ALLOWED");
    if (status < 100 || status > 599) throw http2Error("STATUS_INVALID", status);
    this.#status = status;
  }

  get statusMessage(): string {
    warnOnce(NO_STATUS_MESSAGE);
    return "";
  }

  set statusMessage(_message: string) {
    warnOnce(NO_STATUS_MESSAGE);
  }

  #assertUnsent(): void {
    if (this.headersSent) throw http2Error("HEADERS_SENT");
  }

  getHeader(name: unknown): unknown {
    return this.#headers[keyOf(name)];
  }

  hasHeader(name: unknown): boolean {
    return keyOf(name) in this.#headers;
  }

  getHeaderNames(): string[] {
    return Object.keys(this.#headers);
  }

  getHeaders(): Headers {
    return Object.assign(Object.create(null), this.#headers);
  }

  setHeader(name: unknown, value: unknown): this {
    this.#assertUnsent();
    store(this.#headers, name, value);
    return this;
  }

  appendHeader(name: unknown, value: unknown): this {
    return this.setHeader(name, this.hasHeader(name) ? [this.getHeader(name), value].flat() : value);
  }

  removeHeader(name: unknown): void {
    const key = keyOf(name);
    this.#assertUnsent();
    if (key === "date") this.sendDate = false;
    delete this.#headers[key];
  }

  setTrailer(name: unknown, value: unknown): void {
    store(this.#trailers, name, value);
  }

  addTrailers(trailers: object): void {
    forEachHeader(trailers, (name, value) => this.setTrailer(name, value));
  }

  writeHead(status: number, second?: unknown, third?: unknown): this {
    if (this.stream.closed || this.stream.destroyed) return this;
    this.#assertUnsent();
    if (typeof second === "string") warnOnce(NO_STATUS_MESSAGE);
    const headers = (third ?? (typeof second === "object" ? second : undefined)) as object | undefined;
    if (Array.isArray(headers)) forEachHeader(headers, (name) => this.removeHeader(name));
    if (headers)
      forEachHeader(headers, (name, value) => this[Array.isArray(headers) ? "appendHeader" : "setHeader"](name, value));
    this.#status = status;
    this.#headers[":status"] = status;
    this.stream.respond(this.#headers, { endStream: this.finished, waitForTrailers: true, sendDate: this.sendDate });
    return this;
  }

  _implicitHeader(): void {
    this.writeHead(this.#status);
  }

  flushHeaders(): void {
    if (!this.headersSent) this._implicitHeader();
  }

  write(chunk: unknown, second?: string | Done, third?: Done): boolean {
    const [encoding, callback] = typeof second === "function" ? [undefined, second] : [second, third];
    if (this.stream.closed && !this.finished) {
      if (callback) nextTick(callback, http2Error("INVALID_STREAM"));
      return false;
    }
    this.flushHeaders();
    if (!this.stream.writableEnded || this.finished) return this.stream.write(chunk, encoding, callback);
    // The status or the method allows no body.
    if (callback) nextTick(callback);
    return true;
  }

  end(...args: unknown[]): this {
    const callback = typeof args.at(-1) === "function" ? (args.pop() as () => void) : undefined;
    if (callback && (this.finished || this.stream.destroyed)) nextTick(callback);
    else if (callback) this.once("finish", callback);
    if (this.finished) return this;
    if (args[0] !== undefined && args[0] !== null) this.write(args[0], args[1] as string | undefined);
    if (Object.keys(this.#trailers).length > 0) this.flushHeaders();
    this.finished = true;
    this.flushHeaders();
    if (!this.stream.writableEnded) this.stream.end();
    return this;
  }

  cork(): void {
    this.stream.cork();
  }

  uncork(): void {
    this.stream.uncork();
  }

  destroy(error?: unknown): void {
    this.stream.destroy(error);
  }

  setTimeout(duration: unknown, callback?: unknown): this {
    this.stream.setTimeout(duration, callback);
    return this;
  }

  createPushResponse(headers: unknown, callback: unknown): void {
    assertFunction(callback, "callback");
    if (this.stream.closed) return nextTick(callback, http2Error("INVALID_STREAM"));
    this.stream.pushStream(headers, (error: unknown, pushed: ServerHttp2Stream) =>
      callback(error, new Http2ServerResponse(pushed)),
    );
  }

  #inform(headers: Headers): boolean {
    if (this.headersSent || this.stream.closed) return false;
    this.stream.additionalHeaders(headers);
    return true;
  }

  writeContinue(): boolean {
    return this.#inform({ ":status": 100 });
  }

  writeEarlyHints(hints: unknown): boolean {
    assertObject(hints, "hints");
    const link = formatLinks(hints.link);
    return link !== "" && this.#inform({ ...hints, link, ":status": 103 });
  }
}

for (const name of [
  "writableCorked",
  "writableFinished",
  "writableHighWaterMark",
  "writableLength",
  "writableNeedDrain",
]) {
  Object.defineProperty(Http2ServerResponse.prototype, name, {
    get(this: Http2ServerResponse): unknown {
      return Reflect.get(this.stream, name);
    },
    configurable: true,
  });
}
