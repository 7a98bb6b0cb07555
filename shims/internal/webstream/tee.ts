// Splits a readable stream into two that give the same chunks.

import { ByteSource } from "internal/webstream/byte_source";
import { DefaultSource } from "internal/webstream/default_source";
import { Reader, type Source } from "internal/webstream/source";

const soon = (task: () => void): void => void Promise.resolve().then(task);

/** With `clone`, the second branch gets what it makes of each chunk. A byte stream's chunks are always copied. */
export function tee(source: Source, clone?: (chunk: unknown) => unknown): Source[] {
  const reader = new Reader(source);
  const isBytes = source instanceof ByteSource;
  const copy = isBytes ? (chunk: unknown) => (chunk as Uint8Array).slice() : clone;
  const reasons = new Map<number, unknown>();
  const cancelled = Promise.withResolvers<void>();
  let isReading = false;
  let isReadOwed = false;

  function fail(error: unknown): void {
    for (const branch of branches) branch.error(error);
    if (reasons.size < 2) cancelled.resolve();
  }

  function distribute(chunk: unknown): void {
    isReadOwed = false;
    const chunks = [chunk, chunk];
    try {
      if (copy && !reasons.has(1)) chunks[1] = copy(chunk);
    } catch (error) {
      for (const branch of branches) branch.error(error);
      return cancelled.resolve(source.cancel(error));
    }
    for (const [index, branch] of branches.entries()) branch.enqueue(chunks[index] as Uint8Array);
    isReading = false;
    if (isReadOwed) pull();
  }

  function close(): void {
    isReading = false;
    for (const branch of branches) {
      if (branch instanceof ByteSource) branch.closeAndRespond();
      else branch.close();
    }
    if (reasons.size < 2) cancelled.resolve();
  }

  function pull(): void {
    isReadOwed = isReading;
    if (isReading) return;
    isReading = true;
    // An error of the source, which arrives through a promise, must not be overtaken by a chunk.
    reader.read({ chunk: (chunk) => soon(() => distribute(chunk)), close, error: () => (isReading = false) });
  }

  const branches = [0, 1].map((index) => {
    const cancel = (reason: unknown): Promise<void> => {
      if (reasons.set(index, reason).size === 2) cancelled.resolve(source.cancel([reasons.get(0), reasons.get(1)]));
      return cancelled.promise;
    };
    return isBytes ? new ByteSource({ pull, cancel }).start() : new DefaultSource({ pull, cancel }).start();
  });
  reader.closed.promise.catch(fail);
  return branches;
}
