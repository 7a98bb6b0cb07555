// A readable stream of bytes, which can fill the reader's own buffers.

import { shapeAsWebInterface } from "internal/define";
import { ERR_ILLEGAL_CONSTRUCTOR, ERR_INVALID_ARG_VALUE, ERR_INVALID_ARG_VALUE_RANGE } from "internal/errors";
import { Queue } from "internal/queue";
import { assertView } from "internal/validate";
import { type ReadRequest, Source, type SourceHooks } from "internal/webstream/source";
import { coreOf, faceOf, inspectAs, InvalidState } from "internal/webstream/support";

type ViewType = new (buffer: ArrayBuffer, byteOffset: number, length: number) => ArrayBufferView;

/** A buffer that waits to be filled for a read. */
interface Target {
  buffer: ArrayBuffer;
  bufferLength: number;
  offset: number;
  length: number;
  filled: number;
  minimum: number;
  elementSize: number;
  View: ViewType;
  /** Its reader was released: what it gets goes back to the queue. */
  isOrphaned: boolean;
}

const typedArrayName = Object.getOwnPropertyDescriptor(
  Object.getPrototypeOf(Uint8Array.prototype),
  Symbol.toStringTag,
)!.get!;
export const elementSizeOf = (view: ArrayBufferView): number => (view as Partial<Uint8Array>).BYTES_PER_ELEMENT ?? 1;

function takeBuffer(buffer: ArrayBufferLike): ArrayBuffer {
  if ((buffer as ArrayBuffer).detached) throw new InvalidState("Viewed ArrayBuffer is detached");
  return (buffer as ArrayBuffer).transfer();
}

/** The request that a source answers by filling the first target. */
class FillRequest {
  source: ByteSource | undefined;
  view: Uint8Array<ArrayBuffer> | null;
  readonly face = faceOf(ReadableStreamBYOBRequest, this);

  constructor(source: ByteSource, { buffer, offset, filled, length }: Target) {
    this.source = source;
    this.view = new Uint8Array(buffer, offset + filled, length - filled);
  }
}

export class ByteSource extends Source<ReadableByteStreamController> {
  readonly controller = faceOf(ReadableByteStreamController, this);
  #queue = new Queue<{ bytes: Uint8Array }>();
  #queuedSize = 0;
  #targets = new Queue<Target>();
  #request: FillRequest | undefined;
  #autoSize: number | undefined;

  constructor(hooks: SourceHooks<ReadableByteStreamController>, highWaterMark = 0, autoAllocateChunkSize?: number) {
    super(hooks, highWaterMark);
    this.#autoSize = autoAllocateChunkSize;
  }

  get queuedSize(): number {
    return this.#queuedSize;
  }

  get queuedCount(): number {
    return this.#queue.length;
  }

  get request(): FillRequest | undefined {
    if (this.#targets.length > 0) this.#request ??= new FillRequest(this, this.#targets.peek()!);
    return this.#request;
  }

  #dropRequest(): void {
    if (this.#request) Object.assign(this.#request, { source: undefined, view: null });
    this.#request = undefined;
  }

  protected clearQueue(): void {
    this.#dropRequest();
    this.#targets.drain();
    this.#queue.drain();
    this.#queuedSize = 0;
  }

  override onReaderReleased(): void {
    const [first] = this.#targets.drain();
    if (first) this.#targets.push(Object.assign(first, { isOrphaned: true }));
  }

  #store(bytes: Uint8Array): void {
    if (bytes.length > 0) this.#queue.push({ bytes });
    this.#queuedSize += bytes.length;
  }

