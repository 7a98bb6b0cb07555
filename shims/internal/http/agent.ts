// `http.Agent`: a pool of connections, by where they lead.

import { currentFrame, type Frame, runInFrame } from "internal/async_context";
import { es5Class } from "internal/es5_class";
import { EventEmitter } from "internal/events/emitter";
import type { ClientRequest } from "internal/http/client";
import type { HttpSocket } from "internal/http/incoming";
import { isIP } from "internal/net/address";
import { DescriptorHandle } from "internal/net/handle";
import { assertNumber, assertOneOf, assertString } from "internal/validate";
import net from "net";

export type Options = Record<string, unknown>;
type Created = (error: Error | null, socket?: HttpSocket) => void;
type Pools<T> = Record<string, T[] | undefined>;

/** What a queued request will need once its turn comes. */
const waiting = new WeakMap<ClientRequest, { options: Options; frame: Frame }>();

function remove<T>(pools: Pools<T>, name: string, item: T): void {
  const pool = pools[name];
  const index = pool?.indexOf(item) ?? -1;
  if (index >= 0) pool!.splice(index, 1);
  if (pool?.length === 0) delete pools[name];
}

/** The name for TLS to ask for: the Host header's, unless that is an address. */
function serverNameOf(request: ClientRequest, options: Options): unknown {
  const header = request.getHeader("host");
  if (header) assertString(header, "options.headers.host");
  const name = header ? /^\[(.*?)\]|^[^:]*/.exec(header as string)! : undefined;
  const host = name ? (name[1] ?? name[0]) : options.host;
  return isIP(host) ? "" : host;
}

function withDefaults(agent: Agent, request: ClientRequest, given: Options): Options {
  const options = { ...given, ...agent.options };
  if (options.socketPath) options.path = options.socketPath;
  if (!options.servername && options.servername !== "") options.servername = serverNameOf(request, options);
  return options;
}

function assign(agent: Agent, request: ClientRequest, socket: HttpSocket): void {
  if (socket._handle instanceof DescriptorHandle) socket._handle.frame = currentFrame();
  request.onSocket(socket);
  if (request.timeout !== undefined && request.timeout !== (agent.options.timeout || 0))
    socket.setTimeout(request.timeout);
}

function onIdleError(this: HttpSocket): void {
  this.destroy();
  this.emit("agentRemove");
}

function track(agent: Agent, socket: HttpSocket, options: Options): void {
  const listeners = {
    free: () => agent.emit("free", socket, options),
    close() {
      agent.totalSocketCount--;
      agent.removeSocket(socket, options);
    },
    timeout() {
      if (!agent.freeSockets[agent.getName(options)]?.includes(socket)) return;
      socket.destroy();
      agent.removeSocket(socket, options);
    },
    // An upgrade takes the socket out of the pool for good.
    agentRemove() {
      for (const [name, listener] of Object.entries(listeners)) socket.off(name, listener);
      listeners.close();
    },
  };
  for (const [name, listener] of Object.entries(listeners)) socket.on(name, listener);
}

function onFree(this: Agent, socket: HttpSocket, options: Options): void {
  if (!socket.writable) return void socket.destroy();
  const name = this.getName(options);
  const next = this.requests[name]?.[0];
  if (next) {
    remove(this.requests, name, next);
    return runInFrame(waiting.get(next)?.frame, assign, undefined, [this, next, socket]);
  }
  const last = socket._httpMessage as ClientRequest | null | undefined;
  const idleCount = this.freeSockets[name]?.length ?? 0;
  const hasRoom =
    this.totalSocketCount <= this.maxTotalSockets &&
    idleCount + (this.sockets[name]?.length ?? 0) <= this.maxSockets &&
    idleCount < this.maxFreeSockets;
  if (!last?.shouldKeepAlive || !this.keepAlive || !hasRoom || !this.keepSocketAlive(socket))
    return void socket.destroy();
  socket._httpMessage = null;
  this.removeSocket(socket, options);
  (this.freeSockets[name] ??= []).push(socket.once("error", onIdleError));
}

function takeIdle(agent: Agent, name: string): HttpSocket | undefined {
  for (let pool; (pool = agent.freeSockets[name]);) {
    const socket = pool.at(agent.scheduling === "fifo" ? 0 : -1)!;
    remove(agent.freeSockets, name, socket);
    if (socket && !socket.destroyed) return socket;
  }
  return undefined;
}

class Members extends EventEmitter {
  declare options: Options;
  declare defaultPort: number;
  declare protocol: string;
  declare requests: Pools<ClientRequest>;
  declare sockets: Pools<HttpSocket>;
  declare freeSockets: Pools<HttpSocket>;
  declare keepAlive: boolean;
  declare keepAliveMsecs: number;
  declare agentKeepAliveTimeoutBuffer: number;
  declare maxSockets: number;
  declare maxFreeSockets: number;
  declare maxTotalSockets: number;
  declare totalSocketCount: number;
  declare scheduling: string;

  static defaultMaxSockets = Infinity;

  createConnection(...args: unknown[]): HttpSocket | undefined {
    return net.createConnection(...args);
  }

  getName({ host, port, localAddress, family, socketPath }: Options = {}): string {
    const familyPart = family === 4 || family === 6 ? `:${family}` : "";
    return `${host || "localhost"}:${port || ""}:${localAddress || ""}${familyPart}${socketPath ? `:${socketPath}` : ""}`;
  }

