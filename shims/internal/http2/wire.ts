// HTTP/2's frames on a socket (RFC 9113, sections 4 and 6).

import * as hpack from "binding:hpack";
import { Buffer } from "internal/buffer";
import { CODES } from "internal/http2/constants";
import { Violation } from "internal/http2/errors";
import type { FieldList } from "internal/http2/headers";
import { DEFAULT_FRAME_SIZE } from "internal/http2/settings";
import type { Socket } from "internal/net/socket";
import { setImmediate } from "internal/timers";

export const TYPES = {
  DATA: 0,
  HEADERS: 1,
  PRIORITY: 2,
  RST_STREAM: 3,
  SETTINGS: 4,
  PUSH_PROMISE: 5,
  PING: 6,
  GOAWAY: 7,
  WINDOW_UPDATE: 8,
  CONTINUATION: 9,
  ALTSVC: 10,
  ORIGIN: 12,
};
export const END_STREAM = 1;
export const ACK = 1;
export const END_HEADERS = 4;
const PADDED = 8;
const HAS_PRIORITY = 32;

export const PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
const HEADER_BYTES = 9;
const MOST_CONTINUATIONS = 64;

export interface Frame {
  type: number;
  flags: number;
  id: number;
  /** Without padding and priority, and with a header block's continuations joined. */
  payload: Buffer;
  /** What counts against flow control. */
  length: number;
}

export function uint32s(...values: number[]): Buffer {
  const bytes = Buffer.alloc(4 * values.length);
  for (const [index, value] of values.entries()) bytes.writeUInt32BE(value, 4 * index);
  return bytes;
}

function trim({ type, flags, payload }: Frame): Buffer {
  if (type !== TYPES.DATA && type !== TYPES.HEADERS && type !== TYPES.PUSH_PROMISE) return payload;
  const start = (flags & PADDED ? 1 : 0) + (type === TYPES.HEADERS && flags & HAS_PRIORITY ? 5 : 0);
  const end = payload.length - (flags & PADDED ? (payload[0] ?? 1) : 0);
  if (end < start) throw new Violation(CODES.PROTOCOL_ERROR);
  return payload.subarray(start, end);
}

export class FrameReader {
  maxFrameSize = DEFAULT_FRAME_SIZE;
  #rest: Buffer = Buffer.alloc(0);
  #awaitsPreface: boolean;
  /** A header block that has not ended. */
  #open: { frame: Frame; parts: Buffer[] } | undefined;

  constructor(isServer: boolean) {
    this.#awaitsPreface = isServer;
  }

  /** Throws a `Violation` after the frames that came before it. */
  *read(chunk: Buffer): Generator<Frame> {
    this.#rest = this.#rest.length === 0 ? chunk : Buffer.concat([this.#rest, chunk]);
    if (this.#awaitsPreface) {
      if (!PREFACE.startsWith(this.#rest.toString("latin1", 0, PREFACE.length))) {
        throw new Violation(CODES.PROTOCOL_ERROR, "Received bad client magic byte string");
      }
      if (this.#rest.length < PREFACE.length) return;
      this.#rest = this.#rest.subarray(PREFACE.length);
      this.#awaitsPreface = false;
    }
    for (let bytes; (bytes = this.#rest).length >= HEADER_BYTES;) {
      const length = bytes.readUIntBE(0, 3);
      if (length > this.maxFrameSize) throw new Violation(CODES.FRAME_SIZE_ERROR);
      if (bytes.length < HEADER_BYTES + length) return;
      this.#rest = bytes.subarray(HEADER_BYTES + length);
      const payload = bytes.subarray(HEADER_BYTES, HEADER_BYTES + length);
      const frame = this.#join({
        type: bytes[3],
        flags: bytes[4],
        id: bytes.readUInt32BE(5) & 0x7fff_ffff,
        payload,
        length,
      });
      if (frame) yield frame;
    }
  }

  #join(frame: Frame): Frame | undefined {
    const open = this.#open;
    if ((frame.type === TYPES.CONTINUATION) !== (open !== undefined) || (open && open.frame.id !== frame.id)) {
      throw new Violation(CODES.PROTOCOL_ERROR);
    }
    frame.payload = trim(frame);
    if (!open && frame.type !== TYPES.HEADERS && frame.type !== TYPES.PUSH_PROMISE) return frame;
    const block = (this.#open ??= { frame, parts: [] });
    if (block.parts.push(frame.payload) > MOST_CONTINUATIONS) throw new Violation(CODES.ENHANCE_YOUR_CALM);
    if ((frame.flags & END_HEADERS) === 0) return undefined;
    this.#open = undefined;
    return { ...block.frame, flags: block.frame.flags | END_HEADERS, payload: Buffer.concat(block.parts) };
  }
}

/** Gathers the frames of one turn of the loop into one write. */
export class FrameWriter {
  /** The peer's. */
  maxFrameSize = DEFAULT_FRAME_SIZE;
  #socket: Socket | undefined;
  #parts: Uint8Array[] = [];
  #callbacks: (() => void)[] = [];

  constructor(isServer: boolean) {
    if (!isServer) this.#parts.push(Buffer.from(PREFACE));
  }

  /** Until then, frames wait. */
  start(socket: Socket): void {
    this.#socket = socket;
    setImmediate(() => this.flush());
  }

  frame(type: number, flags: number, id: number, payload: Uint8Array = new Uint8Array(), done?: () => void): void {
    const header = Buffer.allocUnsafe(HEADER_BYTES);
    header.writeUInt32BE(payload.length * 256 + type, 0);
    header[4] = flags;
    header.writeUInt32BE(id, 5);
    if (this.#parts.length === 0) setImmediate(() => this.flush());
    this.#parts.push(header, payload);
    if (done) this.#callbacks.push(done);
  }

  /** With `promisedId`, a push promise. */
  headers(id: number, fields: FieldList, endsStream: boolean, promisedId?: number): void {
    const encoded = hpack.encode(fields, fields.sensitive ?? []);
    const block = promisedId ? Buffer.concat([uint32s(promisedId), encoded]) : encoded;
    let [type, flags] = [promisedId ? TYPES.PUSH_PROMISE : TYPES.HEADERS, endsStream ? END_STREAM : 0];
    for (let at = 0; at === 0 || at < block.length; at += this.maxFrameSize) {
      const isLast = at + this.maxFrameSize >= block.length;
      this.frame(type, flags | (isLast ? END_HEADERS : 0), id, block.subarray(at, at + this.maxFrameSize));
      [type, flags] = [TYPES.CONTINUATION, 0];
    }
  }

  flush(): void {
    if (!this.#socket || this.#parts.length === 0) return;
    const bytes = Buffer.concat(this.#parts.splice(0));
    const callbacks = this.#callbacks.splice(0);
    const done = (): void => callbacks.forEach((callback) => callback());
    if (this.#socket.writable) this.#socket.write(bytes, done);
    else done();
  }
}
