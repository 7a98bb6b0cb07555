// The two readers of a `ReadableStream`, and its async iterator.

import { shapeAsWebInterface } from "internal/define";
import { ERR_INVALID_ARG_VALUE, ERR_OUT_OF_RANGE } from "internal/errors";
import { assertView } from "internal/validate";
import { ByteSource, elementSizeOf } from "internal/webstream/byte_source";
import { Reader, type ReadRequest, Source } from "internal/webstream/source";
import {
  assertDictionary,
  attempt,
  coreOf,
  coreOfArgument,
  inspectAs,
  InvalidState,
  kCore,
} from "internal/webstream/support";

export type ReadResult<T = unknown> = { value: T; done: false } | { value: T | undefined; done: true };

class PromisedRead implements ReadRequest {
  #resolve: (result: ReadResult) => void;
  error: (reason: unknown) => void;

  constructor(resolve: (result: ReadResult) => void, reject: (reason: unknown) => void) {
    this.#resolve = resolve;
    this.error = reject;
  }

  chunk(value: unknown): void {
    this.#resolve({ value, done: false });
  }

  close(value?: ArrayBufferView): void {
    this.#resolve({ value, done: true });
  }
}

class DefaultReader extends Reader {}
class ByobReader extends Reader {}

const defaultReaderOf = (face: unknown): Reader => coreOf(face, DefaultReader, "ReadableStreamDefaultReader");
const byobReaderOf = (face: unknown): Reader => coreOf(face, ByobReader, "ReadableStreamBYOBReader");

function attachedSource(reader: Reader): Source {
  if (!reader.source) throw new InvalidState("The reader is not attached to a stream");
  return reader.source;
}

export function sourceOfArgument(stream: unknown, name = "stream"): Source {
  return coreOfArgument(stream, Source, "ReadableStream", name);
}

export class ReadableStreamDefaultReader<T = unknown> {
  declare [kCore]: Reader;

  constructor(stream: unknown) {
    this[kCore] = new DefaultReader(sourceOfArgument(stream));
  }

  read(): Promise<ReadResult<T>> {
    return new Promise<ReadResult>((resolve, reject) => {
      const reader = defaultReaderOf(this);
      attachedSource(reader);
      reader.read(new PromisedRead(resolve, reject));
    }) as Promise<ReadResult<T>>;
  }

  releaseLock(): void {
    defaultReaderOf(this).release();
  }

  get closed(): Promise<void> {
    return attempt(() => defaultReaderOf(this).closed.promise);
  }

  cancel(reason: unknown = undefined): Promise<void> {
    return attempt(() => attachedSource(defaultReaderOf(this)).cancel(reason));
  }
}

export class ReadableStreamBYOBReader {
  declare [kCore]: Reader;

  constructor(stream: unknown) {
    const source = sourceOfArgument(stream);
    if (!source.reader && !(source instanceof ByteSource))
      throw new ERR_INVALID_ARG_VALUE("stream", stream, "must be a byte stream");
    this[kCore] = new ByobReader(source, true);
  }

  read(view: ArrayBufferView, options: { min?: number } | null = {}): Promise<ReadResult> {
    return new Promise((resolve, reject) => {
      const reader = byobReaderOf(this);
      assertView(view, "view");
      assertDictionary(options, "options");
      if (view.buffer.byteLength === 0 || view.byteLength === 0)
        throw new InvalidState("View or Viewed ArrayBuffer is zero-length or detached");
      const min = options?.min ?? 1;
      if (!Number.isInteger(min) || min <= 0)
        throw new ERR_INVALID_ARG_VALUE("options.min", min, "must be an integer greater than 0");
      if (min * elementSizeOf(view) > view.byteLength) throw new ERR_OUT_OF_RANGE("options.min", "<= view.length", min);
      (attachedSource(reader) as ByteSource).serveInto(view, min, new PromisedRead(resolve, reject));
    });
  }

  releaseLock(): void {
    byobReaderOf(this).release();
  }

  get closed(): Promise<void> {
    return attempt(() => byobReaderOf(this).closed.promise);
  }

  cancel(reason: unknown = undefined): Promise<void> {
    return attempt(() => attachedSource(byobReaderOf(this)).cancel(reason));
  }
}

for (const Face of [ReadableStreamDefaultReader, ReadableStreamBYOBReader]) {
  shapeAsWebInterface(Face);
  inspectAs<{ [kCore]: Reader }>(Face, ({ [kCore]: reader }) => ({
    readRequests: reader.requests.length,
    close: reader.closed.promise,
  }));
}

export class ChunkIterator {
  #reader: Reader;
  #preventCancel: boolean;
  /** Calls are served one after another. */
  #previous: Promise<unknown> | undefined;
  #pendingCount = 0;

  constructor(source: Source, preventCancel: boolean) {
    this.#reader = new Reader(source);
    this.#preventCancel = preventCancel;
  }

  #inTurn(step: () => Promise<ReadResult>): Promise<ReadResult> {
    const result = this.#pendingCount++ > 0 ? this.#previous!.then(step) : step();
    const onSettled = (): void => void this.#pendingCount--;
    this.#previous = result.then(onSettled, onSettled);
    return result;
  }

  next(): Promise<ReadResult> {
    const reader = this.#reader;
    const step = (resolve: (result: ReadResult) => void, reject: (reason: unknown) => void): void => {
      const close = (): void => {
        reader.release();
        resolve({ value: undefined, done: true });
      };
      const error = (reason: unknown): void => {
        reader.release();
        reject(reason);
      };
      if (reader.source) reader.read({ chunk: (value) => resolve({ value, done: false }), close, error });
      else close();
    };
    return this.#inTurn(() => new Promise(step));
  }

  return(value: unknown): Promise<ReadResult> {
    return this.#inTurn(async () => {
      const cancelling = this.#preventCancel ? undefined : this.#reader.source?.cancel(value);
      this.#reader.release();
      await cancelling;
      return { value, done: true };
    });
  }
}

Object.setPrototypeOf(
  ChunkIterator.prototype,
  Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}).prototype),
);
