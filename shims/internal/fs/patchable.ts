// The object that `require("fs")` returns, which `shims/fs.ts` fills. Code that calls through it sees
// what packages such as graceful-fs have replaced, as Node's own does.

import type { Callback } from "internal/fs/job";

export interface FileOperations {
  open(path: unknown, flags: unknown, mode: unknown, callback: Callback<number>): void;
  close(fd: number, callback: Callback): void;
  fsync(fd: number, callback: Callback): void;
  read(
    fd: number,
    into: Uint8Array,
    offset: number,
    length: number,
    position: number | undefined,
    callback: Callback<number>,
  ): void;
  write(
    fd: number,
    from: Uint8Array,
    offset: number,
    length: number,
    position: number | undefined,
    callback: Callback<number>,
  ): void;
  writev(fd: number, buffers: Uint8Array[], position: number | undefined, callback: Callback<number>): void;
}

export const patchable = {} as FileOperations & Record<string, unknown>;
