// The reading side's state and its buffer.

import { Buffer } from "internal/buffer";
import type { Destination } from "internal/stream/legacy";
import { type SideOptionNames, SideState, type StreamOptions } from "internal/stream/state";
import { StringDecoder } from "string_decoder";

const DUPLEX_OPTIONS: SideOptionNames = { objectMode: "readableObjectMode", highWaterMark: "readableHighWaterMark" };

export class ReadableState extends SideState {
  /** Chunks that wait to be read, from `bufferIndex` on. */
  buffer: unknown[] = [];
  bufferIndex = 0;
  pipes: Destination[] = [];
  /** The destinations that have to drain before more flows: a set once there are several pipes. */
  awaitDrainWriters: Destination | Set<Destination> | null = null;
  /** `null` until a way of consuming is chosen. */
  flowing: boolean | null = null;
  /** Whether `pause` was called last, as opposed to `resume`. */
  paused = false;
  resumeScheduled = false;
  /** `_read` was called and has not pushed yet. */
  reading = false;
  /** A tick is scheduled that fills the buffer. */
  readingMore = false;
  /** The consumer found too little, and is owed a `readable` event. */
  needReadable = false;
  /** That event is scheduled, or was emitted and not yet answered with a read. */
  emittedReadable = false;
  readableListening = false;
  dataEmitted = false;
  endEmitted = false;
  decoder: StringDecoder | null = null;
  encoding: string | null = null;
  /** Set only when the side is turned off from outside. */
  declare readable?: boolean;

  constructor(options?: StreamOptions<never> & { encoding?: string | null }, _stream?: unknown, isDuplex = false) {
    super(options, isDuplex ? DUPLEX_OPTIONS : undefined);
    if (options?.encoding) {
      this.decoder = new StringDecoder(options.encoding);
      this.encoding = options.encoding;
    }
  }

  get pipesCount(): number {
    return this.pipes.length;
  }
}

type Piece = Buffer | string;

function takeChunk(state: ReadableState): unknown {
  const { buffer } = state;
  const chunk = buffer[state.bufferIndex];
  buffer[state.bufferIndex++] = undefined;
  if (state.bufferIndex === buffer.length) {
    buffer.length = state.bufferIndex = 0;
  } else if (state.bufferIndex > 1024 && state.bufferIndex * 2 > buffer.length) {
    buffer.splice(0, state.bufferIndex);
    state.bufferIndex = 0;
  }
  return chunk;
}

/** Takes one object, or `size` bytes or characters; with no `size`, all. The caller lowers `length`. */
export function takeFromBuffer(size: number, state: ReadableState): unknown {
  if (state.length === 0) return null;
  if (state.objectMode || (state.buffer[state.bufferIndex] as Piece).length === size) return takeChunk(state);
  const pieces: Piece[] = [];
  let wanted = size && size < state.length ? size : state.length;
  while (wanted > 0 && state.buffer.length > 0) {
    const next = state.buffer[state.bufferIndex] as Piece;
    if (next.length <= wanted) pieces.push(takeChunk(state) as Piece);
    else {
      pieces.push(next.slice(0, wanted));
      state.buffer[state.bufferIndex] = next.slice(wanted);
    }
    wanted -= next.length;
  }
  if (pieces.length === 1) return pieces[0];
  return state.decoder ? pieces.join("") : Buffer.concat(pieces as Buffer[]);
}

export function returnToBuffer(state: ReadableState, chunk: unknown): void {
  if (state.bufferIndex > 0) state.buffer[--state.bufferIndex] = chunk;
  else state.buffer.unshift(chunk);
}

/** Decodes from now on, starting with what is buffered. */
export function startDecoding(state: ReadableState, encoding: string): void {
  const decoder = new StringDecoder(encoding);
  const text = state.buffer
    .splice(0)
    .slice(state.bufferIndex)
    .map((chunk) => decoder.write(chunk as Buffer))
    .join("");
  if (text !== "") state.buffer.push(text);
  Object.assign(state, { decoder, encoding: decoder.encoding, bufferIndex: 0, length: text.length });
}
