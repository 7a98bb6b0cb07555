// What the reading and the writing side of a stream both track. Packages read these fields by name,
// through `_readableState` and `_writableState`.

import { Buffer } from "internal/buffer";
import { ERR_INVALID_ARG_VALUE, ERR_UNKNOWN_ENCODING } from "internal/errors";
import { assertInteger, type SignalLike } from "internal/validate";

/** Called when a step is over, with its error if it failed. */
export type Done = (error?: unknown) => void;

export interface StreamOptions<This> {
  objectMode?: boolean;
  readableObjectMode?: boolean;
  writableObjectMode?: boolean;
  highWaterMark?: number;
  readableHighWaterMark?: number;
  writableHighWaterMark?: number;
  defaultEncoding?: string;
  emitClose?: boolean;
  autoDestroy?: boolean;
  captureRejections?: boolean;
  signal?: SignalLike;
  construct?(this: This, done: Done): void;
  destroy?(this: This, error: unknown, done: Done): void;
}

const defaultMarks = { objects: 16, bytes: 64 * 1024 };

export function getDefaultHighWaterMark(objectMode?: boolean): number {
  return objectMode ? defaultMarks.objects : defaultMarks.bytes;
}

export function setDefaultHighWaterMark(objectMode: boolean, value: number): void {
  assertInteger(value, "value", 0);
  defaultMarks[objectMode ? "objects" : "bytes"] = value;
}

/** The names of the options that a duplex takes for one side alone. */
export interface SideOptionNames {
  objectMode: "readableObjectMode" | "writableObjectMode";
  highWaterMark: "readableHighWaterMark" | "writableHighWaterMark";
}

export class SideState {
  objectMode = false;
  highWaterMark = defaultMarks.bytes;
  defaultEncoding = "utf8";
  emitClose = true;
  autoDestroy = true;
  /** How much is buffered, in bytes, characters or objects. */
  length = 0;
  /** Whether `_read` or `_write` is on the stack, in which case events wait for the next tick. */
  sync = true;
  constructed = true;
  destroyed = false;
  /** Whether `_destroy` has called back. */
  closed = false;
  closeEmitted = false;
  errored: unknown = null;
  errorEmitted = false;
  /** No more data will be added. */
  ended = false;

  constructor(options: StreamOptions<never> | undefined | null, side: SideOptionNames | undefined) {
    if (!options) return;
    if (options.objectMode || (side && options[side.objectMode])) {
      this.objectMode = true;
      this.highWaterMark = defaultMarks.objects;
    }
    const mark = options.highWaterMark ?? (side && options[side.highWaterMark]);
    if (mark != null) {
      if (!Number.isInteger(mark) || mark < 0) {
        throw new ERR_INVALID_ARG_VALUE(`options.${side ? side.highWaterMark : "highWaterMark"}`, mark);
      }
      this.highWaterMark = mark;
    }
    if (options.emitClose === false) this.emitClose = false;
    if (options.autoDestroy === false) this.autoDestroy = false;
    const encoding = options.defaultEncoding;
    if (encoding != null && encoding !== "utf-8") {
      if (!Buffer.isEncoding(encoding)) throw new ERR_UNKNOWN_ENCODING(encoding);
      this.defaultEncoding = encoding;
    }
  }
}

export const CHUNK_TYPES = ["string", "Buffer", "TypedArray", "DataView"];
