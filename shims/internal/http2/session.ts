// `Http2Session`: what both ends of a connection can do.

import { now } from "binding:kernel";
import { asBuffer, Buffer } from "internal/buffer";
import { randomBytes } from "internal/crypto/random";
import { EventEmitter } from "internal/events/emitter";
import { CODES } from "internal/http2/constants";
import { http2Error } from "internal/http2/errors";
import { Link, type Options } from "internal/http2/link";
import { Receiver } from "internal/http2/receiver";
import { getPackedSettings, getUnpackedSettings, type Settings } from "internal/http2/settings";
import { type Http2Stream, kFlow } from "internal/http2/stream";
import { TYPES, uint32s } from "internal/http2/wire";
import { listenForTimeout, renewTimer } from "internal/net/inactivity";
import type { Socket } from "internal/net/socket";
import { nextTick } from "internal/ticks";
import { clearTimeout } from "internal/timers";
import { assertFunction, assertInt32, assertNumber, assertUint32, assertView } from "internal/validate";

export const kLink: unique symbol = Symbol("link");

const MOST_OUTSTANDING = 10;
const SESSIONS_OWN: PropertyKey[] = ["setTimeout", "ref", "unref"];
const OFF_LIMITS: PropertyKey[] = [
  "destroy",
  "emit",
  "end",
  "pause",
  "read",
  "resume",
  "write",
  "setEncoding",
  "setKeepAlive",
  "setNoDelay",
];

/** The socket as programs see it: they may ask about it, but the session does the reading and writing. */
function guard(session: Http2Session): object {
  const holderOf = (key: PropertyKey): object => {
    if (OFF_LIMITS.includes(key)) throw http2Error("NO_SOCKET_MANIPULATION");
    const holder = SESSIONS_OWN.includes(key) ? session : session[kLink].socket;
    if (!holder) throw http2Error("SOCKET_UNBOUND");
    return holder;
  };
  return new Proxy(session, {
    get(_, key) {
      const value: unknown = Reflect.get(holderOf(key), key);
      return typeof value === "function" ? value.bind(holderOf(key)) : value;
    },
    set: (_, key, value) => Reflect.set(holderOf(key), key, value),
    getPrototypeOf: () => Object.getPrototypeOf(holderOf("")),
  });
}

export class Http2Session extends EventEmitter {
  readonly [kLink]: Link;
  encrypted: boolean | undefined;
  alpnProtocol: unknown;
  originSet: string[] | undefined;
  timeout: unknown;
  #guarded: object | undefined;

