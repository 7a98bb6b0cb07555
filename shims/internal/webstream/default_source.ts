// A readable stream of any values.

import { shapeAsWebInterface } from "internal/define";
import { ERR_ILLEGAL_CONSTRUCTOR } from "internal/errors";
import { type ReadRequest, Source, type SourceHooks } from "internal/webstream/source";
import { coreOf, faceOf, inspectAs, InvalidState, type Limits, SizedQueue } from "internal/webstream/support";

export class DefaultSource extends Source<ReadableStreamDefaultController> {
  readonly controller = faceOf(ReadableStreamDefaultController, this);
  #queue = new SizedQueue();
  #size: Limits["size"];

  constructor(
    hooks: SourceHooks<ReadableStreamDefaultController>,
    { highWaterMark, size }: Limits = { highWaterMark: 1 },
  ) {
    super(hooks, highWaterMark);
    this.#size = size;
  }

  get queuedSize(): number {
    return this.#queue.total;
  }

  get queuedCount(): number {
    return this.#queue.length;
  }

  protected clearQueue(): void {
    this.#queue.clear();
  }

  serve(request: ReadRequest): void {
    if (this.#queue.length === 0) {
      this.reader!.requests.push(request);
      return this.pullIfNeeded();
    }
    const chunk = this.#queue.shift();
    this.closeOrPull();
    request.chunk(chunk);
  }

  enqueue(chunk: unknown): void {
    if (!this.isOpen) return;
    if (this.waitingCount > 0) this.reader!.requests.shift()!.chunk(chunk);
    else {
      const size = this.#size;
      try {
        this.#queue.push(chunk, size ? size(chunk) : 1);
      } catch (error) {
        this.error(error);
        throw error;
      }
    }
    this.pullIfNeeded();
  }

  close(): void {
    if (!this.isOpen) return;
    this.isCloseRequested = true;
    if (this.#queue.length === 0) this.finish();
  }
}

const sourceOf = (face: unknown): DefaultSource => coreOf(face, DefaultSource, "ReadableStreamDefaultController");

function openSourceOf(face: unknown): DefaultSource {
  const source = sourceOf(face);
  if (!source.isOpen) throw new InvalidState("Controller is already closed");
  return source;
}

export class ReadableStreamDefaultController {
  constructor() {
    throw new ERR_ILLEGAL_CONSTRUCTOR();
  }

  get desiredSize(): number | null {
    return sourceOf(this).desiredSize;
  }

  close(): void {
    openSourceOf(this).close();
  }

  enqueue(chunk: unknown = undefined): void {
    openSourceOf(this).enqueue(chunk);
  }

  error(reason: unknown = undefined): void {
    sourceOf(this).error(reason);
  }
}

shapeAsWebInterface(ReadableStreamDefaultController);
inspectAs(ReadableStreamDefaultController, () => ({}));
