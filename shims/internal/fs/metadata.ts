// Operations on what is known about a file: status, modes, owners and times.

import * as binding from "binding:fs";
import { ENOENT, ENOTDIR } from "internal/errno";
import { toBits, toFd, toPath, toUnixTimestamp } from "internal/fs/arguments";
import { check, unwrap } from "internal/fs/errors";
import type { Job } from "internal/fs/job";
import { fields, lastBigIntStats, lastStats, StatFs, type StatsOf } from "internal/fs/stats";
import { assertInteger, parseFileMode, UINT32_MAX } from "internal/validate";

type StatOptions = { bigint?: boolean; throwIfNoEntry?: boolean } | undefined;
export type AnyStats = StatsOf<number> | StatsOf<bigint>;

const pathOf = (file: string | number): string | undefined => (typeof file === "string" ? file : undefined);

export function statNow(file: string | number, follow: boolean, options: unknown): AnyStats | undefined {
  const status = binding.stat(file, follow, fields);
  if (status === 0) return (options as StatOptions)?.bigint ? lastBigIntStats() : lastStats();
  const isMissing = status === ENOENT || status === ENOTDIR;
  if (!isMissing || (options as StatOptions)?.throwIfNoEntry !== false) {
    check(status, typeof file === "number" ? "fstat" : follow ? "stat" : "lstat", pathOf(file));
  }
  return undefined;
}

export function stat(given: unknown, options: unknown = undefined): Job<AnyStats | undefined> {
  const path = toPath(given);
  return () => statNow(path, true, options);
}

export function lstat(given: unknown, options: unknown = undefined): Job<AnyStats | undefined> {
  const path = toPath(given);
  return () => statNow(path, false, { bigint: (options as StatOptions)?.bigint });
}

export function fstat(given: unknown, options: unknown = undefined): Job<AnyStats | undefined> {
  const fd = toFd(given);
  return () => statNow(fd, true, options);
}

export function statfs(given: unknown, options: unknown = undefined): Job<StatFs> {
  const path = toPath(given);
  return () =>
    new StatFs(unwrap(binding.capacity(path), "statfs", path), (options as StatOptions)?.bigint ? BigInt : Number);
}

export function access(given: unknown, mode: unknown): Job {
  const [path, bits] = [toPath(given), toBits(mode)];
  return () => void check(binding.access(path, bits), "access", path);
}

export function chmod(given: unknown, mode: unknown): Job {
  const [path, bits] = [toPath(given), parseFileMode(mode, "mode")];
  return () => void check(binding.setMode(path, bits), "chmod", path);
}

export function fchmod(given: unknown, mode: unknown): Job {
  const [bits, fd] = [parseFileMode(mode, "mode"), toFd(given)];
  return () => void check(binding.setMode(fd, bits), "fchmod");
}

function setOwner(syscall: string, file: string | number, uid: unknown, gid: unknown): Job {
  assertInteger(uid, "uid", -1, UINT32_MAX);
  assertInteger(gid, "gid", -1, UINT32_MAX);
  return () => void check(binding.setOwner(file, syscall !== "lchown", uid >>> 0, gid >>> 0), syscall, pathOf(file));
}

export const chown = (path: unknown, uid: unknown, gid: unknown): Job => setOwner("chown", toPath(path), uid, gid);
export const lchown = (path: unknown, uid: unknown, gid: unknown): Job => setOwner("lchown", toPath(path), uid, gid);
export const fchown = (fd: unknown, uid: unknown, gid: unknown): Job => setOwner("fchown", toFd(fd), uid, gid);

function setTimes(syscall: string, file: string | number, accessed: number, modified: number): Job {
  return () => void check(binding.setTimes(file, syscall !== "lutime", accessed, modified), syscall, pathOf(file));
}

export function utimes(path: unknown, atime: unknown, mtime: unknown): Job {
  return setTimes("utime", toPath(path), toUnixTimestamp(atime), toUnixTimestamp(mtime));
}

export function lutimes(path: unknown, atime: unknown, mtime: unknown): Job {
  return setTimes("lutime", toPath(path), toUnixTimestamp(atime), toUnixTimestamp(mtime));
}

export function futimes(fd: unknown, atime: unknown, mtime: unknown): Job {
  const [accessed, modified] = [toUnixTimestamp(atime, "atime"), toUnixTimestamp(mtime, "mtime")];
  return setTimes("futime", toFd(fd), accessed, modified);
}
