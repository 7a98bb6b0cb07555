// The file calls of WASI preview 1, on `fs`. Preopens name folders; the sandbox is what confines.

import nodeFs from "fs";
import { Buffer } from "internal/buffer";
import type { GuestMemory } from "internal/wasi/guest_memory";
import path from "path";

interface Kinded {
  isFile(): boolean;
  isDirectory(): boolean;
  isSymbolicLink(): boolean;
  isCharacterDevice(): boolean;
}
type Stats = Kinded & Record<"dev" | "ino" | "nlink" | "size" | "atimeNs" | "mtimeNs" | "ctimeNs", bigint>;

const fs = nodeFs as unknown as Record<string, <T = void>(...args: unknown[]) => T>;

export interface OpenFile {
  fd: number;
  /** Absent for a standard stream, which has no position either. */
  path?: string;
  /** The preopened folder that it was reached from, and the name of that if it is the one. */
  root?: string;
  preopen?: string;
  position: number;
  flags: number;
}

export type Call = (memory: GuestMemory, ...args: never[]) => void;

const FOLLOW = 1;
const APPEND = 1;
const Right = { read: 1n << 1n, seek: 1n << 2n, tell: 1n << 5n, write: 1n << 6n, all: (1n << 30n) - 1n };
/** `O_CREAT`, `O_DIRECTORY`, `O_EXCL` and `O_TRUNC`, in the order of WASI's `oflags`. */
const OPEN_FLAGS = [0o100, 0o200000, 0o200, 0o1000];
const [O_APPEND, O_NOFOLLOW] = [0o2000, 0o400000];

export const fail = (code: string): never => {
  throw Object.assign(new Error(code), { code });
};

const typeOf = (file: Kinded): number =>
  file.isFile() ? 4 : file.isDirectory() ? 3 : file.isSymbolicLink() ? 7 : file.isCharacterDevice() ? 2 : 0;

function putStats(memory: GuestMemory, at: number, stats: Stats): void {
  const { dev, ino, nlink, size, atimeNs, mtimeNs, ctimeNs } = stats;
  [dev, ino, typeOf(stats), nlink, size, atimeNs, mtimeNs, ctimeNs].forEach((field, index) =>
    memory.setU64(at + 8 * index, field),
  );
}

/** In seconds. For each time, one flag says to use the given value, and the next to use now. */
function chooseTimes(stats: Stats, accessed: bigint, modified: bigint, flags: number): number[] {
  const choose = (old: bigint, given: bigint, bits: number): number =>
    bits & 2 ? Date.now() / 1e3 : Number(bits & 1 ? given : old) / 1e9;
  return [choose(stats.atimeNs, accessed, flags), choose(stats.mtimeNs, modified, flags >> 2)];
}

const confine = (root: string, name: string): string =>
  `${path.relative(root, name)}/`.startsWith("../") ? fail("ENOTCAPABLE") : name;

