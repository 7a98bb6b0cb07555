// HTTP/2 servers, plain and over TLS, and their sessions.

import { Buffer } from "internal/buffer";
import { ERR_INVALID_ARG_TYPE } from "internal/errors";
import type { EventEmitter } from "internal/events/emitter";
import { ERR_INVALID_CHAR } from "internal/http/errors";
import { hasInvalidCharacter } from "internal/http/fields";
import { httpServerMethods, serveConnection, setUpHttpServer } from "internal/http/server";
import { type HttpServer, kState } from "internal/http/server_state";
import { Http2ServerRequest } from "internal/http2/compat/request";
import { Http2ServerResponse } from "internal/http2/compat/response";
import { http2Error } from "internal/http2/errors";
import type { Headers } from "internal/http2/headers";
import type { Options } from "internal/http2/link";
import type { ServerHttp2Stream } from "internal/http2/server_stream";
import { Http2Session } from "internal/http2/session";
import { getPackedSettings } from "internal/http2/settings";
import { TYPES } from "internal/http2/wire";
import { Server as NetServer } from "internal/net/server";
import type { Socket } from "internal/net/socket";
import { clearTimeout, setTimeout } from "internal/timers";
import { Server as TlsServer } from "internal/tls/server";
import type { TLSSocket } from "internal/tls/socket";
import { URL } from "internal/url/url";
import { assertFunction, assertObject, assertString, assertUint32 } from "internal/validate";

const LONGEST_EXTENSION = 16_382;
const kOptions = Symbol("options");
const kSessions = Symbol("sessions");

interface Http2ServerLike extends EventEmitter {
  timeout: number;
  [kOptions]: Options;
  [kSessions]: Set<Http2Session>;
}

function originOf(given: unknown, name: string, problem: "INVALID_ORIGIN" | "ALTSVC_INVALID_ORIGIN"): string {
  const origin: unknown = typeof given === "string" ? new URL(given).origin : Object(given).origin;
  if (typeof origin !== "string") throw new ERR_INVALID_ARG_TYPE(name, ["string", "URL", "object"], given);
  if (origin === "null" || origin === "") throw http2Error(problem);
  return origin;
}

function withLength(text: string): Buffer {
  return Buffer.concat([Uint8Array.of(text.length >> 8, text.length), Buffer.from(text, "latin1")]);
}

class ServerHttp2Session extends Http2Session {
  server: unknown;

  altsvc(alternative: unknown, target: unknown): void {
    const link = this.assertAlive();
    if (typeof target === "number") assertUint32(target, "originOrStream", 1);
    const origin = typeof target === "number" ? "" : originOf(target, "originOrStream", "ALTSVC_INVALID_ORIGIN");
    assertString(alternative, "alt");
    if (hasInvalidCharacter(alternative)) throw new ERR_INVALID_CHAR("alt");
    if (alternative.length + origin.length > LONGEST_EXTENSION) throw http2Error("ALTSVC_LENGTH");
    const payload = Buffer.concat([withLength(origin), Buffer.from(alternative, "latin1")]);
    link.writer.frame(TYPES.ALTSVC, 0, typeof target === "number" ? target : 0, payload);
  }

  origin(...origins: unknown[]): void {
    const link = this.assertAlive();
    const payload = Buffer.concat(origins.map((origin) => withLength(originOf(origin, "origin", "INVALID_ORIGIN"))));
    if (payload.length > LONGEST_EXTENSION) throw http2Error("ORIGIN_LENGTH");
    if (payload.length > 0) link.writer.frame(TYPES.ORIGIN, 0, 0, payload);
  }
}

export function performServerHandshake(socket: Socket, options: Options = {}): Http2Session {
  return new ServerHttp2Session(true, options, socket);
}

function serveSession(this: Http2ServerLike, socket: Socket): void {
  const options = this[kOptions];
  const session = new ServerHttp2Session(true, options, socket);
  session.server = socket.server = this;
  this[kSessions].add(session);
  session.on("close", () => this[kSessions].delete(session));
  session.on("stream", (...details: unknown[]) => this.emit("stream", ...details));
  session.on("error", (error: Error) => this.emit("sessionError", error, session));
  if (this.timeout) session.setTimeout(this.timeout, () => this.emit("timeout", session) || session.destroy());
  if (Array.isArray(options.origins)) session.origin(...options.origins);
  this.emit("session", session);
}

function serveRequest(
  this: Http2ServerLike,
  stream: ServerHttp2Stream,
  headers: Headers,
  _flags: number,
  raw: string[],
): void {
  const options = this[kOptions];
  const request = new ((options.Http2ServerRequest ?? Http2ServerRequest) as typeof Http2ServerRequest)(
    stream,
    headers,
    undefined,
    raw,
  );
  const response = new ((options.Http2ServerResponse ?? Http2ServerResponse) as typeof Http2ServerResponse)(stream);
  response.req = request;
  const offer = (event: string, fallback: number): unknown =>
    this.emit(event, request, response) || response.writeHead(fallback).end();
  if (headers[":method"] === "CONNECT") return void offer("connect", 405);
  if (headers.expect !== undefined && headers.expect !== "100-continue") return void offer("checkExpectation", 417);
  if (headers.expect !== undefined && this.emit("checkContinue", request, response)) return;
  if (headers.expect !== undefined) response.writeContinue();
  this.emit("request", request, response);
}

