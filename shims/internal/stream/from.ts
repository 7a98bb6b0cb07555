// `Readable.from`.

import { Buffer } from "internal/buffer";
import { ERR_INVALID_ARG_TYPE } from "internal/errors";
import { combineErrors, ERR_STREAM_NULL_VALUES } from "internal/stream/errors";
import { isAsyncIterable, isIterable } from "internal/stream/probe";
import { Readable, type ReadableOptions } from "internal/stream/readable";
import { nextTick } from "internal/ticks";

export const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as PromiseLike<unknown> | undefined)?.then === "function";

async function closeIterator(iterator: Iterator<unknown> | AsyncIterator<unknown>, error: unknown): Promise<void> {
  if (error != null && typeof iterator.throw === "function") {
    const { value, done } = await iterator.throw(error);
    await value;
    if (done) return;
  }
  if (typeof iterator.return === "function") await (await iterator.return()).value;
}

/** Makes `stream`, which is new, read from `source`. */
export function feedFrom<T extends Readable>(stream: T, source: unknown): T {
  if (typeof source === "string" || source instanceof Buffer) {
    stream._read = () => {
      stream.push(source);
      stream.push(null);
    };
    return stream;
  }
  if (!isIterable(source)) throw new ERR_INVALID_ARG_TYPE("iterable", ["Iterable"], source);
  const isAsync = isAsyncIterable(source);
  const iterator = isAsync ? source[Symbol.asyncIterator]() : source[Symbol.iterator]();
  const destroyOwn = stream._destroy;
  let isPulling = false;

  // It awaits only what it must, so that an array is pushed without delay.
  async function pull(): Promise<void> {
    isPulling = true;
    try {
      for (let hasRoom = true; hasRoom;) {
        const { value, done } = isAsync ? await iterator.next() : (iterator.next() as IteratorResult<unknown>);
        if (done) return void stream.push(null);
        const chunk: unknown = !isAsync && isThenable(value) ? await value : value;
        if (chunk === null) throw new ERR_STREAM_NULL_VALUES();
        hasRoom = stream.push(chunk);
      }
      isPulling = false;
    } catch (error) {
      stream.destroy(error);
    }
  }

  stream._read = () => void (isPulling || pull());
  stream._destroy = (cause, done) =>
    destroyOwn.call(stream, cause, (own) => {
      const error = own || cause;
      closeIterator(iterator, error).then(
        () => nextTick(done, error),
        (failure) => nextTick(done, cause === own ? failure || error : combineErrors(error, failure)),
      );
    });
  return stream;
}

export function from(source: unknown, options?: ReadableOptions): Readable {
  const isWhole = typeof source === "string" || source instanceof Buffer;
  return feedFrom(new Readable({ objectMode: true, highWaterMark: isWhole ? undefined : 1, ...options }), source);
}
