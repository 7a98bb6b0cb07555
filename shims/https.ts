import { es5Class } from "internal/es5_class";
import { Agent as HttpAgent, GLOBAL_AGENT_OPTIONS, type Options } from "internal/http/agent";
import { ClientRequest, parseRequestArguments } from "internal/http/client";
import type { HttpSocket } from "internal/http/incoming";
import { httpServerMethods, serveConnection, setUpHttpServer } from "internal/http/server";
import type { HttpServer } from "internal/http/server_state";
import { Server as TlsServer } from "internal/tls/server";
import { assertObject } from "internal/validate";
import tls from "tls";

/** Requests that differ in any of these must not share a connection. */
const CONNECTION_OPTIONS =
  `ca cert clientCertEngine ciphers key pfx rejectUnauthorized servername minVersion maxVersion secureProtocol
  crl honorCipherOrder ecdhCurve dhparam secureOptions sessionIdContext sigalgs privateKeyIdentifier privateKeyEngine`.split(
    /\s+/,
  );

class AgentMembers extends HttpAgent {
  override createConnection(...args: unknown[]): HttpSocket {
    return tls.connect(...args);
  }

  override getName(options: Options = {}): string {
    const part = (name: string): unknown =>
      name === "servername" && options.servername === options.host ? "" : (options[name] ?? "");
    return [super.getName(options), ...CONNECTION_OPTIONS.map(part)].join(":");
  }
}

const Agent = es5Class(AgentMembers, function Agent(options?: Options): unknown {
  if (!(this instanceof Agent)) return Reflect.construct(Agent, [options]);
  HttpAgent.call(this, { defaultPort: 443, protocol: "https:", ...options });
  return undefined;
});

class ServerMembers extends TlsServer {}
Object.assign(ServerMembers.prototype, httpServerMethods);

const Server = es5Class(ServerMembers, function Server(given?: unknown, listener?: unknown): unknown {
  if (!(this instanceof Server)) return Reflect.construct(Server, [given, listener]);
  const [options, onRequest] = typeof given === "function" ? [{}, given] : [given ?? {}, listener];
  assertObject(options, "options");
  TlsServer.call(
    this,
    { ...(options.ALPNCallback ? {} : { ALPNProtocols: ["http/1.1"] }), noDelay: true, ...options },
    serveConnection,
  );
  setUpHttpServer(this as unknown as HttpServer, options);
  if (onRequest) this.on("request", onRequest as () => void);
  this.on(
    "tlsClientError",
    (error: Error, socket: HttpSocket) => this.emit("clientError", error, socket) || socket.destroy(),
  );
  return undefined;
});

function request(...args: unknown[]): ClientRequest {
  const [options, callback] = parseRequestArguments(args);
  return new ClientRequest({ ...options, _defaultAgent: https.globalAgent }, callback);
}

const https = {
  Agent,
  globalAgent: new Agent(GLOBAL_AGENT_OPTIONS),
  Server,
  createServer: (options?: unknown, listener?: unknown): unknown => new Server(options, listener),
  get: (...args: unknown[]): ClientRequest => request(...args).end(),
  request,
};

export default https;
