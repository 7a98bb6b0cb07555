// `fs.watch`, which the host feeds with changes.

import * as binding from "binding:fs";
import { close } from "binding:pipes";
import type { Buffer } from "internal/buffer";
import { ENOENT } from "internal/errno";
import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE, systemError } from "internal/errors";
import { addAbortListener } from "internal/events/abort";
import { EventEmitter, type Listener } from "internal/events/emitter";
import { booleanOption, encodeName, type Options, throwIfAborted, toOptions, toPath } from "internal/fs/arguments";
import { ERR_FS_WATCH_QUEUE_OVERFLOW } from "internal/fs/errors";
import { Watcher } from "internal/loop";
import { compileGlob, matchesCompiled } from "internal/path/glob";
import { basename } from "internal/path/posix";
import { Queue } from "internal/queue";
import { nextTick } from "internal/ticks";
import { isRegExp } from "internal/util/types";
import { assertAbortSignal, assertBoolean, assertInteger, assertObject, assertOneOf } from "internal/validate";
import { emitWarning } from "internal/warnings";

function toIgnoreTest(rule: unknown, name: string): (path: string) => unknown {
  if (typeof rule === "function") return rule as (path: string) => unknown;
  if (isRegExp(rule)) return (path) => path.search(rule) >= 0;
  if (typeof rule !== "string") throw new ERR_INVALID_ARG_TYPE(name, ["string", "RegExp", "Function"], rule);
  if (rule === "") throw new ERR_INVALID_ARG_VALUE(name, rule, "must be a non-empty string");
  const glob = compileGlob(rule);
  return (path) => matchesCompiled(rule.includes("/") ? path : basename(path), glob);
}

class FSWatcher extends EventEmitter {
  #watcher: Watcher | undefined;

  constructor(path: string, { encoding, recursive, ignore, persistent, throwIfNoEntry }: Options) {
    super();
    if (recursive != null) assertBoolean(recursive, "options.recursive");
    const ignored = [ignore ?? []]
      .flat()
      .map((rule, index) => toIgnoreTest(rule, `options.ignore${Array.isArray(ignore) ? `[${index}]` : ""}`));
    const fd = binding.watch(path, !!recursive);
    if (fd === ENOENT && throwIfNoEntry === false) return;
    if (fd < 0) throw Object.assign(systemError(fd, { syscall: "watch", path }), { filename: path });
    const watcher = (this.#watcher = new Watcher(fd, "FSEventWrap"));
    const onReadable = (): void => {
      const changes = binding.takeChanges(fd);
      if (typeof changes === "number") return void this.emit("error", systemError(changes, { syscall: "watch", path }));
      watcher.whenReadable(onReadable);
      for (const [event, name] of changes) {
        if (this.#watcher && !ignored.some((test) => test(name)))
          this.emit("change", event, encodeName(name, encoding));
      }
    };
    watcher.whenReadable(onReadable);
    if (persistent !== undefined && !persistent) watcher.unref();
  }

  close(): void {
    if (!this.#watcher) return;
    this.#watcher.close();
    close(this.#watcher.fd);
    this.#watcher = undefined;
    nextTick(() => this.emit("close"));
  }

  ref(): this {
    this.#watcher?.ref();
    return this;
  }

  unref(): this {
    this.#watcher?.unref();
    return this;
  }
}

export function watch(path: unknown, givenOptions?: unknown, givenListener?: unknown): FSWatcher {
  const options = toOptions(givenOptions);
  const listener = typeof givenOptions === "function" ? givenOptions : givenListener;
  const watcher = new FSWatcher(toPath(path, "filename"), options);
  if (listener) watcher.on("change", listener as Listener);
  if (options.signal) watcher.once("close", addAbortListener(options.signal, () => watcher.close())[Symbol.dispose]);
  return watcher;
}

type Change = { eventType: string; filename: string | Buffer };

/** `fs.promises.watch`. */
export async function* watchChanges(given: unknown, options: unknown = {}): AsyncGenerator<Change> {
  const path = toPath(given);
  assertObject(options, "options");
  const { signal, maxQueue = 2048, overflow = "ignore" } = options;
  for (const name of ["persistent", "recursive"]) booleanOption(options, name);
  assertInteger(maxQueue, "options.maxQueue");
  assertOneOf(overflow, "options.overflow", ["ignore", "error"]);
  assertAbortSignal(signal, "options.signal");
  toOptions(options);
  throwIfAborted(signal);

  const changes = new Queue<Change>();
  let failure: unknown;
  let wake = (): void => {};
  const watcher = watch(path, options, (eventType: string, filename: string) => {
    if (changes.length < maxQueue) changes.push({ __proto__: null, eventType, filename } as Change);
    else if (overflow === "error") failure = new ERR_FS_WATCH_QUEUE_OVERFLOW(maxQueue);
    else emitWarning("fs.watch maxQueue exceeded");
    wake();
  });
  watcher
    .on("close", () => wake())
    .on("error", (error: unknown) => {
      failure = error;
      wake();
    });
  try {
    for (;;) {
      throwIfAborted(signal);
      if (failure) throw failure;
      if (changes.length > 0) yield changes.shift()!;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  } finally {
    watcher.close();
  }
}
