// Sockets and servers that travel with an IPC message.

import { describeIp, localAddress } from "binding:net";
import { Socket as DatagramSocket } from "internal/dgram/socket";
import { descriptorOfDatagrams } from "internal/dgram/state";
import { ERR_INVALID_HANDLE_TYPE } from "internal/net/errors";
import { Server } from "internal/net/server";
import { Socket } from "internal/net/socket";

export type HandleKind = "socket" | "server" | "datagrams" | "descriptor";

/** A bare descriptor, as a cluster's primary sends. The receiver gets the number of its own. */
export class BareDescriptor {
  readonly fd: number;

  constructor(fd: number) {
    this.fd = fd;
  }
}

/** The descriptor is missing if the handle is not open. */
export function describeHandle(handle: unknown): [kind: HandleKind, fd: number | undefined] {
  if (handle instanceof Socket) return ["socket", handle._handle?.fd];
  if (handle instanceof Server) return ["server", handle._handle?.fd];
  if (handle instanceof DatagramSocket) return ["datagrams", descriptorOfDatagrams(handle)];
  if (handle instanceof BareDescriptor) return ["descriptor", handle.fd];
  throw new ERR_INVALID_HANDLE_TYPE();
}

export function reviveHandle(kind: HandleKind, fd: number): unknown {
  if (kind === "socket") return new Socket({ fd });
  if (kind === "server") return new Server().listen({ fd });
  if (kind === "descriptor") return fd;
  const [host] = localAddress(fd) as [string, number];
  return new DatagramSocket(`udp${describeIp(host)?.[0]}`).bind({ fd });
}
