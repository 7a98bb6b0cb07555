// `dgram.Socket`.

import * as net from "binding:net";
import * as pipes from "binding:pipes";
import dns from "dns";
import {
  ERR_SOCKET_ALREADY_BOUND,
  ERR_SOCKET_BAD_BUFFER_SIZE,
  ERR_SOCKET_BAD_TYPE,
  ERR_SOCKET_DGRAM_IS_CONNECTED,
  ERR_SOCKET_DGRAM_NOT_CONNECTED,
} from "internal/dgram/errors";
import { parsePayload } from "internal/dgram/payload";
import {
  descriptorOf,
  kState,
  resolve,
  resolveTarget,
  running,
  startReceiving,
  type State,
  whenBound,
} from "internal/dgram/state";
import { channel } from "internal/diagnostics/channel";
import { EINVAL, ENODEV } from "internal/errno";
import { ERR_MISSING_ARGS, errnoException } from "internal/errors";
import { es5Class } from "internal/es5_class";
import { addAbortListener } from "internal/events/abort";
import { EventEmitter } from "internal/events/emitter";
import { isIP, parsePort, toAddress } from "internal/net/address";
import { optionalBlockList } from "internal/net/block_list";
import { addressError } from "internal/net/errors";
import type { Address } from "internal/net/handle";
import { bindShared } from "internal/net/sharing";
import { nextTick } from "internal/ticks";
import { assertAbortSignal, assertFunction, assertNumber, assertString, type Callback } from "internal/validate";

const DEFAULT_BUFFER_SIZE = 212_992;

const created = channel("udp.socket");

/** Loopback has one hop, so a valid value changes nothing. */
function checkHops(socket: Socket, syscall: string, ttl: unknown, least: number): number {
  assertNumber(ttl, "ttl");
  descriptorOf(socket, syscall);
  if (ttl < least || ttl > 255) throw errnoException(EINVAL, syscall);
  return ttl;
}

/** A sandbox has no interface that could carry multicast. */
function refuseMulticast(socket: Socket, syscall: string, group: unknown): never {
  running(socket);
  if (!group) throw new ERR_MISSING_ARGS("multicastAddress");
  throw errnoException(isIP(group) ? ENODEV : EINVAL, syscall);
}

function setBufferSize(socket: Socket, which: "receive" | "send", size: unknown): void {
  if (size !== (size as number) >>> 0) throw new ERR_SOCKET_BAD_BUFFER_SIZE();
  // Linux reports twice what was asked for.
  running(socket).bufferSizes[which] = 2 * size;
}

class Members extends EventEmitter {
  declare type: "udp4" | "udp6";
  declare [kState]: State;

  bind(...args: unknown[]): this {
    const state = running(this);
    if (state.phase !== "new") throw new ERR_SOCKET_ALREADY_BOUND();
    state.phase = "binding";
    const callback = (typeof args.at(-1) === "function" ? args.pop() : undefined) as (() => void) | undefined;
    if (callback) this.once("listening", callback);
    const options = (
      typeof args[0] === "object" && args[0] !== null ? args[0] : { port: args[0], address: args[1] }
    ) as Record<string, unknown>;
    const fail = (error: Error): void => {
      state.phase = "new";
      state.queue = [];
      if (callback) this.off("listening", callback);
      this.emit("error", error);
    };
    if (typeof options.fd === "number") {
      nextTick(startReceiving, this, options.fd);
      return this;
    }
    const port = Number(options.port ?? 0) & 0xffff;
    resolve(this, options.address || (this.type === "udp4" ? "0.0.0.0" : "::"), (error, host) => {
      if (error) return fail(error);
      bindShared({ kind: this.type, host, port, ipv6Only: state.ipv6Only }, Boolean(options.exclusive), this, (fd) => {
        if (fd < 0) fail(addressError(fd, "bind", host, port));
        else startReceiving(this, fd);
      });
    });
    return this;
  }

  connect(given: unknown, ...rest: unknown[]): void {
    const port = parsePort(given, "Port", false);
    const [host = "", callback] = (typeof rest[0] === "function" ? ["", rest[0]] : rest) as [
      unknown,
      Callback | undefined,
    ];
    assertString(host, "address");
    const state = running(this);
    if (state.peer !== "none") throw new ERR_SOCKET_DGRAM_IS_CONNECTED();
    state.peer = "connecting";
    const onResolved = (failure: Error | null, ip: string): void => {
      const status = failure ? 0 : net.connectDatagrams(state.watcher!.fd, ip, port);
      const error = status < 0 ? addressError(status, "connect", host, port) : failure;
      state.peer = error ? "none" : "connected";
      if (callback && !error) this.once("connect", callback);
      nextTick(() => (error && callback ? callback(error) : error ? this.emit("error", error) : this.emit("connect")));
    };
    whenBound(this, () => resolveTarget(this, host, onResolved));
  }

  disconnect(): void {
    if (running(this).peer !== "connected") throw new ERR_SOCKET_DGRAM_NOT_CONNECTED();
    net.connectDatagrams(descriptorOf(this, "connect"), undefined, undefined);
    this[kState].peer = "none";
  }

