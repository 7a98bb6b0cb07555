import promises from "fs/promises";
import { toUnixTimestamp } from "internal/fs/arguments";
import { openAsBlob } from "internal/fs/blob";
import * as callbacks from "internal/fs/callbacks";
import { constants } from "internal/fs/constants";
import { readFile } from "internal/fs/contents";
import { cpSync } from "internal/fs/copy";
import * as descriptors from "internal/fs/descriptors";
import { Dir, opendir } from "internal/fs/dir";
import * as entries from "internal/fs/entries";
import { callbackForm, syncForm } from "internal/fs/job";
import * as metadata from "internal/fs/metadata";
import { patchable } from "internal/fs/patchable";
import { Dirent, Stats } from "internal/fs/stats";
import { ReadStream, WriteStream } from "internal/fs/streams";
import * as sync from "internal/fs/sync";
import { Utf8Stream } from "internal/fs/utf8_stream";
import { watch } from "internal/fs/watch";
import { unwatchFile, watchFile } from "internal/fs/watch_file";
import { warnDeprecated } from "internal/util/deprecate";

// Plain functions, since programs call them with `new` too.
function createReadStream(path: unknown, options?: unknown): ReadStream {
  return new fs.ReadStream(path, options);
}

function createWriteStream(path: unknown, options?: unknown): WriteStream {
  return new fs.WriteStream(path, options);
}

const fs = Object.assign(patchable as object, {
  ...callbacks,
  ...sync,
  access: callbackForm(metadata.access, 1),
  accessSync: syncForm(metadata.access),
  chmod: callbackForm(metadata.chmod, 2),
  chmodSync: syncForm(metadata.chmod),
  chown: callbackForm(metadata.chown, 3),
  chownSync: syncForm(metadata.chown),
  copyFile: callbackForm(entries.copyFile, 2),
  copyFileSync: syncForm(entries.copyFile),
  fchmod: callbackForm(metadata.fchmod, 2),
  fchmodSync: syncForm(metadata.fchmod),
  fchown: callbackForm(metadata.fchown, 3),
  fchownSync: syncForm(metadata.fchown),
  fdatasync: callbackForm(descriptors.fdatasync, 1),
  fdatasyncSync: syncForm(descriptors.fdatasync),
  fstat: callbackForm(metadata.fstat, 1),
  fstatSync: syncForm(metadata.fstat),
  fsync: callbackForm(descriptors.fsync, 1),
  fsyncSync: syncForm(descriptors.fsync),
  ftruncate: callbackForm(descriptors.ftruncate, 1),
  ftruncateSync: syncForm(descriptors.ftruncate),
  futimes: callbackForm(metadata.futimes, 3),
  futimesSync: syncForm(metadata.futimes),
  lchown: callbackForm(metadata.lchown, 3),
  lchownSync: syncForm(metadata.lchown),
  link: callbackForm(entries.link, 2),
  linkSync: syncForm(entries.link),
  lstat: callbackForm(metadata.lstat, 1),
  lutimes: callbackForm(metadata.lutimes, 3),
  lutimesSync: syncForm(metadata.lutimes),
  mkdir: callbackForm(entries.mkdir, 1),
  mkdirSync: syncForm(entries.mkdir),
  mkdtemp: callbackForm(entries.mkdtemp, 1),
  mkdtempSync: syncForm(entries.mkdtemp),
  open: callbackForm(descriptors.open, 1),
  openSync: syncForm(descriptors.open),
  readdir: callbackForm(entries.readdir, 1),
  readdirSync: syncForm(entries.readdir),
  readlink: callbackForm(entries.readlink, 1),
  readlinkSync: syncForm(entries.readlink),
  rename: callbackForm(entries.rename, 2),
  renameSync: syncForm(entries.rename),
  rm: callbackForm(entries.rm, 1),
  rmSync: syncForm(entries.rm),
  rmdir: callbackForm(entries.rmdir, 1),
  rmdirSync: syncForm(entries.rmdir),
  stat: callbackForm(metadata.stat, 1),
  statfs: callbackForm(metadata.statfs, 1),
  statfsSync: syncForm(metadata.statfs),
  symlink: callbackForm(entries.symlink, 2),
  symlinkSync: syncForm(entries.symlink),
  truncate: callbackForm(descriptors.truncate, 1),
  truncateSync: syncForm(descriptors.truncate),
  unlink: callbackForm(entries.unlink, 1),
  unlinkSync: syncForm(entries.unlink),
  utimes: callbackForm(metadata.utimes, 3),
  utimesSync: syncForm(metadata.utimes),
  closeSync: syncForm(descriptors.close),
  cpSync,
  createReadStream,
  createWriteStream,
  // Only macOS can change the mode of a symlink.
  lchmod: undefined,
  lchmodSync: undefined,
  openAsBlob,
  opendirSync: syncForm(opendir),
  readFile: callbackForm(readFile, 1),
  readvSync: syncForm(descriptors.readv),
  realpath: Object.assign(callbackForm(entries.realpath, 1), { native: callbackForm(entries.realpathNative, 1) }),
  realpathSync: Object.assign(syncForm(entries.realpath), { native: syncForm(entries.realpathNative) }),
  unwatchFile,
  watch,
  watchFile,
  writeSync: syncForm(descriptors.write),
  writevSync: syncForm(descriptors.writev),
  Dir,
  Dirent,
  Stats,
  ReadStream,
  WriteStream,
  FileReadStream: ReadStream,
  FileWriteStream: WriteStream,
  Utf8Stream,
  _toUnixTimestamp: toUnixTimestamp,
  constants,
});

for (const name of ["F_OK", "R_OK", "W_OK", "X_OK"] as const) {
  const get = (): number => {
    warnDeprecated(`fs.${name} is deprecated, use fs.constants.${name} instead`, "DEP0176");
    return constants[name];
  };
  Object.defineProperty(fs, name, { get, configurable: true });
}

// A getter, by which packages tell that the promise forms are Node's own.
Object.defineProperty(fs, "promises", { get: () => promises, enumerable: true, configurable: true });

export default fs as typeof fs & { promises: typeof promises };