function serveSecure(this: Http2ServerLike, socket: TLSSocket): void {
  if (socket.alpnProtocol === "h2") return serveSession.call(this, socket);
  if (this[kOptions].allowHTTP1) return serveConnection.call(this as unknown as HttpServer, socket);
  if (this.emit("unknownProtocol", socket)) return;
  const timer = setTimeout(() => socket.destroy(), Number(this[kOptions].unknownProtocolTimeout ?? 10_000)).unref();
  socket.once("close", () => clearTimeout(timer));
  const advice =
    "Missing ALPN Protocol, expected `h2` to be available.\nIf this is a HTTP request: The server was not configured with the `allowHTTP1` option or a listener for the `unknownProtocol` event.\n";
  socket
    .on("error", () => {})
    .resume()
    .end(`HTTP/1.0 403 Forbidden\r\nContent-Type: text/plain\r\n\r\n${advice}`);
}

const serverMethods = {
  /** With `captureRejections`, an asynchronous handler that throws gives a 500. */
  [Symbol.for("nodejs.rejection")](this: Http2ServerLike, error: Error, event: string, ...args: unknown[]): void {
    const stream = args[0] as ServerHttp2Stream;
    if (event === "stream") {
      if (stream.headersSent || stream.closed) stream.destroy(error);
      else stream.respond({ ":status": 500 }, { endStream: true });
    } else {
      const inherited = event === "request" ? httpServerMethods : NetServer.prototype;
      Reflect.apply(Reflect.get(inherited, Symbol.for("nodejs.rejection")), this, [error, event, ...args]);
    }
  },

  setTimeout(this: Http2ServerLike, duration: number, callback?: unknown): unknown {
    this.timeout = duration;
    if (callback !== undefined) assertFunction(callback, "callback");
    return callback ? this.on("timeout", callback) : this;
  },

  updateSettings(this: Http2ServerLike, settings: unknown): void {
    getPackedSettings(settings);
    this[kOptions].settings = { ...(this[kOptions].settings as object), ...(settings as object) };
  },

  close(this: Http2ServerLike, callback?: unknown): unknown {
    for (const session of this[kSessions]) session.close();
    return Reflect.apply(kState in this ? httpServerMethods.close : NetServer.prototype.close, this, [callback]);
  },
};

class Http2Server extends NetServer {}
class Http2SecureServer extends TlsServer {}
Object.assign(Http2Server.prototype, serverMethods);
Object.assign(Http2SecureServer.prototype, serverMethods, {
  closeIdleConnections: httpServerMethods.closeIdleConnections,
});

function create(make: (options: Options) => EventEmitter, first: unknown, second: unknown): EventEmitter {
  const [given = {}, onRequest] = typeof first === "function" ? [{}, first] : [first, second];
  assertObject(given, "options");
  if (given.settings !== undefined) assertObject(given.settings, "options.settings");
  for (const name of ["maxSessionInvalidFrames", "maxSessionRejectedStreams", "unknownProtocolTimeout"])
    if (given[name] !== undefined) assertUint32(given[name], `options.${name}`);
  const options = { ...given };
  const server = Object.assign(make(options), { timeout: 0, [kOptions]: options, [kSessions]: new Set() });
  const onNewListener = (event: unknown): unknown =>
    event === "request" && server.off("newListener", onNewListener).on("stream", serveRequest);
  server.on("newListener", onNewListener);
  return typeof onRequest === "function" ? server.on("request", onRequest as () => void) : server;
}

export function createServer(options?: unknown, onRequest?: unknown): EventEmitter {
  return create((settings) => new Http2Server(settings, serveSession), options, onRequest);
}

function makeSecure(options: Options): EventEmitter {
  const protocols = options.ALPNCallback ? {} : { ALPNProtocols: options.allowHTTP1 ? ["h2", "http/1.1"] : ["h2"] };
  const server = new Http2SecureServer({ ...options, ...protocols }, serveSecure);
  const http1 = {
    IncomingMessage: options.Http1IncomingMessage,
    ServerResponse: options.Http1ServerResponse,
    ...Object(options.http1Options),
  };
  if (options.allowHTTP1) setUpHttpServer(server as unknown as HttpServer, http1);
  return server.on(
    "tlsClientError",
    (error: Error, socket: Socket) => server.emit("clientError", error, socket) || socket.destroy(),
  );
}

export function createSecureServer(options?: unknown, onRequest?: unknown): EventEmitter {
  if (options !== undefined) assertObject(options, "options");
  return create(makeSecure, options, onRequest);
}