  /** Takes `(message[, offset, length][, port][, address][, callback])`. */
  send(data: unknown, ...rest: unknown[]): void {
    const isConnected = this[kState].peer === "connected";
    const callbackAt = rest.findIndex((arg) => typeof arg === "function");
    const callback = rest[callbackAt] as Callback | undefined;
    const args = callbackAt < 0 ? rest : rest.slice(0, callbackAt);
    const hasRange = isConnected ? typeof args[1] === "number" : Boolean(args[2] || args[3]);
    const bytes = parsePayload(data, hasRange ? args.splice(0, 2) : undefined);
    if (isConnected && (args[0] || args[1])) throw new ERR_SOCKET_DGRAM_IS_CONNECTED();
    const port = isConnected ? undefined : parsePort(args[0], "Port", false);
    const host = args[1] ?? "";
    assertString(host, "address");
    const transmit = (failure: Error | null, ip?: string): void => {
      if (failure) return nextTick(() => (callback ? callback(failure) : this.emit("error", failure)));
      const status = net.sendDatagram(this[kState].watcher!.fd, ip, port, bytes);
      if (status < 0 && callback) nextTick(callback, addressError(status, "send", host || (ip ?? ""), port));
      else if (callback) nextTick(callback, null, bytes.length);
    };
    whenBound(this, () => (isConnected ? transmit(null) : resolveTarget(this, host, transmit)));
  }

  sendto(data: unknown, offset: unknown, length: unknown, port: unknown, address: unknown, callback?: unknown): void {
    for (const [name, value] of Object.entries({ offset, length, port })) assertNumber(value, name);
    assertString(address, "address");
    this.send(data, offset, length, port, address, callback);
  }

  close(callback?: unknown): this {
    const state = running(this);
    if (typeof callback === "function") this.on("close", callback as () => void);
    if (state.queue.length > 0) {
      state.queue.push(() => nextTick(() => state.phase === "closed" || this.close()));
      return this;
    }
    state.phase = "closed";
    state.watcher?.close();
    if (state.watcher) pipes.close(state.watcher.fd);
    nextTick(() => this.emit("close"));
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this[kState].phase !== "closed") await new Promise<void>((done) => this.close(done));
  }

  address(): Address | undefined {
    return toAddress(net.localAddress(descriptorOf(this, "getsockname")));
  }

  remoteAddress(): Address | undefined {
    if (running(this).peer !== "connected") throw new ERR_SOCKET_DGRAM_NOT_CONNECTED();
    return toAddress(net.peerAddress(descriptorOf(this, "getpeername")));
  }

  setBroadcast(): void {
    descriptorOf(this, "setBroadcast");
  }

  setTTL(ttl: unknown): number {
    return checkHops(this, "setTTL", ttl, 1);
  }

  setMulticastTTL(ttl: unknown): number {
    return checkHops(this, "setMulticastTTL", ttl, 0);
  }

  setMulticastLoopback(flag: unknown): unknown {
    descriptorOf(this, "setMulticastLoopback");
    return flag;
  }

  setMulticastInterface(address: unknown): void {
    running(this);
    assertString(address, "interfaceAddress");
    if (!/^(?:0\.0\.0\.0|::(?:%.*)?)$/.test(address)) refuseMulticast(this, "setMulticastInterface", address || " ");
  }

  setRecvBufferSize(size: unknown): void {
    setBufferSize(this, "receive", size);
  }

  setSendBufferSize(size: unknown): void {
    setBufferSize(this, "send", size);
  }

  getRecvBufferSize(): number {
    return running(this).bufferSizes.receive;
  }

  getSendBufferSize(): number {
    return running(this).bufferSizes.send;
  }

  /** A datagram is sent or lost at once, so none is ever queued. */
  getSendQueueSize(): number {
    return 0;
  }

  getSendQueueCount(): number {
    return 0;
  }

  ref(): this {
    this[kState].isReferenced = true;
    this[kState].watcher?.ref();
    return this;
  }

  unref(): this {
    this[kState].isReferenced = false;
    this[kState].watcher?.unref();
    return this;
  }
}

for (const syscall of [
  "addMembership",
  "dropMembership",
  "addSourceSpecificMembership",
  "dropSourceSpecificMembership",
]) {
  Reflect.set(Members.prototype, syscall, function (this: Socket, address: unknown) {
    refuseMulticast(this, syscall, address);
  });
}

export type Socket = Members;
export const Socket = es5Class(Members, function Socket(given: unknown, listener?: unknown) {
  EventEmitter.call(this);
  const options = (typeof given === "object" && given !== null ? given : { type: given }) as Record<string, unknown>;
  const { type, signal, lookup = (...args: [unknown]) => dns.lookup(...args) } = options;
  assertFunction(lookup, "lookup");
  if (type !== "udp4" && type !== "udp6") throw new ERR_SOCKET_BAD_TYPE();
  this.type = type;
  this[kState] = {
    phase: "new",
    peer: "none",
    watcher: undefined,
    isReferenced: true,
    queue: [],
    lookup,
    ipv6Only: Boolean(options.ipv6Only),
    bufferSizes: { receive: DEFAULT_BUFFER_SIZE, send: DEFAULT_BUFFER_SIZE },
    receiveBlockList: optionalBlockList(options.receiveBlockList, "options.receiveBlockList"),
    sendBlockList: optionalBlockList(options.sendBlockList, "options.sendBlockList"),
  };
  if (options.recvBufferSize) this.setRecvBufferSize(options.recvBufferSize);
  if (options.sendBufferSize) this.setSendBufferSize(options.sendBufferSize);
  if (typeof listener === "function") this.on("message", listener as () => void);
  assertAbortSignal(signal, "options.signal");
  const onAbort = signal && addAbortListener(signal, () => this[kState].phase === "closed" || this.close());
  if (onAbort) this.once("close", () => onAbort[Symbol.dispose]());
  if (signal?.aborted) this.close();
  if (created.hasSubscribers) created.publish({ socket: this });
});