  #adoptOrphan(): void {
    const { buffer, offset, filled } = this.#targets.shift()!;
    this.#store(new Uint8Array(buffer, offset, filled).slice());
  }

  #serveFromQueue(request: ReadRequest): void {
    const { bytes } = this.#queue.shift()!;
    this.#queuedSize -= bytes.length;
    this.closeOrPull();
    request.chunk(bytes);
  }

  #targetFor(view: ArrayBufferView, minimum: number): Target {
    const { byteOffset: offset, byteLength: length } = view;
    const elementSize = elementSizeOf(view);
    const View = Reflect.get(globalThis, typedArrayName.call(view) ?? "DataView") as ViewType;
    const buffer = takeBuffer(view.buffer);
    return {
      buffer,
      bufferLength: buffer.byteLength,
      offset,
      length,
      filled: 0,
      minimum: minimum * elementSize,
      elementSize,
      View,
      isOrphaned: false,
    };
  }

  serve(request: ReadRequest): void {
    if (this.#queuedSize > 0) return this.#serveFromQueue(request);
    if (this.#autoSize) this.#targets.push(this.#targetFor(new Uint8Array(this.#autoSize), 1));
    this.reader!.requests.push(request);
    this.pullIfNeeded();
  }

  /** Serves a request of a BYOB reader with at least `minimum` elements. */
  serveInto(view: ArrayBufferView, minimum: number, request: ReadRequest): void {
    this.isDisturbed = true;
    if (this.state === "errored") return request.error(this.storedError);
    const target = this.#targetFor(view, minimum);
    if (this.#targets.length === 0) {
      if (this.state === "closed") return request.close(resultOf(target));
      if (this.#queuedSize > 0 && this.#fillFromQueue(target)) {
        this.closeOrPull();
        return request.chunk(resultOf(target));
      }
      if (this.isCloseRequested) {
        this.error(new InvalidState("ReadableStream closed"));
        return request.error(this.storedError);
      }
    }
    this.#targets.push(target);
    this.reader!.requests.push(request);
    if (this.#targets.length === 1) this.pullIfNeeded();
  }

  /** Returns whether the target now has enough. */
  #fillFromQueue(target: Target): boolean {
    const reachable = Math.min(target.filled + this.#queuedSize, target.length);
    const aligned = reachable - (reachable % target.elementSize);
    const goal = aligned >= target.minimum ? aligned : reachable;
    const into = new Uint8Array(target.buffer, target.offset, target.length);
    while (target.filled < goal) {
      const head = this.#queue.peek()!;
      const part = head.bytes.subarray(0, goal - target.filled);
      into.set(part, target.filled);
      if (part.length === head.bytes.length) this.#queue.shift();
      else head.bytes = head.bytes.subarray(part.length);
      target.filled += part.length;
      this.#queuedSize -= part.length;
    }
    return aligned >= target.minimum;
  }

  /** Fills what targets it can before it reports any, since a report can run the user's code. */
  #completeTargets(ready: Target[] = []): void {
    while (this.#queuedSize > 0 && this.#targets.length > 0) {
      if (this.#fillFromQueue(this.#targets.peek()!)) ready.push(this.#targets.shift()!);
    }
    for (const target of ready) this.reader?.requests.shift()?.chunk(resultOf(target));
  }

  enqueue(chunk: ArrayBufferView): void {
    if (!this.isOpen) return;
    const { byteOffset, byteLength } = chunk;
    const bytes = new Uint8Array(takeBuffer(chunk.buffer), byteOffset, byteLength);
    const first = this.#targets.peek();
    if (first) {
      if (first.buffer.detached) throw new InvalidState("Destination ArrayBuffer is detached");
      this.#dropRequest();
      first.buffer = takeBuffer(first.buffer);
      if (first.isOrphaned) this.#adoptOrphan();
    }
    const { reader } = this;
    if (reader && !reader.isByob) {
      while (this.#queuedSize > 0 && reader.requests.length > 0) this.#serveFromQueue(reader.requests.shift()!);
      if (reader.requests.length === 0) this.#store(bytes);
      else {
        this.#targets.shift();
        reader.requests.shift()!.chunk(bytes);
      }
    } else {
      this.#store(bytes);
      if (reader) this.#completeTargets();
    }
    this.pullIfNeeded();
  }

  close(): void {
    if (!this.isOpen) return;
    if (this.#queuedSize > 0) return void (this.isCloseRequested = true);
    const first = this.#targets.peek();
    if (!first || first.filled % first.elementSize === 0) return this.finish();
    this.error(new InvalidState("Partial read"));
    throw this.storedError;
  }

  /** Ends the BYOB reads that still wait once the stream has closed. */
  closeAndRespond(): void {
    this.close();
    if (this.state === "closed" && this.#targets.length > 0) this.respond(0);
  }

  /** `count` more bytes of the first target are filled, perhaps in a `view` that has taken over its buffer. */
  respond(count: number, view?: ArrayBufferView): void {
    const first = this.#targets.peek()!;
    if ((this.state === "closed") !== (count === 0) || !(count >= 0)) {
      throw view
        ? new InvalidState(`View is ${count ? "not " : ""}zero-length`)
        : new ERR_INVALID_ARG_VALUE("bytesWritten", count);
    }
    const isElsewhere =
      view && (view.byteOffset !== first.offset + first.filled || view.buffer.byteLength !== first.bufferLength);
    if (isElsewhere || first.filled + count > first.length)
      throw new ERR_INVALID_ARG_VALUE_RANGE(view ? "view" : "bytesWritten", view ?? count);
    first.buffer = takeBuffer(view?.buffer ?? first.buffer);
    first.filled += count;
    this.#dropRequest();
    if (this.state === "closed") {
      if (first.isOrphaned) this.#targets.shift();
      while (this.reader?.isByob && this.waitingCount > 0)
        this.reader.requests.shift()!.close(resultOf(this.#targets.shift()!));
    } else if (first.isOrphaned) {
      this.#adoptOrphan();
      this.#completeTargets();
    } else if (first.filled >= first.minimum) {
      // The start of an element that is not whole yet waits for the next read.
      const spare = first.filled % first.elementSize;
      first.filled -= spare;
      this.#store(new Uint8Array(first.buffer, first.offset + first.filled, spare).slice());
      this.#completeTargets([this.#targets.shift()!]);
    }
    this.pullIfNeeded();
  }
}

function resultOf({ View, buffer, offset, filled, elementSize }: Target): ArrayBufferView {
  return new View(takeBuffer(buffer), offset, filled / elementSize);
}

const requestOf = (face: unknown): FillRequest => coreOf(face, FillRequest, "ReadableStreamBYOBRequest");

function answer(face: unknown, view: ArrayBufferView | null, respond: (source: ByteSource) => void): void {
  const { source } = requestOf(face);
  if (!source) throw new InvalidState("This BYOB request has been invalidated");
  assertView(view, "view");
  if ((view.buffer as ArrayBuffer).detached) throw new InvalidState("Viewed ArrayBuffer is detached");
  respond(source);
}

export class ReadableStreamBYOBRequest {
  constructor() {
    throw new ERR_ILLEGAL_CONSTRUCTOR();
  }

  get view(): Uint8Array<ArrayBuffer> | null {
    return requestOf(this).view;
  }

  respond(bytesWritten: number): void {
    answer(this, requestOf(this).view, (source) => source.respond(Math.trunc(bytesWritten)));
  }

  respondWithNewView(view: ArrayBufferView): void {
    answer(this, view, (source) => source.respond(view.byteLength, view));
  }
}

const sourceOf = (face: unknown): ByteSource => coreOf(face, ByteSource, "ReadableByteStreamController");

function assertOpen(source: ByteSource): void {
  if (source.isCloseRequested) throw new InvalidState("Controller is already closed");
  if (source.state !== "readable") throw new InvalidState("ReadableStream is already closed");
}

export class ReadableByteStreamController {
  constructor() {
    throw new ERR_ILLEGAL_CONSTRUCTOR();
  }

  get byobRequest(): ReadableStreamBYOBRequest | null {
    return sourceOf(this).request?.face ?? null;
  }

  get desiredSize(): number | null {
    return sourceOf(this).desiredSize;
  }

  close(): void {
    assertOpen(sourceOf(this));
    sourceOf(this).close();
  }

  enqueue(chunk: ArrayBufferView): void {
    const source = sourceOf(this);
    assertView(chunk);
    if (chunk.buffer.byteLength === 0 || chunk.byteLength === 0)
      throw new InvalidState("chunk ArrayBuffer is zero-length or detached");
    assertOpen(source);
    source.enqueue(chunk);
  }

  error(reason: unknown = undefined): void {
    sourceOf(this).error(reason);
  }
}

shapeAsWebInterface(ReadableStreamBYOBRequest);
shapeAsWebInterface(ReadableByteStreamController);
inspectAs(ReadableStreamBYOBRequest, (face) => ({ view: face.view, controller: requestOf(face).source?.controller }));
inspectAs(ReadableByteStreamController, () => ({}));
