import { ERR_METHOD_NOT_IMPLEMENTED } from "internal/errors";
import { constants } from "internal/fs/constants";
import * as contents from "internal/fs/contents";
import { planCopy, runCopy } from "internal/fs/copy";
import { truncate } from "internal/fs/descriptors";
import { opendir } from "internal/fs/dir";
import * as entries from "internal/fs/entries";
import { FileHandle, open, writeFile } from "internal/fs/file_handle";
import { type Match, searchFiles } from "internal/fs/glob";
import { promiseForm, runAsPromise } from "internal/fs/job";
import * as metadata from "internal/fs/metadata";
import { watchChanges } from "internal/fs/watch";

const readPath = promiseForm(contents.readFile);

export default {
  access: promiseForm(metadata.access),
  copyFile: promiseForm(entries.copyFile),
  cp: async (source: unknown, destination: unknown, options?: unknown) =>
    runCopy(planCopy(source, destination, options)),
  async *glob(patterns: unknown, options?: unknown): AsyncGenerator<Match> {
    yield* searchFiles(patterns, options);
  },
  open,
  opendir: promiseForm(opendir),
  rename: promiseForm(entries.rename),
  truncate: promiseForm(truncate),
  rm: promiseForm(entries.rm),
  rmdir: promiseForm(entries.rmdir),
  mkdir: promiseForm(entries.mkdir),
  readdir: promiseForm(entries.readdir),
  readlink: promiseForm(entries.readlink),
  symlink: promiseForm(entries.symlink),
  lstat: promiseForm(metadata.lstat),
  stat: promiseForm(metadata.stat),
  statfs: promiseForm(metadata.statfs),
  link: promiseForm(entries.link),
  unlink: promiseForm(entries.unlink),
  chmod: promiseForm(metadata.chmod),
  lchmod: (): Promise<never> => Promise.reject(new ERR_METHOD_NOT_IMPLEMENTED("lchmod()")),
  lchown: promiseForm(metadata.lchown),
  chown: promiseForm(metadata.chown),
  utimes: promiseForm(metadata.utimes),
  lutimes: promiseForm(metadata.lutimes),
  realpath: promiseForm(entries.realpathNative),
  mkdtemp: promiseForm(entries.mkdtemp),
  async mkdtempDisposable(prefix: unknown, options?: unknown) {
    const { path, removal } = await runAsPromise(entries.mkdtempDisposable(prefix, options));
    const remove = (): Promise<void> => runAsPromise(removal);
    return { __proto__: null, path, remove, [Symbol.asyncDispose]: remove };
  },
  writeFile: (file: unknown, data: unknown, options?: unknown) => writeFile(file, data, options),
  appendFile: (file: unknown, data: unknown, options?: unknown) => writeFile(file, data, options, "a"),
  readFile: (file: unknown, options?: unknown) =>
    file instanceof FileHandle ? file.readFile(options) : readPath(file, options),
  watch: watchChanges,
  constants,
};
