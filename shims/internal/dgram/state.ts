// A UDP socket's life, from new through bound to closed.

import * as net from "binding:net";
import * as pipes from "binding:pipes";
import { asBuffer } from "internal/buffer";
import { ERR_SOCKET_DGRAM_NOT_RUNNING } from "internal/dgram/errors";
import type { Socket } from "internal/dgram/socket";
import { EAGAIN, EBADF } from "internal/errno";
import { errnoException } from "internal/errors";
import { Watcher } from "internal/loop";
import { isIP, toAddress } from "internal/net/address";
import { type BlockList } from "internal/net/block_list";
import { ERR_IP_BLOCKED } from "internal/net/errors";
import { type Callback } from "internal/validate";

export const kState: unique symbol = Symbol("state");

export interface State {
  phase: "new" | "binding" | "bound" | "closed";
  peer: "none" | "connecting" | "connected";
  watcher: Watcher | undefined;
  isReferenced: boolean;
  /** What waits for the socket to be bound. */
  queue: (() => void)[];
  lookup: Callback;
  ipv6Only: boolean;
  bufferSizes: { receive: number; send: number };
  receiveBlockList: BlockList | undefined;
  sendBlockList: BlockList | undefined;
}

export function running(socket: Socket): State {
  if (socket[kState].phase === "closed") throw new ERR_SOCKET_DGRAM_NOT_RUNNING();
  return socket[kState];
}

export function descriptorOf(socket: Socket, syscall: string): number {
  const { watcher } = running(socket);
  if (!watcher) throw errnoException(EBADF, syscall);
  return watcher.fd;
}

export const descriptorOfDatagrams = (socket: Socket): number | undefined => socket[kState].watcher?.fd;

export function resolve(socket: Socket, host: unknown, done: (error: Error | null, ip: string) => void): void {
  const isV4 = socket.type === "udp4";
  socket[kState].lookup(host || (isV4 ? "127.0.0.1" : "::1"), isV4 ? 4 : 6, (error: Error | null, ip: string) => {
    if (socket[kState].phase !== "closed") done(error, ip);
  });
}

export function resolveTarget(socket: Socket, host: unknown, done: (error: Error | null, ip: string) => void): void {
  resolve(socket, host, (error, ip) => {
    done(error ?? (socket[kState].sendBlockList?.check(ip, `ipv${isIP(ip)}`) ? new ERR_IP_BLOCKED(ip) : null), ip);
  });
}

export function whenBound(socket: Socket, action: () => void): void {
  const state = running(socket);
  if (state.phase === "new") socket.bind({ port: 0, exclusive: true });
  if (state.phase === "bound") action();
  else state.queue.push(action);
}

export function startReceiving(socket: Socket, fd: number): void {
  const state = socket[kState];
  if (state.phase === "closed") return void pipes.close(fd);
  const watcher = (state.watcher = new Watcher(fd, "UDPWrap", socket));
  const receiveOne = (): void => {
    watcher.whenReadable(receiveOne);
    const got = net.receiveDatagram(fd);
    if (typeof got === "number") return void (got === EAGAIN || socket.emit("error", errnoException(got, "recvmsg")));
    const sender = toAddress([got[1], got[2]])!;
    if (state.receiveBlockList?.check(sender.address, sender.family)) return;
    socket.emit("message", asBuffer(got[0]), { ...sender, size: got[0].length });
  };
  watcher.whenReadable(receiveOne);
  if (!state.isReferenced) watcher.unref();
  state.phase = "bound";
  socket.emit("listening");
  for (const action of state.queue.splice(0)) if (state.phase === "bound") action();
}
