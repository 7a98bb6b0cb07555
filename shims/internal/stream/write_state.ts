import { type Done, type SideOptionNames, SideState, type StreamOptions } from "internal/stream/state";

const DUPLEX_OPTIONS: SideOptionNames = { objectMode: "writableObjectMode", highWaterMark: "writableHighWaterMark" };

export interface PendingWrite {
  chunk: unknown;
  encoding: string;
  callback: Done;
}

export class WritableState extends SideState {
  decodeStrings = true;
  /** Writes that wait their turn, from `bufferedIndex` on. */
  buffered: PendingWrite[] = [];
  bufferedIndex = 0;
  bufferProcessing = false;
  corked = 0;
  /** `_write` or `_writev` has not called back yet; then the size and callback of what it was given. */
  writing = false;
  writelen = 0;
  writecb: Done | null = null;
  /** What `_write` calls back. */
  onwrite: Done;
  /** Callbacks of writes, `_final` and `finish` that are still to come. */
  pendingcb = 0;
  /** Writes in a row that ended at once and share a callback, which one tick serves. */
  afterWriteTickInfo: { callback: Done; count: number } | null = null;
  needDrain = false;
  ending = false;
  finalCalled = false;
  prefinished = false;
  finished = false;
  /** The callbacks given to `end`. */
  endCallbacks: Done[] | null = null;
  /** Set only when the side is turned off from outside. */
  declare writable?: boolean;

  constructor(
    options: (StreamOptions<never> & { decodeStrings?: boolean }) | undefined,
    onwrite: Done,
    isDuplex = false,
  ) {
    super(options, isDuplex ? DUPLEX_OPTIONS : undefined);
    if (options?.decodeStrings === false) this.decodeStrings = false;
    this.onwrite = onwrite;
  }

  getBuffer(): PendingWrite[] {
    return this.buffered.slice(this.bufferedIndex);
  }

  get bufferedRequestCount(): number {
    return this.buffered.length - this.bufferedIndex;
  }
}
