// `fs.watchFile`, which polls.

import { EventEmitter, type Listener } from "internal/events/emitter";
import { toPath } from "internal/fs/arguments";
import { emptyStats, fields, lastBigIntStats, lastStats, type StatsOf, typeOf } from "internal/fs/stats";
import { deferCompletion } from "internal/loop";
import { resolve } from "internal/path/posix";
import { nextTick } from "internal/ticks";
import { setInterval } from "internal/timers";
import { assertFunction, assertUint32 } from "internal/validate";

const ACCESS_TIME = 7;

class StatWatcher extends EventEmitter {
  #timer: ReturnType<typeof setInterval> | undefined;
  /** Each `watchFile` call holds one. */
  #references = 0;
  #isPersistent: boolean;

  constructor(path: string, interval: number, bigint: boolean, isPersistent: boolean) {
    super();
    let known: StatsOf<number | bigint> = emptyStats(bigint);
    let signature: string | undefined;
    const poll = (): void => {
      const type = typeOf(path, true);
      const [before, previous] = [signature, known];
      signature = type < 0 ? String(type) : fields.slice(0, 11).with(ACCESS_TIME, 0).join();
      if (signature === before) return;
      const current = type < 0 ? emptyStats(bigint) : bigint ? lastBigIntStats() : lastStats();
      // A file that comes back is compared with how it was last seen.
      if (type > 0) known = current;
      if (before !== undefined) this.emit("change", current, previous);
      else if (type < 0) deferCompletion(() => this.#timer && this.emit("change", current, previous));
    };
    this.#isPersistent = isPersistent;
    this.#timer = setInterval(poll, interval).unref();
    poll();
  }

  listen(listener: Listener): this {
    this.on("change", listener);
    return this.#isPersistent ? this.ref() : this;
  }

  stop(): void {
    if (!this.#timer) return;
    this.#timer.close();
    this.#timer = undefined;
    nextTick(() => this.emit("stop"));
  }

  ref(): this {
    this.#references = Math.min(this.#references + 1, this.listenerCount("change"));
    if (this.#references > 0) this.#timer?.ref();
    return this;
  }

  unref(): this {
    if (this.#references > 0 && --this.#references === 0) this.#timer?.unref();
    return this;
  }
}

const watchers = new Map<string, StatWatcher>();

export function watchFile(given: unknown, options: unknown, givenListener?: unknown): StatWatcher {
  const path = resolve(toPath(given));
  const hasOptions = typeof options === "object" && options !== null;
  const { interval = 5007, persistent = true, bigint = false } = (hasOptions ? options : {}) as Record<string, unknown>;
  const listener = hasOptions ? givenListener : options;
  assertFunction(listener, "listener");
  assertUint32(interval, "interval");
  if (!watchers.has(path)) watchers.set(path, new StatWatcher(path, interval, !!bigint, !!persistent));
  return watchers.get(path)!.listen(listener);
}

export function unwatchFile(given: unknown, listener?: unknown): void {
  const path = resolve(toPath(given));
  const watcher = watchers.get(path);
  if (!watcher) return;
  const before = watcher.listenerCount("change");
  if (typeof listener === "function") watcher.removeListener("change", listener as Listener);
  else watcher.removeAllListeners("change");
  const left = watcher.listenerCount("change");
  if (left < before) watcher.unref();
  if (left > 0) return;
  watcher.stop();
  watchers.delete(path);
}
