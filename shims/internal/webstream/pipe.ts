// `pipeTo`: moves chunks while the sink has room, and passes each end's closing or failure to the other.

import { addAbortListener } from "internal/events/abort";
import type { SignalLike } from "internal/validate";
import { type Sink, Writer } from "internal/webstream/sink";
import { Reader, type Source } from "internal/webstream/source";
import { ignore, InvalidState } from "internal/webstream/support";

export interface PipeOptions {
  preventAbort?: boolean;
  preventCancel?: boolean;
  preventClose?: boolean;
  signal?: SignalLike;
}

export function pipeTo(
  source: Source,
  sink: Sink,
  { preventAbort, preventCancel, preventClose, signal }: PipeOptions,
): Promise<void> {
  const [reader, writer] = [new Reader(source), new Writer(sink)];
  const result = Promise.withResolvers<void>();
  let lastWrite: Promise<void> | undefined;
  let isStopping = false;
  let aborting: Disposable | undefined;
  source.isDisturbed = true;

  /** Lets the chunks that were read be written, then does `action`. A `failure` holds the pipe's error. */
  async function stop(action: (() => unknown) | undefined, ...failure: [reason?: unknown]): Promise<void> {
    if (isStopping) return;
    isStopping = true;
    let outcome = failure;
    if (sink.state === "writable" && !sink.isClosing) {
      for (let awaited = null as unknown; awaited !== lastWrite;) await (awaited = lastWrite);
    }
    try {
      if (action) await action();
    } catch (error) {
      outcome = [error];
    }
    writer.release();
    reader.release();
    aborting?.[Symbol.dispose]();
    if (outcome.length > 0) result.reject(outcome[0]);
    else result.resolve();
  }

  const onSourceError = (error: unknown) => stop(preventAbort ? undefined : () => sink.abort(error), error);
  const onSinkError = (error: unknown) => stop(preventCancel ? undefined : () => source.cancel(error), error);
  const closeSink = (): unknown => {
    if (sink.isClosing || sink.state === "closed") return undefined;
    return sink.state === "errored" ? Promise.reject(sink.storedError) : sink.close();
  };
  const onSourceClosed = () => stop(preventClose ? undefined : closeSink);
  const onAbort = (): void => {
    const { reason } = signal!;
    const abortSink = () => !preventAbort && sink.state === "writable" && sink.abort(reason);
    const cancelSource = () => !preventCancel && source.state === "readable" && source.cancel(reason);
    void stop(() => Promise.all([abortSink(), cancelSource()]), reason);
  };

  function forward(chunk: unknown): void {
    // The source's `enqueue` may be on the stack, and must not find the sink's `write` running within it.
    lastWrite = Promise.resolve()
      .then(() => {
        const write = writer.sink?.write(chunk);
        readWhenReady();
        return write;
      })
      .catch(ignore);
  }

  function readWhenReady(): void {
    if (isStopping || sink.state !== "writable") return;
    if (sink.hasBackpressure) writer.ready.promise.then(readWhenReady, ignore);
    else reader.read({ chunk: forward, close: ignore, error: ignore });
  }

  if (signal?.aborted) onAbort();
  else if (source.state === "errored") void onSourceError(source.storedError);
  else if (sink.state === "errored") void onSinkError(sink.storedError);
  else if (source.state === "closed") void onSourceClosed();
  else if (sink.isClosing || sink.state === "closed")
    void onSinkError(new InvalidState("Destination WritableStream is closed"));
  else {
    aborting = signal && addAbortListener(signal, onAbort);
    reader.closed.promise.then(onSourceClosed, onSourceError);
    writer.closed.promise.catch(onSinkError);
    writer.ready.promise.then(readWhenReady, ignore);
  }
  return result.promise;
}
