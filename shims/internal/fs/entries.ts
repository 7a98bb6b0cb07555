// Operations on the names in a directory: listing, making, linking, moving and removing.

import * as binding from "binding:fs";
import { cwd } from "binding:kernel";
import type { Buffer } from "internal/buffer";
import { EEXIST, ENOENT, ENOTDIR, ENOTSUP } from "internal/errno";
import { booleanOption, encodeName, toBits, toOptions, toPath } from "internal/fs/arguments";
import { constants } from "internal/fs/constants";
import { check, isDirectoryError, unwrap } from "internal/fs/errors";
import type { Job } from "internal/fs/job";
import { type Dirent, direntOf, typeOf } from "internal/fs/stats";
import { dirname, join, resolve } from "internal/path/posix";
import { warnDeprecated } from "internal/util/deprecate";
import { isUint8Array } from "internal/util/types";
import { assertBoolean, assertInt32, assertObject, assertOneOf, assertUint32, parseFileMode } from "internal/validate";
import { emitWarning } from "internal/warnings";

const { S_IFDIR, S_IFLNK } = constants;

type Name = string | Buffer;

export function listDirents(
  path: string,
  encoding: string | null | undefined,
  parent: Name = path,
  syscall = "scandir",
): Dirent[] {
  const list = unwrap(binding.readDirectory(path, true), syscall, path);
  const dirents: Dirent[] = [];
  for (let index = 0; index < list.length; index += 2) {
    dirents.push(
      direntOf(
        encoding ? encodeName(list[index] as string, encoding) : (list[index] as string),
        list[index + 1] as number,
        parent,
      ),
    );
  }
  return dirents;
}

function listTree(root: string, encoding: string | null | undefined, withTypes: boolean): (Name | Dirent)[] {
  const found: (Name | Dirent)[] = [];
  const prefixes = [""];
  for (const prefix of prefixes) {
    const parent = prefix ? join(root, prefix.slice(0, -1)) : root;
    const list = unwrap(binding.readDirectory(parent, true), "scandir", parent);
    for (let index = 0; index < list.length; index += 2) {
      const [name, type] = [list[index] as string, list[index + 1] as number];
      found.push(withTypes ? direntOf(encodeName(name, encoding), type, parent) : encodeName(prefix + name, encoding));
      if (type === S_IFDIR || (type === S_IFLNK && typeOf(`${parent}/${name}`, true) === S_IFDIR))
        prefixes.push(`${prefix}${name}/`);
    }
  }
  return found;
}

export function readdir(given: unknown, options: unknown): Job<(Name | Dirent)[]> {
  const { encoding, recursive, withFileTypes } = toOptions(options);
  const path = toPath(given);
  if (recursive != null) assertBoolean(recursive, "options.recursive");
  return () => {
    if (recursive) return listTree(path, encoding, !!withFileTypes);
    if (withFileTypes) return listDirents(path, encoding, isUint8Array(given) ? (given as Buffer) : path);
    const names = unwrap(binding.readDirectory(path, false), "scandir", path);
    return encoding ? names.map((name) => encodeName(name, encoding)) : names;
  };
}

/** Like `mkdir -p`. Returns the first directory that it made. */
export function makeDirectories(path: string, mode: number): string | undefined {
  const missing = [path];
  let first: string | undefined;
  let isDescending = false;
  while (missing.length > 0) {
    const next = missing[missing.length - 1];
    const status = binding.createDirectory(next, mode);
    if (status === ENOENT && !isDescending && dirname(next) !== next && next !== "") {
      missing.push(dirname(next));
      continue;
    }
    // A working directory that was removed exists, and yet holds nothing.
    if (next === "." && missing.length > 1) check(ENOENT, "mkdir", path);
    if (status === 0) first ??= next;
    else if (typeOf(next, true) !== S_IFDIR)
      check(status === EEXIST && next !== path ? ENOTDIR : status, "mkdir", path);
    missing.pop();
    isDescending = true;
  }
  return first;
}

export function mkdir(given: unknown, options: unknown): Job<string | undefined> {
  const settings = (
    typeof options === "object" ? (options ?? {}) : typeof options === "function" ? {} : { mode: options }
  ) as Record<string, unknown>;
  const path = toPath(given);
  const recursive = booleanOption(settings, "recursive");
  const mode = parseFileMode(settings.mode, typeof options === "object" ? "options.mode" : "mode", 0o777);
  return () =>
    recursive ? makeDirectories(path, mode) : void check(binding.createDirectory(path, mode), "mkdir", path);
}

const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
let hasWarnedOfTemplate = false;

export function mkdtemp(given: unknown, options: unknown): Job<Name> {
  const { encoding } = toOptions(options);
  const prefix = toPath(given, "prefix");
  if (prefix.endsWith("X") && !hasWarnedOfTemplate) {
    hasWarnedOfTemplate = true;
    emitWarning("mkdtemp() templates ending with X are not portable. For details see: https://nodejs.org/api/fs.html");
  }
  return () => {
    for (;;) {
      const path =
        prefix + Array.from({ length: 6 }, () => LETTERS[Math.floor(Math.random() * LETTERS.length)]).join("");
      const status = binding.createDirectory(path, 0o700);
      if (status === EEXIST) continue;
      check(status, "mkdtemp", `${prefix}XXXXXX`);
      return encodeName(path, encoding);
    }
  };
}

