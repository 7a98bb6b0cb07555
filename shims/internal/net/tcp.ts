import * as net from "binding:net";
import { toAddress } from "internal/net/address";
import { type Address, DescriptorHandle } from "internal/net/handle";

export class TcpHandle extends DescriptorHandle {
  constructor(fd: number) {
    super(fd, "TCPSocketWrap");
  }

  reset(done: () => void): void {
    net.resetOnClose(this.fd);
    this.close(done);
  }

  localAddress(): Address | undefined {
    return toAddress(this.fd < 0 ? this.fd : net.localAddress(this.fd));
  }

  remoteAddress(): Address | undefined {
    return toAddress(this.fd < 0 ? this.fd : net.peerAddress(this.fd));
  }
}

/** For a connected socket of either kind. */
export function handleOf(fd: number): DescriptorHandle {
  return toAddress(net.localAddress(fd)) ? new TcpHandle(fd) : new DescriptorHandle(fd);
}

/** The ports that this process has listened on. A refused connection to one was not meant for the host. */
export const servedPorts = new Set<number>();
