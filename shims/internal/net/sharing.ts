// Binding a port: directly, or in a cluster's worker by asking the primary, so that all workers share it.

import * as net from "binding:net";

export interface Binding {
  kind: "stream" | "udp4" | "udp6";
  /** An IP address, or a path if there is no port. */
  host: string;
  port: number | undefined;
  ipv6Only: boolean;
}

/** `fd` may be an errno. `isOwn` is false if another process bound it. */
type Bound = (fd: number, isOwn: boolean) => void;
export type Broker = (binding: Binding, owner: object, done: Bound) => void;

let broker: Broker | undefined;

export function bindThrough(primary: Broker): void {
  broker = primary;
}

export function bindDirectly({ kind, host, port, ipv6Only }: Binding): number {
  return kind === "stream" ? net.listen(host, port, ipv6Only) : net.bindDatagrams(host, port ?? 0, ipv6Only);
}

export function bindShared(binding: Binding, isExclusive: boolean, owner: object, done: Bound): void {
  if (broker && !isExclusive) broker(binding, owner, done);
  else done(bindDirectly(binding), true);
}