  constructor(isServer: boolean, options: Options, socket: Socket) {
    super();
    const link = (this[kLink] = new Link(this, isServer, options));
    link.socket = socket;
    socket.on("error", (error: Error & { code?: string }) => {
      this.destroy(error.code === "ECONNRESET" && link.endCode !== undefined ? undefined : error);
    });
    socket.on("close", () => this.#onSocketClose());
    this.settings(options.settings ?? {});
    if (Reflect.get(socket, "secureConnecting") && !isServer) socket.once("secureConnect", () => this.#start(socket));
    else if (socket.connecting) socket.once("connect", () => this.#start(socket));
    else this.#start(socket);
  }

  #start(socket: Socket & { encrypted?: boolean; alpnProtocol?: unknown; servername?: unknown }): void {
    const link = this[kLink];
    if (this.destroyed) return;
    link.phase = "open";
    this.encrypted = Boolean(socket.encrypted);
    this.alpnProtocol = socket.encrypted ? socket.alpnProtocol : "h2c";
    const port = link.isServer ? socket.localPort : socket.remotePort;
    const host =
      socket.servername || (socket.remoteFamily === "IPv6" ? `[${socket.remoteAddress}]` : socket.remoteAddress);
    if (socket.encrypted) this.originSet = [`https://${host}${port === 443 ? "" : `:${port}`}`];
    const receiver = new Receiver(link);
    socket
      .on("data", (chunk: Buffer) => receiver.receive(chunk))
      .on("end", () => socket.destroySoon?.() ?? socket.end());
    socket.resume();
    link.writer.start(socket);
    if (link.isClosed) for (const stream of link.waiting.keys()) stream.destroy(http2Error("GOAWAY_SESSION"));
    nextTick(() => {
      this.emit("connect", this, socket);
      link.proceed();
    });
  }

  #onSocketClose(): void {
    for (const stream of this[kLink].streams.values()) stream[kFlow].onClosed(CODES.CANCEL);
    this[kLink].isClosed = true;
    this.destroy();
  }

  protected assertAlive(): Link {
    if (this.destroyed) throw http2Error("INVALID_SESSION");
    this[kLink].timer?.refresh();
    return this[kLink];
  }

  get type(): number {
    return this[kLink].isServer ? 0 : 1;
  }

  get connecting(): boolean {
    return this[kLink].phase === "connecting";
  }

  get closed(): boolean {
    return this[kLink].isClosed;
  }

  get destroyed(): boolean {
    return this[kLink].phase === "destroyed";
  }

  get socket(): object | undefined {
    return this.destroyed ? undefined : (this.#guarded ??= guard(this));
  }

  get pendingSettingsAck(): boolean {
    return this[kLink].unacknowledged.length > 0;
  }

  get localSettings(): Partial<Settings> {
    return this[kLink].phase === "open" ? this[kLink].local : {};
  }

  get remoteSettings(): Partial<Settings> {
    return this[kLink].phase === "open" ? this[kLink].remote : {};
  }

  get state(): object {
    const link = this[kLink];
    if (link.phase !== "open") return {};
    return {
      effectiveLocalWindowSize: link.receiveWindow,
      effectiveRecvDataLength: link.uncredited,
      nextStreamID: link.nextId,
      localWindowSize: link.receiveWindow - link.uncredited,
      lastProcStreamID: link.lastPeerId,
      remoteWindowSize: link.sendWindow,
      outboundQueueSize: link.blocked.size,
      deflateDynamicTableSize: 0,
    };
  }

  setNextStreamID(id: unknown): void {
    const link = this.assertAlive();
    assertUint32(id, "id", 1);
    if (id >= link.nextId && id % 2 === link.nextId % 2) link.nextId = id;
  }

  setLocalWindowSize(size: unknown): void {
    const link = this.assertAlive();
    assertInt32(size, "windowSize", 0);
    if (size > link.receiveWindow) link.credit(0, size - link.receiveWindow);
    else link.uncredited -= link.receiveWindow - size;
    link.receiveWindow = size;
  }

  ping(first?: unknown, second?: unknown): boolean | undefined {
    const link = this.assertAlive();
    const [given, callback] = typeof first === "function" ? [undefined, first] : [first, second];
    const payload = given || randomBytes(8);
    assertView(payload, "payload");
    if (payload.byteLength !== 8) throw http2Error("PING_LENGTH");
    assertFunction(callback, "callback");
    if (
      this.connecting ||
      this.closed ||
      link.pings.length >= ((link.options.maxOutstandingPings as number) ?? MOST_OUTSTANDING)
    ) {
      nextTick(callback, http2Error("PING_CANCEL"));
      return false;
    }
    const sentAt = now();
    link.pings.push((echo) =>
      echo
        ? callback(null, now() - sentAt, Buffer.from(Uint8Array.from(echo).buffer))
        : callback(http2Error("PING_CANCEL")),
    );
    link.writer.frame(TYPES.PING, 0, 0, Buffer.from(asBuffer(payload)));
    return true;
  }

  settings(settings: unknown, callback?: unknown): void {
    const link = this.assertAlive();
    const packed = getPackedSettings(settings);
    if (callback) assertFunction(callback, "callback");
    if (link.unacknowledged.length >= ((link.options.maxOutstandingSettings as number) ?? MOST_OUTSTANDING)) {
      return this.destroy(http2Error("MAX_PENDING_SETTINGS_ACK"));
    }
    link.mostPeerStreams = getUnpackedSettings(packed).maxConcurrentStreams ?? link.mostPeerStreams;
    const sentAt = now();
    link.unacknowledged.push(() => {
      const local = (link.local = Object.assign(Object.create(null), link.local, getUnpackedSettings(packed)));
      nextTick(() => {
        if (typeof callback === "function") callback(null, local, now() - sentAt);
        this.emit("localSettings", local);
      });
    });
    link.writer.frame(TYPES.SETTINGS, 0, 0, packed);
  }

  goaway(code: unknown = CODES.NO_ERROR, lastId: unknown = 0, opaqueData?: unknown): void {
    const link = this.assertAlive();
    if (opaqueData !== undefined) assertView(opaqueData, "opaqueData");
    assertNumber(code, "code");
    assertNumber(lastId, "lastStreamID");
    const head = uint32s(lastId > 0 ? lastId : link.lastPeerId, code >>> 0);
    link.writer.frame(TYPES.GOAWAY, 0, 0, opaqueData ? Buffer.concat([head, asBuffer(opaqueData)]) : head);
  }

  close(callback?: unknown): void {
    if (this.closed || this.destroyed) return;
    if (typeof callback === "function") this.once("close", callback as () => void);
    this[kLink].isClosed = true;
    // Requests that have not gone out yet learn of it once there is a connection.
    if (this.connecting && this[kLink].waiting.size > 0) return;
    this.goaway();
    this[kLink].proceed();
  }

  destroy(reason?: unknown, given?: number): void {
    if (this.destroyed) return;
    const link = this[kLink];
    const socket = link.socket!;
    const code = typeof reason === "number" ? reason : (given ?? (reason ? CODES.INTERNAL_ERROR : CODES.NO_ERROR));
    const error =
      typeof reason === "number" ? code && http2Error("SESSION_ERROR", code) : (reason as Error | undefined);
    const wasOpen = link.phase === "open";
    this.goaway(code);
    link.phase = "destroyed";
    link.endCode ??= code;
    link.writer.flush();
    clearTimeout(link.timer);
    for (const cancel of link.pings.splice(0)) nextTick(cancel, undefined);
    const cancelled = Object.assign(
      http2Error("STREAM_CANCEL", error ? ` (caused by: ${error.message})` : ""),
      error ? { cause: error } : {},
    );
    for (const stream of link.waiting.keys()) stream.destroy(cancelled);
    for (const stream of link.streams.values()) stream.destroy(error || undefined);

    const announce = (): void => {
      link.socket = undefined;
      if (error) this.emit("error", error);
      this.emit("close");
    };
    if (socket.destroyed) return nextTick(announce);
    socket.once("close", announce);
    // After a graceful close the peer may still be sending, and closing on unread input would reset it.
    if (!wasOpen) socket.destroy();
    else if (link.isClosed && !error) socket.end();
    else socket.end(() => socket.destroy());
  }

  setTimeout(duration: unknown, callback?: unknown): this {
    if (this.destroyed) return this;
    this.timeout = duration;
    this[kLink].timer = renewTimer(this[kLink].timer, duration, () => this.emit("timeout"));
    return listenForTimeout(this, this[kLink].timer, callback);
  }

  ref(): void {
    this[kLink].socket?.ref?.();
  }

  unref(): void {
    this[kLink].socket?.unref?.();
  }

  [Symbol.for("nodejs.rejection")](error: Error, event: string, stream: Http2Stream): void {
    (event === "stream" ? stream : this).destroy(error);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.destroyed) await new Promise((resolve) => this.once("close", resolve).close());
  }
}