  addRequest(request: ClientRequest, target: Options | string, port?: unknown, localAddress?: unknown): void {
    const options = withDefaults(
      this,
      request,
      typeof target === "string" ? { host: target, port, localAddress } : target,
    );
    const name = this.getName(options);
    const active = (this.sockets[name] ??= []);
    const idle = takeIdle(this, name);
    if (idle) {
      this.reuseSocket(idle, request);
      assign(this, request, idle);
      active.push(idle);
    } else if (active.length < this.maxSockets && this.totalSocketCount < this.maxTotalSockets) {
      this.createSocket(request, options, (error, socket) =>
        error ? request.onSocket(socket, error) : assign(this, request, socket!),
      );
    } else {
      waiting.set(request, { options, frame: currentFrame() });
      (this.requests[name] ??= []).push(request);
    }
  }

  createSocket(request: ClientRequest, given: Options, callback: Created): void {
    const options = withDefaults(this, request, given);
    const name = (options._agentKey = this.getName(options));
    options.encoding = null;
    if (request.timeout) options.timeout = request.timeout;
    if (this.keepAlive) Object.assign(options, { keepAlive: true, keepAliveInitialDelay: this.keepAliveMsecs });
    let isCreated = false;
    const onCreated: Created = (error, socket) => {
      if (isCreated) return;
      isCreated = true;
      if (error) return callback(error);
      (this.sockets[name] ??= []).push(socket!);
      this.totalSocketCount++;
      track(this, socket!, options);
      callback(null, socket);
    };
    const socket = this.createConnection(options, onCreated);
    if (socket) onCreated(null, socket);
  }

  removeSocket(socket: HttpSocket, options: Options): void {
    const name = this.getName(options);
    remove(this.sockets, name, socket);
    if (!socket.writable) remove(this.freeSockets, name, socket);
    // There is room now: for a request to the same place, or else to one that has no socket at all.
    const queue = this.requests[name] ? name : Object.keys(this.requests).find((other) => !this.sockets[other]?.length);
    const next = queue === undefined ? undefined : this.requests[queue]![0];
    if (!next) return;
    this.createSocket(next, waiting.get(next)?.options ?? options, (error, created) => {
      if (!error) return void created!.emit("free");
      remove(this.requests, queue!, next);
      next.onSocket(created, error);
    });
  }

  keepSocketAlive(socket: HttpSocket): boolean {
    socket.setKeepAlive?.(true, this.keepAliveMsecs);
    socket.unref?.();
    const header = (socket._httpMessage as ClientRequest | undefined)?.res?.headers["keep-alive"];
    const hint = /^timeout=(\d+)/.exec(String(header))?.[1];
    // Giving up a little before the server does avoids sending a request into a closing socket.
    const allowed = hint === undefined ? Infinity : Number(hint) * 1000 - this.agentKeepAliveTimeoutBuffer;
    const timeout = Math.max(Math.min((this.options.timeout as number) || 0, allowed), 0);
    if (socket.timeout !== timeout) socket.setTimeout?.(timeout);
    return allowed > 0;
  }

  reuseSocket(socket: HttpSocket, request: ClientRequest): void {
    socket.off("error", onIdleError).ref?.();
    request.reusedSocket = true;
  }

  destroy(): void {
    for (const socket of [this.freeSockets, this.sockets].flatMap((pools) => Object.values(pools).flat()))
      socket?.destroy();
  }
}

export type Agent = Members;
export const Agent = es5Class(Members, function Agent(given?: Options): unknown {
  if (!(this instanceof Agent)) return Reflect.construct(Agent, [given]);
  EventEmitter.call(this);
  const options = (this.options = { __proto__: null, ...given } as Options);
  options.noDelay ??= true;
  // To `net`, a path would be that of a Unix socket.
  options.path = null;
  this.defaultPort = (options.defaultPort as number) || 80;
  this.protocol = (options.protocol as string) || "http:";
  this.requests = Object.create(null);
  this.sockets = Object.create(null);
  this.freeSockets = Object.create(null);
  this.keepAliveMsecs = (options.keepAliveMsecs as number) || 1000;
  this.keepAlive = (options.keepAlive as boolean) || false;
  this.maxSockets = (options.maxSockets as number) || (Agent as unknown as typeof Members).defaultMaxSockets;
  this.maxFreeSockets = (options.maxFreeSockets as number) || 256;
  const { maxTotalSockets = Infinity, agentKeepAliveTimeoutBuffer: allowance } = options;
  const scheduling = options.scheduling || "lifo";
  assertOneOf(scheduling, "scheduling", ["fifo", "lifo"]);
  assertNumber(maxTotalSockets, "maxTotalSockets", 1);
  this.scheduling = scheduling;
  this.maxTotalSockets = maxTotalSockets;
  this.totalSocketCount = 0;
  this.agentKeepAliveTimeoutBuffer =
    Number.isFinite(allowance) && (allowance as number) >= 0 ? (allowance as number) : 1000;
  this.on("free", onFree);
  return undefined;
});

export const GLOBAL_AGENT_OPTIONS = { keepAlive: true, scheduling: "lifo", timeout: 5000 };

/** Programs replace `http.globalAgent`. */
export const shared: { globalAgent: Agent } = { globalAgent: new Agent(GLOBAL_AGENT_OPTIONS) };
