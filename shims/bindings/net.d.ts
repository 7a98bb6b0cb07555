// A negative number is an errno. An address with no port is the path of a Unix socket.
declare module "binding:net" {
  type Port = number | undefined;
  type Ip = string | undefined;

  /** `sortKey` is 32 hex digits, with IPv4 mapped into IPv6. */
  export function describeIp(text: string): [family: 4 | 6, spelling: string, sortKey: string] | undefined;

  export function listen(host: string, port: Port, ipv6Only: boolean): number;
  export function accept(listener: number): number;
  export function connect(host: string, port: Port, sourceIp: Ip, sourcePort: Port): number;
  export function connectResult(fd: number): number;
  export function localAddress(fd: number): [host: string, port: Port] | number;
  export function peerAddress(fd: number): [host: string, port: Port] | number;
  export function resetOnClose(fd: number): number;
  export function sendDescriptor(fd: number, passed: number): number;
  export function receiveDescriptor(fd: number): number;

  export function bindDatagrams(ip: string, port: number, ipv6Only: boolean): number;
  export function connectDatagrams(fd: number, ip: Ip, port: Port): number;
  export function sendDatagram(fd: number, ip: Ip, port: Port, data: Uint8Array): number;
  export function receiveDatagram(fd: number): [bytes: Uint8Array<ArrayBuffer>, ip: string, port: number] | number;

  export function lookup(name: string): number;
  export function lookupResult(fd: number): string[] | number;
}
