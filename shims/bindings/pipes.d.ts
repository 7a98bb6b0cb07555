// A negative number is an errno. Strings are written as UTF-8.
declare module "binding:pipes" {
  export const READABLE: number;
  export const WRITABLE: number;
  export type Interest = [fd: number, readiness: number];

  export function kind(fd: number): "file" | "directory" | "device" | "pipe" | "socket" | "terminal" | "other" | number;
  /** Empty at the end of input. */
  export function read(fd: number, limit: number): Uint8Array<ArrayBuffer> | number;
  /** Writes until the descriptor is full. */
  export function write(fd: number, data: string | ArrayBufferView): [written: number, offered: number] | number;
  /** Blocks until everything is written. */
  export function writeAll(fd: number, data: string | ArrayBufferView): number;
  export function close(fd: number): number;
  export function duplicate(fd: number): number;
  export function pipe(): [reader: number, writer: number] | number;
  export function socketPair(): [number, number] | number;
  /** A socket pair whose writes are taken whole, or fail with ENOMEM. */
  export function messagePair(): [number, number] | number;
  export function shutdown(fd: number): number;
  export function arm(fd: number, readiness: number): number;
  /** Blocks. `deadline` is on the clock of `binding:kernel`'s `now`, or `Infinity`. */
  export function poll(interests: Interest[], deadline: number): Interest[];
}
