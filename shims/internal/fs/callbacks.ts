// The callback forms that do not follow the common pattern of `internal/fs/job`.

import * as binding from "binding:fs";
import { defineHidden } from "internal/define";
import { toOptions, toPath } from "internal/fs/arguments";
import * as contents from "internal/fs/contents";
import { planCopy, runCopy } from "internal/fs/copy";
import * as descriptors from "internal/fs/descriptors";
import { opendir as openDirectory } from "internal/fs/dir";
import { searchFiles } from "internal/fs/glob";
import {
  type Callback,
  callbackForm,
  type Job,
  type Operation,
  runAsync,
  runWithCallback,
  takeCallback,
} from "internal/fs/job";
import { patchable } from "internal/fs/patchable";
import { nextTick } from "internal/ticks";
import { warnDeprecated } from "internal/util/deprecate";
import { kCustomPromisify, kResultNames } from "internal/util/promisify";
import { assertFunction } from "internal/validate";

function runTransfer(job: Job<number>, memory: unknown, callback: unknown): void {
  assertFunction(callback, "cb");
  runAsync(
    job,
    (count) => callback(null, count, memory),
    (error) => callback(error, 0, memory),
  );
}

export function read(fd: unknown, ...args: unknown[]): void {
  const callback = takeCallback(args, 0);
  runTransfer(...descriptors.read(fd, args), callback);
}

export function readv(fd: unknown, buffers: unknown, ...args: unknown[]): void {
  const callback = takeCallback(args, 0);
  runTransfer(descriptors.readv(fd, buffers, args[0]), buffers, callback);
}

export function write(fd: unknown, data: unknown, ...args: unknown[]): void {
  const callback = takeCallback(args, 0);
  runTransfer(descriptors.write(fd, data, args[0], args[1], args[2]), data, callback);
}

export function writev(fd: unknown, buffers: unknown, ...args: unknown[]): void {
  const callback = takeCallback(args, 0);
  runTransfer(descriptors.writev(fd, buffers, args[0]), buffers, callback);
}

defineHidden(read, { [kResultNames]: ["bytesRead", "buffer"] });
defineHidden(readv, { [kResultNames]: ["bytesRead", "buffers"] });
defineHidden(write, { [kResultNames]: ["bytesWritten", "buffer"] });
defineHidden(writev, { [kResultNames]: ["bytesWritten", "buffer"] });

function throwIfFailed(error: unknown): void {
  if (error) throw error;
}

export function close(fd: unknown, callback: unknown = throwIfFailed): void {
  const job = descriptors.close(fd);
  assertFunction(callback, "cb");
  runWithCallback(job, callback);
}

export function existsSync(path: unknown): boolean {
  try {
    return binding.access(typeof path === "string" ? path : toPath(path), 0) === 0;
  } catch (error) {
    if ((error as { code?: string }).code === "ERR_INVALID_ARG_TYPE")
      warnDeprecated("Passing invalid argument types to fs.existsSync is deprecated", "DEP0187");
    return false;
  }
}

export function exists(path: unknown, callback: unknown): void {
  assertFunction(callback, "cb");
  runAsync(() => existsSync(path), callback, callback);
}

const promisedExists = { exists: (path: unknown) => new Promise((resolve) => exists(path, resolve)) }.exists;
defineHidden(exists, { [kCustomPromisify]: promisedExists });

/** With `flush`, the steps go through `fs.fsync`, which programs replace in order to observe it. */
function storeForm(operation: Operation<void>, flag: string): (...args: unknown[]) => void {
  const plain = callbackForm(operation, 2);
  const form = (...args: unknown[]): void => {
    const [path, data, given, callback] = args;
    const options = toOptions(given);
    if (options.flush !== true || typeof path === "number" || typeof callback !== "function") return plain(...args);
    operation(path, data, options);
    patchable.open(path, options.flag || flag, options.mode, (error, fd) => {
      if (error) return callback(error);
      const finish: Callback = (failure) => patchable.close(fd!, (closing) => callback(failure ?? closing));
      return runAsync(operation(fd, data, { ...options, flush: false }), () => patchable.fsync(fd!, finish), finish);
    });
  };
  return Object.defineProperty(form, "name", { value: operation.name });
}

export const writeFile = storeForm(contents.writeFile, "w");
export const appendFile = storeForm(contents.appendFile, "a");

export function opendir(path: unknown, ...args: unknown[]): void {
  const callback = takeCallback(args, 0);
  assertFunction(callback, "callback");
  runWithCallback(openDirectory(path, args[0]), callback);
}

export function cp(source: unknown, destination: unknown, ...args: unknown[]): void {
  const callback = takeCallback(args, 0);
  assertFunction(callback, "cb");
  runCopy(planCopy(source, destination, args[0])).then(
    () => nextTick(callback, null),
    (error) => nextTick(callback, error),
  );
}

export function glob(patterns: unknown, ...args: unknown[]): void {
  const callback = takeCallback(args, 0);
  assertFunction(callback, "cb");
  const matches = searchFiles(patterns, args[0]);
  runWithCallback(() => [...matches], callback);
}
