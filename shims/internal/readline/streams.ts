// What `readline` needs of the streams that it is given, which are often only stand-ins.

import type { EventEmitter } from "internal/events/emitter";

export interface Input extends EventEmitter {
  pause(): unknown;
  resume(): unknown;
  isRaw?: boolean;
  setRawMode?(raw: boolean): unknown;
}

export interface Output extends EventEmitter {
  write(text: string, callback?: () => void): boolean;
  columns?: number;
  isTTY?: boolean;
}

export type Chunk = string | Uint8Array;
