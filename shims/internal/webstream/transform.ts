// `TransformStream`: a sink whose writes wait until its source wants more.

import { shapeAsWebInterface } from "internal/define";
import { ERR_ILLEGAL_CONSTRUCTOR, ERR_INVALID_ARG_VALUE_RANGE } from "internal/errors";
import { DefaultSource } from "internal/webstream/default_source";
import { ReadableStream } from "internal/webstream/readable";
import { Sink } from "internal/webstream/sink";
import { assertDictionary, attempt, coreOf, faceOf, inspectAs, InvalidState, kCore } from "internal/webstream/support";
import { type Limits, limitsOf, methodOf, Outcome, type QueuingStrategy } from "internal/webstream/support";
import { WritableStream } from "internal/webstream/writable";

type Controller = TransformStreamDefaultController;

export interface Transformer {
  start?(controller: Controller): unknown;
  transform?(chunk: unknown, controller: Controller): unknown;
  flush?(controller: Controller): unknown;
  cancel?(reason: unknown): unknown;
  readableType?: undefined;
  writableType?: undefined;
}

class Link {
  readonly source: DefaultSource;
  readonly sink: Sink;
  readonly readable: ReadableStream;
  readonly writable: WritableStream;
  readonly controller = faceOf(TransformStreamDefaultController, this);
  /** Pending while the readable side is full. */
  demand = new Outcome();
  #transformer: Transformer;
  /** The one call of `flush` or `cancel`. */
  #ending: Promise<void> | undefined;

  constructor(transformer: Transformer, writing: Limits, reading: Limits) {
    const started = Promise.withResolvers<unknown>();
    const start = (): Promise<unknown> => started.promise;
    const pull = (): Promise<void> => {
      this.demand.resolve();
      return (this.#refill = new Outcome()).promise;
    };
    this.#transformer = transformer;
    this.sink = new Sink(
      {
        start,
        write: (chunk) => this.#write(chunk),
        close: () => this.#close(),
        abort: (reason) => this.#abort(reason),
      },
      writing,
    ).start();
    this.source = new DefaultSource({ start, pull, cancel: (reason) => this.#cancel(reason) }, reading).start();
    this.readable = faceOf<ReadableStream>(ReadableStream, this.source);
    this.writable = faceOf(WritableStream, this.sink);
    started.resolve(transformer.start?.(this.controller));
  }

  /** The last pull, which is over once the readable side is full again. */
  #refill: Outcome | undefined;

  enqueue(chunk: unknown): void {
    if (!this.source.isOpen) throw new InvalidState("Unable to enqueue");
    try {
      this.source.enqueue(chunk);
    } catch (error) {
      this.#failWriting(error);
      throw this.source.storedError;
    }
    if (this.demand.isPending || this.source.wantsMore) return;
    this.demand = new Outcome();
    this.#refill?.resolve();
  }

  error(reason: unknown): void {
    this.source.error(reason);
    this.#failWriting(reason);
  }

  terminate(): void {
    this.source.close();
    this.#failWriting(new InvalidState("TransformStream has been terminated"));
  }

  #failWriting(reason: unknown): void {
    this.#transformer = {};
    this.sink.error(reason);
    this.demand.resolve();
  }

  #write(chunk: unknown): Promise<unknown> {
    const { transform } = this.#transformer;
    const run = (): Promise<unknown> => {
      if (this.sink.state === "erroring") throw this.sink.storedError;
      return attempt(() => (transform ? transform(chunk, this.controller) : this.enqueue(chunk))).catch((error) => {
        this.error(error);
        throw error;
      });
    };
    return this.demand.isPending ? this.demand.promise.then(run) : run();
  }

  /** Calls the transformer's last method, then ends the `other` side unless that has failed meanwhile. */
  #end(
    call: (transformer: Transformer) => unknown,
    other: Sink | DefaultSource,
    end: () => void,
    fail: (error: unknown) => void,
  ): Promise<void> {
    if (this.#ending) return this.#ending;
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const transformer = this.#transformer;
    this.#ending = promise;
    this.#transformer = {};
    const onCalled = (): void => {
      if (other.state === "errored") return reject(other.storedError);
      end();
      resolve();
    };
    attempt(() => call(transformer)).then(onCalled, (error) => {
      fail(error);
      reject(error);
    });
    return promise;
  }

  #close(): Promise<void> {
    const { source } = this;
    return this.#end(
      ({ flush }) => flush?.(this.controller),
      source,
      () => source.close(),
      (error) => source.error(error),
    );
  }

  #abort(reason: unknown): Promise<void> {
    const fail = (error: unknown): void => this.source.error(error);
    return this.#end(
      ({ cancel }) => cancel?.(reason),
      this.source,
      () => fail(reason),
      fail,
    );
  }

  #cancel(reason: unknown): Promise<void> {
    const fail = (error: unknown): void => this.#failWriting(error);
    return this.#end(
      ({ cancel }) => cancel?.(reason),
      this.sink,
      () => fail(reason),
      fail,
    );
  }
}

const controlled = (face: unknown): Link => coreOf(face, Link, "TransformStreamDefaultController");

export class TransformStreamDefaultController {
  constructor() {
    throw new ERR_ILLEGAL_CONSTRUCTOR();
  }

  get desiredSize(): number | null {
    return controlled(this).source.desiredSize;
  }

  enqueue(chunk: unknown = undefined): void {
    controlled(this).enqueue(chunk);
  }

  error(reason: unknown = undefined): void {
    controlled(this).error(reason);
  }

  terminate(): void {
    controlled(this).terminate();
  }
}

export class TransformStream {
  declare [kCore]: Link;

  constructor(
    transformer: Transformer | null = {},
    writableStrategy: QueuingStrategy | null = {},
    readableStrategy: QueuingStrategy | null = {},
  ) {
    assertDictionary(transformer, "transformer");
    const given = transformer ?? {};
    for (const name of ["readableType", "writableType"] as const) {
      if (given[name] !== undefined) throw new ERR_INVALID_ARG_VALUE_RANGE(`transformer.${name}`, given[name]);
    }
    const [cancel, flush, start, transform] = (["cancel", "flush", "start", "transform"] as const).map((name) =>
      methodOf(given, name, "transformer"),
    );
    const [writing, reading] = [
      limitsOf(writableStrategy, 1, "writableStrategy"),
      limitsOf(readableStrategy, 0, "readableStrategy"),
    ];
    this[kCore] = new Link({ cancel, flush, start, transform } as Transformer, writing, reading);
  }

  get readable(): ReadableStream {
    return coreOf(this, Link, "TransformStream").readable;
  }

  get writable(): WritableStream {
    return coreOf(this, Link, "TransformStream").writable;
  }
}

shapeAsWebInterface(TransformStream);
shapeAsWebInterface(TransformStreamDefaultController);
inspectAs(TransformStream, (face) => ({
  readable: face.readable,
  writable: face.writable,
  backpressure: face[kCore].demand.isPending,
}));
inspectAs(TransformStreamDefaultController, () => ({}));