export function fileCalls(files: (OpenFile | undefined)[]): Record<string, Call> {
  const get = (fd: number): OpenFile => files[fd] ?? fail("EBADF");
  const stat = (fd: number): Stats => fs.fstatSync(get(fd).fd, { bigint: true });
  const statPath = (name: string, how: number): Stats =>
    fs[how & FOLLOW ? "statSync" : "lstatSync"](name, { bigint: true });

  function locate(memory: GuestMemory, fd: number, at: number, length: number): string {
    const { path: folder = fail("ENOTDIR"), root = folder } = get(fd);
    const found = path.join(folder, memory.text(at, length));
    return confine(root, found);
  }

  function transfer(call: string, file: OpenFile, vectors: Uint8Array[], offset?: bigint): number {
    const isStream = file.path === undefined || (call === "writevSync" && file.flags & APPEND);
    const count = fs[call]<number>(
      file.fd,
      vectors,
      offset === undefined ? (isStream ? null : file.position) : Number(offset),
    );
    if (offset === undefined) file.position += count;
    return count;
  }

  function close(fd: number): void {
    if (get(fd).path !== undefined) fs.closeSync(get(fd).fd);
    files[fd] = undefined;
  }

  const sequential = (call: string) => (memory: GuestMemory, fd: number, at: number, count: number, out: number) =>
    memory.setU32(out, transfer(call, get(fd), memory.vectors(at, count)));
  const positioned =
    (call: string) => (memory: GuestMemory, fd: number, at: number, count: number, offset: bigint, out: number) =>
      memory.setU32(out, transfer(call, get(fd), memory.vectors(at, count), offset));
  const onPath = (call: string) => (memory: GuestMemory, fd: number, at: number, length: number) =>
    void fs[call](locate(memory, fd, at, length));
  const preopenOf = (fd: number): Uint8Array => Buffer.from(get(fd).preopen ?? fail("EBADF"));

  return {
    fd_read: sequential("readvSync"),
    fd_write: sequential("writevSync"),
    fd_pread: positioned("readvSync"),
    fd_pwrite: positioned("writevSync"),
    fd_close: (_, fd: number) => close(fd),
    ...Object.fromEntries(
      ["sock_accept", "sock_recv", "sock_send", "sock_shutdown"].map((name) => [
        name,
        (_: GuestMemory, fd: number) => void (get(fd) && fail("ENOTSOCK")),
      ]),
    ),
    fd_advise: (_, fd: number) => void get(fd),
    fd_sync: (_, fd: number) => fs.fsyncSync(get(fd).fd),
    fd_datasync: (_, fd: number) => fs.fdatasyncSync(get(fd).fd),
    fd_tell: (memory, fd: number, out: number) => memory.setU64(out, get(fd).position),
    fd_seek(memory, fd: number, offset: bigint, whence: number, out: number) {
      const file = get(fd);
      if (file.path === undefined) fail("ESPIPE");
      const position = Number(offset) + (whence === 2 ? Number(stat(fd).size) : [0, file.position][whence]);
      memory.setU64(out, (file.position = position >= 0 ? position : fail("EINVAL")));
    },
    fd_renumber(_, from: number, to: number) {
      const file = get(from);
      if (from === to) return;
      close(to);
      [files[from], files[to]] = [undefined, file];
    },
    fd_fdstat_get(memory, fd: number, out: number) {
      const { path: name, flags } = get(fd);
      memory.setU64(out, typeOf(stat(fd)) | (flags << 16));
      memory.setU64(out + 8, name === undefined ? Right.all & ~(Right.seek | Right.tell) : Right.all);
      memory.setU64(out + 16, Right.all);
    },
    fd_filestat_get: (memory, fd: number, out: number) => putStats(memory, out, stat(fd)),
    fd_filestat_set_size: (_, fd: number, size: bigint) => fs.ftruncateSync(get(fd).fd, Number(size)),
    fd_filestat_set_times: (_, fd: number, accessed: bigint, modified: bigint, flags: number) =>
      fs.futimesSync(get(fd).fd, ...chooseTimes(stat(fd), accessed, modified, flags)),
    fd_allocate(_, fd: number, offset: bigint, length: bigint) {
      if (offset + length > stat(fd).size) fs.ftruncateSync(get(fd).fd, Number(offset + length));
    },
    fd_prestat_get: (memory, fd: number, out: number) => memory.setU64(out, BigInt(preopenOf(fd).length) << 32n),
    fd_prestat_dir_name: (memory, fd: number, at: number, room: number) => void memory.put(at, room, preopenOf(fd)),
    fd_readdir(memory, fd: number, at: number, room: number, cookie: bigint, out: number) {
      const entries = fs.readdirSync<(Kinded & { name: string })[]>(get(fd).path ?? fail("ENOTDIR"), {
        withFileTypes: true,
      });
      let used = 0;
      for (let index = Number(cookie); index < entries.length && used < room; index++) {
        const name = Buffer.from(entries[index].name);
        const { ino } = statPath(`${get(fd).path}/${entries[index].name}`, 0);
        const head = new Uint32Array([
          index + 1,
          0,
          Number(BigInt.asUintN(32, ino)),
          Number(ino >> 32n),
          name.length,
          typeOf(entries[index]),
        ]);
        for (const part of [new Uint8Array(head.buffer), name]) used += memory.put(at + used, room - used, part);
      }
      memory.setU32(out, used);
    },
    path_open(
      memory,
      fd: number,
      how: number,
      at: number,
      length: number,
      mode: number,
      rights: bigint,
      _: bigint,
      flags: number,
      out: number,
    ) {
      const name = locate(memory, fd, at, length);
      if (how & FOLLOW && fs.existsSync<boolean>(name)) confine(get(fd).root ?? name, fs.realpathSync(name));
      const access = rights & Right.write && !(mode & 2) ? (rights & Right.read ? 2 : 1) : 0;
      const base = access | (flags & APPEND ? O_APPEND : 0) | (how & FOLLOW ? 0 : O_NOFOLLOW);
      const opened = fs.openSync<number>(
        name,
        OPEN_FLAGS.reduce((all, flag, bit) => all | ((mode >> bit) & 1 ? flag : 0), base),
      );
      const number = files.includes(undefined) ? files.indexOf(undefined) : files.length;
      files[number] = { fd: opened, path: name, root: get(fd).root, position: 0, flags };
      memory.setU32(out, number);
    },
    path_create_directory: onPath("mkdirSync"),
    path_remove_directory: onPath("rmdirSync"),
    path_unlink_file: onPath("unlinkSync"),
    path_filestat_get: (memory, fd: number, how: number, at: number, length: number, out: number) =>
      putStats(memory, out, statPath(locate(memory, fd, at, length), how)),
    path_filestat_set_times(
      memory,
      fd: number,
      how: number,
      at: number,
      length: number,
      accessed: bigint,
      modified: bigint,
      flags: number,
    ) {
      const name = locate(memory, fd, at, length);
      fs[how & FOLLOW ? "utimesSync" : "lutimesSync"](
        name,
        ...chooseTimes(statPath(name, how), accessed, modified, flags),
      );
    },
    path_rename: (memory, fd: number, at: number, length: number, toFd: number, toAt: number, toLength: number) =>
      fs.renameSync(locate(memory, fd, at, length), locate(memory, toFd, toAt, toLength)),
    path_link: (
      memory,
      fd: number,
      _: number,
      at: number,
      length: number,
      toFd: number,
      toAt: number,
      toLength: number,
    ) => fs.linkSync(locate(memory, fd, at, length), locate(memory, toFd, toAt, toLength)),
    path_symlink: (memory, textAt: number, textLength: number, fd: number, at: number, length: number) =>
      fs.symlinkSync(memory.text(textAt, textLength), locate(memory, fd, at, length)),
    path_readlink: (memory, fd: number, at: number, length: number, textAt: number, room: number, out: number) =>
      memory.setU32(out, memory.put(textAt, room, fs.readlinkSync(locate(memory, fd, at, length), "buffer"))),
  };
}

export function preopen(name: string, folder: string): OpenFile {
  const root = fs.realpathSync<string>(folder);
  return { fd: fs.openSync(root, OPEN_FLAGS[1]), path: root, root, preopen: name, position: 0, flags: 0 };
}
