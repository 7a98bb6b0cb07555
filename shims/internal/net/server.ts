// `net.Server`.

import * as net from "binding:net";
import * as pipes from "binding:pipes";
import dns from "dns";
import fs from "fs";
import { channel } from "internal/diagnostics/channel";
import { TracingChannel } from "internal/diagnostics/tracing";
import { EAGAIN, EINVAL } from "internal/errno";
import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE, errnoException } from "internal/errors";
import { es5Class } from "internal/es5_class";
import { addAbortListener } from "internal/events/abort";
import { EventEmitter } from "internal/events/emitter";
import { deferClose, Watcher } from "internal/loop";
import { isIP, normalizeArguments, parsePort, toAddress } from "internal/net/address";
import { type BlockList, optionalBlockList } from "internal/net/block_list";
import { addressError, ERR_SERVER_ALREADY_LISTEN, ERR_SERVER_NOT_RUNNING } from "internal/net/errors";
import { type Address, DescriptorHandle } from "internal/net/handle";
import { type Binding, bindShared } from "internal/net/sharing";
import { Socket } from "internal/net/socket";
import { servedPorts, TcpHandle } from "internal/net/tcp";
import { nextTick } from "internal/ticks";
import { assertAbortSignal, assertNumber } from "internal/validate";

type Options = Record<string, unknown>;

const accepted = channel("net.server.socket");
const listening = new TracingChannel("net.server.listen");
const kListenCount = Symbol("listenCount");

function onAccept(server: Server, fd: number): void {
  const handle = server._pipeName === undefined ? new TcpHandle(fd) : new DescriptorHandle(fd);
  const tcp = handle instanceof TcpHandle ? handle : undefined;
  if (server._connections >= (server.maxConnections ?? Infinity)) {
    const [local, remote] = [tcp?.localAddress(), tcp?.remoteAddress()];
    const describe = (side: string, end?: Address): object => ({
      [`${side}Address`]: end?.address,
      [`${side}Port`]: end?.port,
      [`${side}Family`]: end?.family,
    });
    server.emit(
      "drop",
      ...(tcp ? [{ __proto__: null, ...describe("local", local), ...describe("remote", remote) }] : []),
    );
    return handle.close();
  }
  const peer = server.blockList && tcp?.remoteAddress();
  if (peer && server.blockList!.check(peer.address, peer.family)) return handle.close();
  const { allowHalfOpen, pauseOnConnect, highWaterMark } = server;
  const socket = new Socket({ handle, allowHalfOpen, pauseOnCreate: pauseOnConnect, highWaterMark });
  server._connections++;
  socket.server = socket._server = server;
  server.emit("connection", socket);
  if (accepted.hasSubscribers) accepted.publish({ socket });
}

/** Serves `fd`, or reports it if it is an errno. */
function adopt(server: Server, fd: number, { host, port }: Pick<Binding, "host" | "port">): void {
  const local = fd < 0 ? fd : net.localAddress(fd);
  if (typeof local === "number") {
    const error = addressError(fd < 0 ? fd : EINVAL, "listen", host, port);
    if (listening.hasSubscribers) listening.error.publish({ server, error });
    return nextTick(() => server.emit("error", error));
  }
  const watcher = new Watcher(fd, local[1] === undefined ? "PipeWrap" : "TCPServerWrap", server);
  // One connection a turn, so that the ticks of each run before the next arrives.
  const acceptOne = (): void => {
    watcher.whenReadable(acceptOne);
    const client = net.accept(fd);
    if (client >= 0) onAccept(server, client);
    else if (client !== EAGAIN) server.emit("error", errnoException(client, "accept"));
  };
  watcher.whenReadable(acceptOne);
  if (server._unref) watcher.unref();
  if (local[1] !== undefined) servedPorts.add(local[1]);
  server._handle = watcher;
  server._pipeName = local[1] === undefined ? host || local[0] : undefined;
  server._connectionKey = `${isIP(host) || -1}:${host}:${port ?? -1}`;
  if (listening.hasSubscribers) listening.asyncEnd.publish({ server });
  nextTick(() => server._handle === watcher && server.emit("listening"));
}

function bind(server: Server, host: string, port: number | undefined, options: Options): void {
  const attempt = server[kListenCount];
  const binding: Binding = { kind: "stream", host, port, ipv6Only: options.ipv6Only === true };
  bindShared(binding, options.exclusive === true, server, (fd, ownsPath) => {
    if (attempt !== server[kListenCount]) return void (fd >= 0 && pipes.close(fd));
    server._ownsPath = ownsPath && port === undefined && !host.startsWith("\0");
    adopt(server, fd, binding);
    const extraMode = (options.readableAll === true ? 0o444 : 0) | (options.writableAll === true ? 0o222 : 0);
    if (fd >= 0 && server._ownsPath && extraMode) fs.chmodSync(host, Number(fs.statSync(host)!.mode) | extraMode);
  });
}

function bindByName(server: Server, host: unknown, port: number, options: Options): void {
  const attempt = server[kListenCount];
  dns.lookup(host, (error: Error | null, address: string) => {
    if (attempt !== server[kListenCount]) return;
    if (error) server.emit("error", error);
    else bind(server, address, port, options);
  });
}

