// A negative number is an errno. Flags and modes are numbered as on Linux. A `file` is a path or a
// descriptor, and a `position` of -1 is the descriptor's own.
declare module "binding:fs" {
  export function open(path: string, flags: number, mode: number): number;
  export function read(fd: number, into: ArrayBufferView, offset: number, length: number, position: number): number;
  /** May take only a part. */
  export function write(fd: number, from: ArrayBufferView, offset: number, length: number, position: number): number;
  /** These three answer EAGAIN for a pipe or terminal, which needs a descriptor. */
  export function readFile(path: string): Uint8Array<ArrayBuffer> | number;
  export function readText(path: string): string | number;
  export function writeFile(path: string, flags: number, mode: number, data: string | ArrayBufferView): number;
  export function truncate(fd: number, length: number): number;
  export function sync(fd: number): number;

  /**
   * Stores 11 floats: mode, links, uid, gid, device, inode, size, and the times of access, modification,
   * change and birth in milliseconds. The last 7 follow again as 64-bit integers, with times in nanoseconds.
   */
  export function stat(file: string | number, follow: boolean, out: Float64Array): number;
  export function access(path: string, mode: number): number;
  export function setMode(file: string | number, mode: number): number;
  /** An id of 2 ** 32 - 1 is left as it is. */
  export function setOwner(file: string | number, follow: boolean, uid: number, gid: number): number;
  export function setTimes(
    file: string | number,
    follow: boolean,
    accessedSeconds: number,
    modifiedSeconds: number,
  ): number;
  export function capacity(path: string): [bytes: number, freeBytes: number, files: number, freeFiles: number] | number;

  export function readDirectory(path: string, withTypes: false): string[] | number;
  /** Each name is followed by the `S_IFMT` bits of its type. */
  export function readDirectory(path: string, withTypes: true): (string | number)[] | number;
  export function createDirectory(path: string, mode: number): number;
  export function removeDirectory(path: string): number;
  export function unlink(path: string): number;
  export function rename(from: string, to: string): number;
  export function link(existing: string, path: string): number;
  export function symlink(contents: string, path: string): number;
  export function readLink(path: string): string | number;
  export function realPath(path: string): string | number;
  export function copyFile(from: string, to: string, exclusive: boolean): number;

  export function watch(path: string, recursive: boolean): number;
  export function takeChanges(watch: number): [event: "rename" | "change", name: string][] | number;
}
