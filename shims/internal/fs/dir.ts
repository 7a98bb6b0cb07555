// `fs.opendir` and `Dir`.

import { ERR_INVALID_THIS, ERR_MISSING_ARGS } from "internal/errors";
import { type Options, toOptions, toPath } from "internal/fs/arguments";
import { listDirents } from "internal/fs/entries";
import { ERR_DIR_CLOSED, ERR_DIR_CONCURRENT_OPERATION } from "internal/fs/errors";
import { type Callback, type Job, runAsPromise, runAsync } from "internal/fs/job";
import type { Dirent } from "internal/fs/stats";
import { join } from "internal/path/posix";
import { Queue } from "internal/queue";
import { assertFunction, assertUint32 } from "internal/validate";

export class Dir {
  #path: string;
  #options: Options;
  #unread = new Queue<Dirent>();
  #subdirectories = new Queue<string>();
  #isClosed = false;
  #pendingCount = 0;

  constructor(path: string, options: Options) {
    if (path === undefined) throw new ERR_MISSING_ARGS("handle");
    this.#path = path;
    this.#options = options;
    this.#load(path);
  }

  get path(): string {
    if (!(#path in this)) throw new ERR_INVALID_THIS("Dir");
    return this.#path;
  }

  #load(path: string): void {
    for (const dirent of listDirents(path, this.#options.encoding, path, "opendir")) {
      this.#unread.push(dirent);
      if (this.#options.recursive && dirent.isDirectory()) this.#subdirectories.push(join(path, String(dirent.name)));
    }
  }

  #next(): Dirent | null {
    if (this.#isClosed) throw new ERR_DIR_CLOSED();
    while (this.#unread.length === 0 && this.#subdirectories.length > 0) this.#load(this.#subdirectories.shift()!);
    return this.#unread.shift() ?? null;
  }

  #close(): void {
    if (this.#isClosed) throw new ERR_DIR_CLOSED();
    this.#isClosed = true;
  }

  #assertIdle(): void {
    if (this.#pendingCount > 0 && !this.#isClosed) throw new ERR_DIR_CONCURRENT_OPERATION();
  }

  #run<T>(job: Job<T>, callback: unknown): Promise<T> | undefined {
    if (callback === undefined) {
      return new Promise((resolve, reject) =>
        this.#run(job, ((error, result) => (error ? reject(error) : resolve(result!))) as Callback<T>),
      );
    }
    assertFunction(callback, "callback");
    this.#pendingCount++;
    const report: Callback<T> = (...outcome) => {
      this.#pendingCount--;
      callback(...outcome);
    };
    return void runAsync(job, (result) => report(null, result), report);
  }

  read(callback?: unknown): Promise<Dirent | null> | undefined {
    return this.#run(() => this.#next(), callback);
  }

  readSync(): Dirent | null {
    this.#assertIdle();
    return this.#next();
  }

  close(callback?: unknown): Promise<void> | undefined {
    return this.#run(() => this.#close(), callback);
  }

  closeSync(): void {
    this.#assertIdle();
    this.#close();
  }

  async *entries(): AsyncGenerator<Dirent> {
    try {
      for (let dirent; (dirent = this.#next()) !== null;) yield dirent;
    } finally {
      await runAsPromise(() => this.#close());
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<Dirent> {
    return this.entries();
  }

  [Symbol.dispose](): void {
    if (!this.#isClosed) this.closeSync();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.#isClosed) await this.close();
  }
}

export function opendir(given: unknown, givenOptions: unknown): Job<Dir> {
  const [path, options] = [toPath(given), toOptions(givenOptions)];
  if (options.bufferSize !== undefined) assertUint32(options.bufferSize, "options.bufferSize", 1);
  return () => new Dir(path, options);
}
