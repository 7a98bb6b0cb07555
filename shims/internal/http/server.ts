// `http.Server`.

import { now } from "binding:kernel";
import { ERR_OUT_OF_RANGE } from "internal/errors";
import { es5Class } from "internal/es5_class";
import { Connection } from "internal/http/connection";
import { type HttpSocket, IncomingMessage } from "internal/http/incoming";
import { parseUniqueHeaders } from "internal/http/outgoing_headers";
import { ServerResponse } from "internal/http/response";
import { type HttpServer, kState } from "internal/http/server_state";
import { Server as NetServer } from "internal/net/server";
import { clearInterval, setInterval } from "internal/timers";
import { assertBoolean, assertFunction, assertInteger, assertObject } from "internal/validate";

type Options = Record<PropertyKey, unknown>;

export function optionalCount(options: Options, name: string): number | undefined {
  const value = options[name];
  if (value !== undefined) assertInteger(value, name, 0);
  return value;
}

export function optionalFlag(options: Options, name: string): boolean | undefined {
  const value = options[name];
  if (value !== undefined) assertBoolean(value, `options.${name}`);
  return value;
}

function hasUpgradeListener(this: HttpServer): boolean {
  return this.listenerCount("upgrade") > 0;
}

function watchDeadlines(this: HttpServer): void {
  const state = this[kState];
  clearInterval(state.deadlineTimer);
  const check = (): void => state.connections.forEach((connection) => connection.checkDeadlines(now()));
  state.deadlineTimer = setInterval(check, this.connectionsCheckingInterval).unref();
}

/** Gives `server` the settings and state of an HTTP server. Its owner passes sockets to `serveConnection`. */
export function setUpHttpServer(server: HttpServer, options: Options): void {
  server.maxHeaderSize = optionalCount(options, "maxHeaderSize");
  server.insecureHTTPParser = optionalFlag(options, "insecureHTTPParser");
  server.requestTimeout = optionalCount(options, "requestTimeout") ?? 300_000;
  server.headersTimeout = optionalCount(options, "headersTimeout") ?? Math.min(60_000, server.requestTimeout);
  if (server.requestTimeout > 0 && server.headersTimeout > server.requestTimeout) {
    throw new ERR_OUT_OF_RANGE("headersTimeout", "<= requestTimeout", server.headersTimeout);
  }
  server.keepAliveTimeout = optionalCount(options, "keepAliveTimeout") ?? 5000;
  server.keepAliveTimeoutBuffer = optionalCount(options, "keepAliveTimeoutBuffer") ?? 1000;
  server.connectionsCheckingInterval = optionalCount(options, "connectionsCheckingInterval") ?? 30_000;
  server.requireHostHeader = optionalFlag(options, "requireHostHeader") ?? true;
  server.joinDuplicateHeaders = optionalFlag(options, "joinDuplicateHeaders");
  server.rejectNonStandardBodyWrites = optionalFlag(options, "rejectNonStandardBodyWrites") ?? false;
  const { shouldUpgradeCallback = hasUpgradeListener } = options;
  assertFunction(shouldUpgradeCallback, "options.shouldUpgradeCallback");
  server.shouldUpgradeCallback = shouldUpgradeCallback;
  server.httpAllowHalfOpen = false;
  server.timeout = server.maxRequestsPerSocket = 0;
  server.maxHeadersCount = null;
  server[kState] = {
    IncomingMessage: (options.IncomingMessage || IncomingMessage) as typeof IncomingMessage,
    ServerResponse: (options.ServerResponse || ServerResponse) as typeof ServerResponse,
    responseOptions: {
      highWaterMark: options.highWaterMark as number | undefined,
      rejectNonStandardBodyWrites: server.rejectNonStandardBodyWrites,
    },
    uniqueHeaders: parseUniqueHeaders(options.uniqueHeaders),
    connections: new Set(),
    deadlineTimer: undefined,
  };
  server.on("listening", watchDeadlines);
}

export function serveConnection(this: HttpServer, socket: HttpSocket): void {
  void new Connection(this, socket);
}

/** The methods of every kind of HTTP server. */
export const httpServerMethods = {
  close(this: HttpServer & { closeIdleConnections(): void }, callback?: unknown): unknown {
    this.closeIdleConnections();
    clearInterval(this[kState].deadlineTimer);
    return Reflect.apply(NetServer.prototype.close, this, [callback]);
  },

  closeAllConnections(this: HttpServer): void {
    for (const { socket } of this[kState].connections) socket.destroy();
  },

  closeIdleConnections(this: HttpServer): void {
    for (const { socket, isIdle } of this[kState].connections) if (isIdle) socket.destroy();
  },

  setTimeout(this: HttpServer, duration: number, callback?: () => void): HttpServer {
    this.timeout = duration;
    return callback ? this.on("timeout", callback) : this;
  },

  /** With `captureRejections`, an asynchronous handler that throws gives a 500. */
  [Symbol.for("nodejs.rejection")](this: HttpServer, error: Error, event: string, ...args: unknown[]): void {
    if (event !== "request") return void this.emit("error", error);
    const response = args[1] as ServerResponse;
    if (response.headersSent || response.writableEnded) return void response.destroy();
    for (const name of response.getHeaderNames()) response.removeHeader(name);
    response.statusCode = 500;
    response.end("Internal Server Error");
  },
};

class Members extends NetServer {}
Object.assign(Members.prototype, httpServerMethods);

export const Server = es5Class(Members, function Server(given?: unknown, listener?: unknown): unknown {
  if (!(this instanceof Server)) return Reflect.construct(Server, [given, listener]);
  const [options, onRequest] = typeof given === "function" ? [{}, given] : [given ?? {}, listener];
  assertObject(options, "options");
  const { noDelay = true, keepAlive, keepAliveInitialDelay, highWaterMark } = options;
  NetServer.call(this, { allowHalfOpen: true, noDelay, keepAlive, keepAliveInitialDelay, highWaterMark });
  setUpHttpServer(this as unknown as HttpServer, options);
  if (onRequest) this.on("request", onRequest as () => void);
  this.on("connection", serveConnection);
  return undefined;
});
