import { shapeAsWebInterface } from "internal/define";
import { ERR_INVALID_ARG_VALUE_RANGE } from "internal/errors";
import { kControllerErrorFunction, kIsClosedPromise, kIsErrored, kIsWritable } from "internal/stream/probe";
import { Sink, type SinkHooks, Writer } from "internal/webstream/sink";
import {
  assertDictionary,
  attempt,
  coreOf,
  coreOfArgument,
  inspectAs,
  InvalidState,
  kCore,
  limitsOf,
  methodOf,
  type Outcome,
  type QueuingStrategy,
} from "internal/webstream/support";

const sinkOf = (face: unknown): Sink => coreOf(face, Sink, "WritableStream");

export function unlockedSink(sink: Sink): Sink {
  if (sink.writer) throw new InvalidState("WritableStream is locked");
  return sink;
}

export class WritableStream {
  declare [kCore]: Sink;

  constructor(underlying: (SinkHooks & { type?: undefined }) | null = {}, strategy: QueuingStrategy | null = {}) {
    assertDictionary(underlying, "sink");
    const limits = limitsOf(strategy, 1);
    const given = underlying ?? {};
    const [abort, close, start, write] = (["abort", "close", "start", "write"] as const).map((name) =>
      methodOf(given, name, "sink"),
    );
    if (given.type !== undefined) throw new ERR_INVALID_ARG_VALUE_RANGE("type", given.type);
    this[kCore] = new Sink({ abort, close, start, write } as SinkHooks, limits);
    this[kCore].start();
  }

  get locked(): boolean {
    return sinkOf(this).writer !== undefined;
  }

  abort(reason: unknown = undefined): Promise<void> {
    return attempt(() => unlockedSink(sinkOf(this)).abort(reason));
  }

  close(): Promise<void> {
    return attempt(() => unlockedSink(sinkOf(this)).close());
  }

  getWriter(): WritableStreamDefaultWriter {
    sinkOf(this);
    return new WritableStreamDefaultWriter(this);
  }

  get [kIsErrored](): boolean {
    return this[kCore].state === "errored";
  }

  get [kIsWritable](): boolean {
    return this[kCore].state === "writable";
  }

  get [kIsClosedPromise](): Outcome {
    return this[kCore].closed;
  }

  [kControllerErrorFunction](reason: unknown): void {
    this[kCore].error(reason);
  }
}

const writerOf = (face: unknown): Writer => coreOf(face, Writer, "WritableStreamDefaultWriter");

function boundSink(face: unknown): Sink {
  const { sink } = writerOf(face);
  if (!sink) throw new InvalidState("Writer is not bound to a WritableStream");
  return sink;
}

export class WritableStreamDefaultWriter {
  declare [kCore]: Writer;

  constructor(stream: WritableStream) {
    this[kCore] = new Writer(coreOfArgument(stream, Sink, "WritableStream", "stream"));
  }

  get closed(): Promise<void> {
    return attempt(() => writerOf(this).closed.promise);
  }

  get ready(): Promise<void> {
    return attempt(() => writerOf(this).ready.promise);
  }

  get desiredSize(): number | null {
    return boundSink(this).desiredSize;
  }

  abort(reason: unknown = undefined): Promise<void> {
    return attempt(() => boundSink(this).abort(reason));
  }

  close(): Promise<void> {
    return attempt(() => boundSink(this).close());
  }

  releaseLock(): void {
    writerOf(this).release();
  }

  write(chunk: unknown = undefined): Promise<void> {
    return attempt(() => boundSink(this).write(chunk));
  }
}

shapeAsWebInterface(WritableStream);
shapeAsWebInterface(WritableStreamDefaultWriter);
inspectAs(WritableStream, (face) => ({ locked: face.locked, state: face[kCore].state }));
inspectAs(WritableStreamDefaultWriter, (face) => ({
  close: face.closed,
  ready: face.ready,
  desiredSize: face[kCore].sink?.desiredSize,
}));