function closeOnAbort(server: Server, signal: unknown): void {
  assertAbortSignal(signal, "options.signal");
  if (signal?.aborted) return nextTick(() => server.close());
  const listener = signal && addAbortListener(signal, () => server.close());
  if (listener) server.once("close", () => listener[Symbol.dispose]());
}

class Members extends EventEmitter {
  declare _handle: Watcher | null;
  declare _connections: number;
  declare _connectionKey: string;
  declare _pipeName: string | undefined;
  declare _ownsPath: boolean;
  declare _unref: boolean;
  declare allowHalfOpen: boolean;
  declare pauseOnConnect: boolean;
  declare noDelay: boolean;
  declare keepAlive: boolean;
  declare keepAliveInitialDelay: number;
  declare highWaterMark: number | undefined;
  declare maxConnections: number | undefined;
  declare blockList: BlockList | undefined;
  /** Tells a lookup that is under way that the program has closed or listened again. */
  declare [kListenCount]: number;

  get listening(): boolean {
    return Boolean(this._handle);
  }

  listen(...args: unknown[]): this {
    const [options, callback] = normalizeArguments(args);
    if (this._handle) throw new ERR_SERVER_ALREADY_LISTEN();
    if (listening.hasSubscribers) listening.asyncStart.publish({ server: this, options });
    if (callback) this.once("listening", callback);
    this[kListenCount]++;
    closeOnAbort(this, options.signal);

    const inner = (options._handle ?? options.handle ?? options) as Options;
    const isDefaultPort =
      args.length === 0 || typeof args[0] === "function" || ("port" in options && (options.port ?? null) === null);
    const port = isDefaultPort && !options.path ? 0 : options.port;
    if (typeof inner.fd === "number" && inner.fd >= 0) {
      adopt(this, inner.fd > 2 && inner === options ? inner.fd : pipes.duplicate(inner.fd), {
        host: "",
        port: undefined,
      });
    } else if (typeof port === "number" || typeof port === "string") {
      const number = parsePort(port, "options.port");
      if (options.host) bindByName(this, options.host, number, options);
      else bind(this, "::", number, options);
    } else if (typeof options.path === "string" && options.path) {
      bind(this, options.path, undefined, options);
    } else {
      const isIncomplete = !("port" in options || "path" in options);
      throw new ERR_INVALID_ARG_VALUE(
        "options",
        options,
        isIncomplete ? 'must have the property "port" or "path"' : undefined,
      );
    }
    return this;
  }

  address(): Address | string | null {
    if (!this._handle) return null;
    return this._pipeName ?? toAddress(net.localAddress(this._handle.fd)) ?? null;
  }

  getConnections(callback: (error: null, count: number) => void): this {
    nextTick(callback, null, this._connections);
    return this;
  }

  close(callback?: unknown): this {
    this[kListenCount]++;
    const watcher = this._handle;
    if (typeof callback === "function")
      this.once("close", () => (watcher ? callback() : callback(new ERR_SERVER_NOT_RUNNING())));
    if (watcher) {
      watcher.close();
      pipes.close(watcher.fd);
      if (this._ownsPath) fs.rmSync(this._pipeName, { force: true });
      this._handle = null;
      // As any closing handle does, this keeps the loop alive for a turn.
      deferClose(() => {});
    }
    this._emitCloseIfDrained();
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this._handle) await new Promise((resolve) => this.close(resolve));
  }

  _emitCloseIfDrained(): void {
    if (!this._handle && this._connections === 0) nextTick(() => this.emit("close"));
  }

  ref(): this {
    this._unref = false;
    this._handle?.ref();
    return this;
  }

  unref(): this {
    this._unref = true;
    this._handle?.unref();
    return this;
  }

  [Symbol.for("nodejs.rejection")](error: Error, event: string, socket: Socket): void {
    if (event === "connection") socket.destroy(error);
    else this.emit("error", error);
  }
}

export type Server = Members;
export const Server = es5Class(Members, function Server(given?: unknown, listener?: unknown): unknown {
  if (!(this instanceof Server)) return Reflect.construct(Server, [given, listener]);
  EventEmitter.call(this);
  const [settings, onConnection] = typeof given === "function" ? [{}, given] : [given ?? {}, listener];
  if (typeof settings !== "object") throw new ERR_INVALID_ARG_TYPE("options", "Object", given);
  const { keepAliveInitialDelay = 0, highWaterMark, ...options } = settings as Options;
  assertNumber(keepAliveInitialDelay, "options.keepAliveInitialDelay");
  if (highWaterMark !== undefined) assertNumber(highWaterMark, "options.highWaterMark");
  this._handle = null;
  this._connections = this[kListenCount] = 0;
  this._unref = false;
  this.allowHalfOpen = Boolean(options.allowHalfOpen);
  this.pauseOnConnect = Boolean(options.pauseOnConnect);
  this.noDelay = Boolean(options.noDelay);
  this.keepAlive = Boolean(options.keepAlive);
  this.keepAliveInitialDelay = Math.max(Math.trunc(keepAliveInitialDelay / 1000), 0);
  this.highWaterMark = highWaterMark! >= 0 ? highWaterMark : undefined;
  this.blockList = optionalBlockList(options.blockList, "options.blockList");
  if (typeof onConnection === "function") this.on("connection", onConnection as () => void);
  return undefined;
});
