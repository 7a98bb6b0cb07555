import { combineErrors } from "internal/stream/errors";
import { finished } from "internal/stream/finished";
import { destroyAny } from "internal/stream/lifecycle";
import type { Readable } from "internal/stream/readable";

/** The chunks of a readable. Leaving early destroys it, unless `destroyOnReturn` is false. */
export async function* chunksOf(stream: Readable, destroyOnReturn: boolean): AsyncGenerator<unknown, void> {
  let wake: (() => void) | undefined;
  let isOver = false;
  let failure: unknown;
  const onReadable = (): void => wake?.();
  const sleep = (resolve: () => void): void => void (wake = resolve);
  stream.on("readable", onReadable);
  const detach = finished(stream, { writable: false }, (error) => {
    isOver = true;
    failure = error;
    wake?.();
  });
  try {
    for (;;) {
      const chunk = stream.destroyed ? null : stream.read();
      if (chunk !== null) yield chunk;
      else if (failure) throw failure;
      else if (isOver) return;
      else await new Promise<void>(sleep);
    }
  } catch (error) {
    isOver = true;
    failure = combineErrors(failure, error);
    throw failure;
  } finally {
    if ((failure || destroyOnReturn) && (!isOver || stream._readableState.autoDestroy)) destroyAny(stream, null);
    else {
      stream.off("readable", onReadable);
      detach();
    }
  }
}