/** A temporary directory, and the job that removes it even after a `chdir`. */
export function mkdtempDisposable(prefix: unknown, options: unknown): Job<{ path: Name; removal: Job }> {
  const { encoding } = toOptions(options);
  const make = mkdtemp(prefix, undefined);
  return () => {
    const path = make() as string;
    return {
      path: encodeName(path, encoding),
      removal: rm(resolve(unwrap(cwd(), "uv_cwd"), path), { recursive: true, force: true }),
    };
  };
}

/** Entries that vanish meanwhile are no error, since another process may be removing them too. */
function removeTree(path: string): void {
  const list = binding.readDirectory(path, true);
  if (typeof list !== "number") {
    for (let index = 0; index < list.length; index += 2) {
      const child = `${path}/${list[index]}`;
      if (list[index + 1] === S_IFDIR) removeTree(child);
      else checkRemoval(binding.unlink(child), "unlink", child);
    }
  }
  const status = binding.removeDirectory(path);
  if (status < 0 && typeof list === "number") checkRemoval(list, "scandir", path);
  checkRemoval(status, "rmdir", path);
}

function checkRemoval(status: number, syscall: string, path: string): void {
  if (status !== ENOENT) check(status, syscall, path);
}

function removalOptions(options: unknown = {}): { recursive: boolean; force: boolean } {
  assertObject(options, "options");
  const recursive = booleanOption(options, "recursive");
  if (options.retryDelay !== undefined) assertInt32(options.retryDelay, "options.retryDelay", 0);
  if (options.maxRetries !== undefined) assertUint32(options.maxRetries, "options.maxRetries");
  return { recursive, force: booleanOption(options, "force") };
}

export function rm(given: unknown, options: unknown): Job {
  const path = toPath(given);
  const { recursive, force } = removalOptions(options);
  return () => {
    const type = typeOf(path, false);
    if (force && (type === ENOENT || type === ENOTDIR)) return;
    if (check(type, "lstat", path) !== S_IFDIR) checkRemoval(binding.unlink(path), "unlink", path);
    else if (recursive) removeTree(path);
    else throw isDirectoryError("rm", path, "is a directory");
  };
}

export function rmdir(given: unknown, options: unknown): Job {
  const path = toPath(given);
  const { recursive } = removalOptions(options);
  if (recursive) {
    const advice = "Use fs.rm(path, { recursive: true }) instead";
    warnDeprecated(
      `In future versions of Node.js, fs.rmdir(path, { recursive: true }) will be removed. ${advice}`,
      "DEP0147",
    );
  }
  return () => {
    if (recursive && check(typeOf(path, false), "lstat", path) === S_IFDIR) removeTree(path);
    else check(binding.removeDirectory(path), "rmdir", path);
  };
}

export function unlink(given: unknown): Job {
  const path = toPath(given);
  return () => void check(binding.unlink(path), "unlink", path);
}

export function rename(oldPath: unknown, newPath: unknown): Job {
  const [from, to] = [toPath(oldPath, "oldPath"), toPath(newPath, "newPath")];
  return () => void check(binding.rename(from, to), "rename", from, to);
}

export function link(existingPath: unknown, newPath: unknown): Job {
  const [from, to] = [toPath(existingPath, "existingPath"), toPath(newPath, "newPath")];
  return () => void check(binding.link(from, to), "link", from, to);
}

export function symlink(target: unknown, given: unknown, type: unknown): Job {
  assertOneOf(type, "type", ["dir", "file", "junction", null, undefined]);
  const [contents, path] = [toPath(target, "target"), toPath(given)];
  return () => void check(binding.symlink(contents, path), "symlink", contents, path);
}

export function readlink(given: unknown, options: unknown): Job<Name> {
  const [{ encoding }, path] = [toOptions(options), toPath(given)];
  return () => encodeName(unwrap(binding.readLink(path), "readlink", path), encoding);
}

export function realpathNative(given: unknown, options: unknown): Job<Name> {
  const [{ encoding }, path] = [toOptions(options), toPath(given)];
  return () => encodeName(unwrap(binding.realPath(path), "realpath", path), encoding);
}

/** Unlike the system's, Node's own applies `..` before it follows links, and names the part that is missing. */
export function realpath(given: unknown, options: unknown): Job<Name> {
  const { encoding } = toOptions(options);
  const path = resolve(toPath(typeof given === "object" && given !== null ? given : String(given)));
  return () => {
    const real = binding.realPath(path);
    if (typeof real === "string") return encodeName(real, encoding);
    let culprit = path;
    while (culprit !== "/" && typeOf(dirname(culprit), true) < 0) culprit = dirname(culprit);
    return unwrap<string>(real, typeOf(culprit, false) === S_IFLNK ? "stat" : "lstat", culprit);
  };
}

export function copyFile(source: unknown, destination: unknown, mode: unknown): Job {
  const [from, to, bits] = [toPath(source, "src"), toPath(destination, "dest"), toBits(mode)];
  return () => {
    const status =
      bits & constants.COPYFILE_FICLONE_FORCE
        ? ENOTSUP
        : binding.copyFile(from, to, !!(bits & constants.COPYFILE_EXCL));
    check(status, "copyfile", from, to);
  };
}
