// `tls.Server`.

import { defineError, ERR_INVALID_ARG_TYPE } from "internal/errors";
import { es5Class } from "internal/es5_class";
import { connectionReset } from "internal/http/errors";
import { Server as NetServer } from "internal/net/server";
import type { Socket } from "internal/net/socket";
import { clearTimeout, setTimeout } from "internal/timers";
import { createSecureContext, type Options, SecureContext } from "internal/tls/context";
import { kJudge, TLSSocket } from "internal/tls/socket";
import { assertFunction, assertNumber, assertObject } from "internal/validate";

const ERR_TLS_ALPN_CALLBACK_WITH_PROTOCOLS = defineError(
  "ERR_TLS_ALPN_CALLBACK_WITH_PROTOCOLS",
  TypeError,
  "The ALPNCallback and ALPNProtocols TLS options are mutually exclusive",
);
const ERR_TLS_HANDSHAKE_TIMEOUT = defineError("ERR_TLS_HANDSHAKE_TIMEOUT", Error, "TLS handshake timeout");
const ERR_TLS_REQUIRED_SERVER_NAME = defineError(
  "ERR_TLS_REQUIRED_SERVER_NAME",
  Error,
  '"servername" is required parameter for Server.addContext',
);

function onConnection(this: Server, transport: Socket): void {
  const { requestCert, rejectUnauthorized, ALPNProtocols, ALPNCallback, pauseOnConnect, highWaterMark } = this;
  const byName = (name: string, done: Function): unknown =>
    done(null, this._contexts.findLast(([pattern]) => pattern.test(name))?.[1]);
  const options = { requestCert, rejectUnauthorized, ALPNProtocols, ALPNCallback, pauseOnConnect, highWaterMark };
  const socket = new TLSSocket(transport, {
    ...options,
    isServer: true,
    secureContext: this._sharedCreds,
    SNICallback: this._SNICallback ?? byName,
  });
  socket.server = this;
  const timer = setTimeout(() => socket.destroy(new ERR_TLS_HANDSHAKE_TIMEOUT()), this._handshakeTimeout).unref();
  // Until the program has the socket, its failures are the server's to report.
  let isSettled = false;
  const report = (error: Error): void => {
    if (!isSettled) this.emit("tlsClientError", error, socket);
    isSettled = true;
    clearTimeout(timer);
  };
  socket.on("error", report).on("close", () => report(connectionReset("socket hang up")));
  socket[kJudge] = () => {
    const error = requestCert ? socket._distrust() : undefined;
    socket.authorized = requestCert && !error;
    if (error) socket.authorizationError = error.code;
    if (error && rejectUnauthorized) return void socket.destroy();
    isSettled = true;
    clearTimeout(timer);
    socket.off("error", report);
    this.emit("secureConnection", socket);
  };
}

class Members extends NetServer {
  declare requestCert: boolean;
  declare rejectUnauthorized: boolean;
  declare ALPNProtocols: unknown;
  declare ALPNCallback: unknown;
  declare _contexts: [RegExp, SecureContext][];
  declare _sharedCreds: SecureContext;
  declare _SNICallback: Function | undefined;
  declare _handshakeTimeout: number;

  setSecureContext(options: unknown): void {
    assertObject(options, "options");
    this._sharedCreds = createSecureContext(options);
  }

  [Symbol.for("nodejs.rejection")](error: Error, event: string, socket: Socket): void {
    if (event === "secureConnection" || event === "connection") socket.destroy(error);
    else this.emit("error", error);
  }

  addContext(hostname: string, context: unknown): void {
    if (!hostname) throw new ERR_TLS_REQUIRED_SERVER_NAME();
    const pattern = new RegExp(`^${hostname.split("*").map(RegExp.escape).join("[^.]*")}$`, "i");
    this._contexts.push([
      pattern,
      context instanceof SecureContext ? context : createSecureContext(context as Options),
    ]);
  }
}

export type Server = Members;
export const Server = es5Class(Members, function Server(given?: unknown, listener?: unknown): unknown {
  if (!(this instanceof Server)) return Reflect.construct(Server, [given, listener]);
  const [options, onSecure] = (typeof given === "function" ? [{}, given] : [given ?? {}, listener]) as [
    Options,
    unknown,
  ];
  if (typeof options !== "object") throw new ERR_INVALID_ARG_TYPE("options", "Object", given);
  const { ALPNCallback, ALPNProtocols, SNICallback } = options;
  const handshakeTimeout = options.handshakeTimeout || 120_000;
  if (ALPNCallback && ALPNProtocols) throw new ERR_TLS_ALPN_CALLBACK_WITH_PROTOCOLS();
  assertNumber(handshakeTimeout, "options.handshakeTimeout");
  if (SNICallback) assertFunction(SNICallback, "options.SNICallback");
  NetServer.call(this, options, onConnection);
  Object.assign(this, {
    ALPNCallback,
    ALPNProtocols,
    _SNICallback: SNICallback,
    _handshakeTimeout: handshakeTimeout,
    _contexts: [],
  });
  this.requestCert = options.requestCert === true;
  this.rejectUnauthorized = options.rejectUnauthorized !== false;
  this.setSecureContext(options);
  if (onSecure) this.on("secureConnection", onSecure as () => void);
  return undefined;
});
