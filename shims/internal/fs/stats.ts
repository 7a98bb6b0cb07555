// `Stats`, `Dirent` and `StatFs`.

import * as binding from "binding:fs";
import type { Buffer } from "internal/buffer";
import { es5Class } from "internal/es5_class";
import { constants } from "internal/fs/constants";
import { warnDeprecated } from "internal/util/deprecate";

const { S_IFMT, S_IFREG, S_IFDIR, S_IFLNK, S_IFBLK, S_IFCHR, S_IFIFO, S_IFSOCK } = constants;
export const BLOCK_SIZE = 4096;

/** Where `binding.stat` leaves its answer. */
export const fields = new Float64Array(18);
const exactFields = new BigInt64Array(fields.buffer, 11 * 8);

/** The `S_IFMT` bits of a file, or an errno. Its other fields are then in `fields`. */
export function typeOf(file: string | number, follow: boolean): number {
  return binding.stat(file, follow, fields) || fields[0] & S_IFMT;
}

const TYPE_TESTS = {
  isDirectory: S_IFDIR,
  isFile: S_IFREG,
  isBlockDevice: S_IFBLK,
  isCharacterDevice: S_IFCHR,
  isSymbolicLink: S_IFLNK,
  isFIFO: S_IFIFO,
  isSocket: S_IFSOCK,
};
type TypeTests = Record<keyof typeof TYPE_TESTS, () => boolean>;
const TIMES = ["atime", "mtime", "ctime", "birthtime"] as const;
type Time = (typeof TIMES)[number];
type Count = "dev" | "mode" | "nlink" | "uid" | "gid" | "rdev" | "blksize" | "ino" | "size" | "blocks" | `${Time}Ms`;

export type StatsOf<T> = Record<Count, T> & Record<Time, Date> & TypeTests;
export type Stats = StatsOf<number>;

const StatsBase = function StatsBase() {} as unknown as new <T>() => StatsOf<T>;
for (const [name, type] of Object.entries(TYPE_TESTS)) {
  StatsBase.prototype[name] = function (this: Stats): boolean {
    return (Number(this.mode) & S_IFMT) === type;
  };
}
// Few programs want the dates, so they are made on first use.
for (const name of TIMES) {
  const set = function (this: Stats, value: Date): Date {
    Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
    return value;
  };
  const get = function (this: Stats): Date {
    return set.call(this, new Date(Math.round(Number(this[`${name}Ms`]))));
  };
  Object.defineProperty(StatsBase.prototype, name, { get, set, enumerable: true, configurable: true });
}

const COUNTS = [
  "dev",
  "mode",
  "nlink",
  "uid",
  "gid",
  "rdev",
  "blksize",
  "ino",
  "size",
  "blocks",
  ...TIMES.map((time) => `${time}Ms`),
];

export const Stats = es5Class(class extends StatsBase<number> {}, function Stats(...values: number[]) {
  warnDeprecated("fs.Stats constructor is deprecated.", "DEP0180");
  for (const [index, name] of COUNTS.entries()) Reflect.set(this, name, values[index]);
});
function LastStats(this: Stats): void {
  this.dev = fields[4];
  this.mode = fields[0];
  this.nlink = fields[1];
  this.uid = fields[2];
  this.gid = fields[3];
  this.rdev = 0;
  this.blksize = BLOCK_SIZE;
  this.ino = fields[5];
  this.size = fields[6];
  this.blocks = Math.ceil(fields[6] / BLOCK_SIZE) * 8;
  this.atimeMs = fields[7];
  this.mtimeMs = fields[8];
  this.ctimeMs = fields[9];
  this.birthtimeMs = fields[10];
}
LastStats.prototype = Stats.prototype;

/** The answer of the last `binding.stat`. */
export const lastStats = (): Stats => new (LastStats as unknown as new () => Stats)();

class BigIntStats extends StatsBase<bigint> {}

export function lastBigIntStats(): StatsOf<bigint> {
  const [dev, ino, size, ...times] = exactFields;
  const stats = new BigIntStats();
  for (const [name, value] of Object.entries(lastStats()))
    Reflect.set(stats, name, BigInt(Math.trunc(value as number)));
  Object.assign(stats, { dev: BigInt.asUintN(64, dev), ino: BigInt.asUintN(64, ino), size });
  for (const [index, name] of TIMES.entries())
    Object.assign(stats, { [`${name}Ms`]: times[index] / 1_000_000n, [`${name}Ns`]: times[index] });
  return stats;
}

/** What `watchFile` reports for a file that is not there. */
export function emptyStats(bigint: boolean): StatsOf<number | bigint> {
  fields.fill(0);
  return Object.assign(bigint ? lastBigIntStats() : lastStats(), { blksize: bigint ? 0n : 0 });
}

const kType: unique symbol = Symbol("type");
/** The `S_IFMT` bits for each of libuv's `UV_DIRENT_*` numbers. */
const DIRENT_TYPES: number[] = [0, S_IFREG, S_IFDIR, S_IFLNK, S_IFIFO, S_IFSOCK, S_IFCHR, S_IFBLK];

export class Dirent {
  declare isDirectory: () => boolean;
  name: string | Buffer;
  parentPath: string | Buffer;
  [kType]: number;

  constructor(name: string | Buffer, type: number, parentPath: string | Buffer) {
    this.name = name;
    this.parentPath = parentPath;
    this[kType] = type;
  }
}

for (const [name, bits] of Object.entries(TYPE_TESTS)) {
  const type = DIRENT_TYPES.indexOf(bits);
  const value = function (this: Dirent): boolean {
    return this[kType] === type;
  };
  Object.defineProperty(Dirent.prototype, name, { value, writable: true, configurable: true });
}

export function direntOf(name: string | Buffer, typeBits: number, parentPath: string | Buffer): Dirent {
  return new Dirent(name, DIRENT_TYPES.indexOf(typeBits), parentPath);
}

export class StatFs {
  constructor([bytes, freeBytes, files, ffree]: number[], convert: (count: number) => number | bigint) {
    const TMPFS_MAGIC = 0x01021994;
    const [blocks, bfree] = [Math.floor(bytes / BLOCK_SIZE), Math.floor(freeBytes / BLOCK_SIZE)];
    const counts = {
      type: TMPFS_MAGIC,
      bsize: BLOCK_SIZE,
      frsize: BLOCK_SIZE,
      blocks,
      bfree,
      bavail: bfree,
      files,
      ffree,
    };
    for (const [name, count] of Object.entries(counts)) Reflect.set(this, name, convert(count));
  }
}
