// The synchronous forms that do not follow the common pattern of `internal/fs/job`, or that are called
// so often that they skip it.

import type { Buffer } from "internal/buffer";
import { toOptions, toPath } from "internal/fs/arguments";
import * as contents from "internal/fs/contents";
import * as descriptors from "internal/fs/descriptors";
import { mkdtempDisposable } from "internal/fs/entries";
import { type Match, searchFiles } from "internal/fs/glob";
import { type Operation, runSync } from "internal/fs/job";
import { type AnyStats, statNow } from "internal/fs/metadata";
import { patchable } from "internal/fs/patchable";

export function statSync(path: unknown, options: unknown = undefined): AnyStats | undefined {
  return statNow(toPath(path), true, options);
}

export function lstatSync(path: unknown, options: unknown = undefined): AnyStats | undefined {
  return statNow(toPath(path), false, options);
}

export function readFileSync(path: unknown, encoding: "utf8"): string;
export function readFileSync(path: unknown): Buffer;
export function readFileSync(path: unknown, options: unknown): Buffer | string;
export function readFileSync(path: unknown, options?: unknown): Buffer | string {
  const isPlain = typeof path === "string" && (options === undefined || options === "utf8" || options === "utf-8");
  return (
    (isPlain ? contents.readRegularFile(toPath(path), options) : undefined) ?? runSync(contents.readFile(path, options))
  );
}

export function readSync(fd: unknown, ...args: unknown[]): number {
  // `(fd, buffer, offset)` has no meaning of its own: what follows the buffer is then the options.
  return runSync(
    descriptors.read(
      fd,
      args.length < 2 || (typeof args[1] === "object" && args[1] !== null) ? [args[0], args[1]] : args,
    )[0],
  );
}

/** With `flush`, the steps go through `fs.fsyncSync`, which programs replace in order to observe it. */
function store(operation: Operation<void>, flag: string, path: unknown, data: unknown, given: unknown): void {
  const options = toOptions(given);
  const job = operation(path, data, options);
  if (!options.flush || typeof path === "number") return runSync(job);
  const fd = runSync(descriptors.open(path, options.flag || flag, options.mode));
  try {
    runSync(operation(fd, data, { ...options, flush: false }));
    (patchable.fsyncSync as (fd: number) => void)(fd);
  } finally {
    runSync(descriptors.close(fd));
  }
}

export function writeFileSync(path: unknown, data: unknown, options?: unknown): void {
  store(contents.writeFile, "w", path, data, options);
}

export function appendFileSync(path: unknown, data: unknown, options?: unknown): void {
  store(contents.appendFile, "a", path, data, options);
}

export function globSync(patterns: unknown, options?: unknown): Match[] {
  return [...searchFiles(patterns, options)];
}

export function mkdtempDisposableSync(
  prefix: unknown,
  options?: unknown,
): Disposable & { path: unknown; remove(): void } {
  const { path, removal } = runSync(mkdtempDisposable(prefix, options));
  const remove = (): void => runSync(removal);
  return { path, remove, [Symbol.dispose]: remove };
}
