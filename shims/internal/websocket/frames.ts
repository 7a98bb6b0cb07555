// WebSocket frames, as a client writes and reads them (RFC 6455, section 5).

import { mask } from "binding:http";
import crypto from "crypto";
import { Buffer } from "internal/buffer";

export const CONTINUATION = 0;
export const TEXT = 1;
export const BINARY = 2;
export const CLOSE = 8;
export const PING = 9;
export const PONG = 10;

const FINAL = 0x80;
const MASKED = 0x80;
const LONGEST_CONTROL = 125;
const LONGEST_MESSAGE = 128 * 1024 * 1024;

export class ProtocolError extends Error {
  readonly closeCode: number;

  constructor(message: string, closeCode = 1002) {
    super(message);
    this.closeCode = closeCode;
  }
}

export function encodeFrame(opcode: number, payload: Uint8Array): Buffer {
  const { length } = payload;
  const lengthBytes = length < 126 ? 0 : length < 65_536 ? 2 : 8;
  const start = 2 + lengthBytes + 4;
  const frame = Buffer.alloc(start + length);
  frame[0] = FINAL | opcode;
  frame[1] = MASKED | (lengthBytes === 0 ? length : lengthBytes === 2 ? 126 : 127);
  if (lengthBytes === 2) frame.writeUInt16BE(length, 2);
  if (lengthBytes === 8) frame.writeUIntBE(length, 4, 6);
  frame.set(crypto.randomBytes(4), start - 4);
  frame.set(payload, start);
  mask(frame.subarray(start), frame.readUInt32BE(start - 4));
  return frame;
}

/** Joins a server's frames into messages. */
export class FrameReader {
  #chunks: Buffer[] = [];
  /** How many more bytes must come before another look is worth it. */
  #missing = 2;
  #fragments: Buffer[] = [];
  #fragmentBytes = 0;
  #opcode: number | undefined;

  /** Throws a `ProtocolError` after the messages that came before it. */
  *read(chunk: Buffer): Generator<[opcode: number, payload: Buffer]> {
    this.#chunks.push(chunk);
    if ((this.#missing -= chunk.length) > 0) return;
    let rest = Buffer.concat(this.#chunks);
    for (;;) {
      const [start, end] = this.#measure(rest);
      this.#chunks = [rest];
      if ((this.#missing = end - rest.length) > 0) return;
      const message = this.#accept(rest[0] & 0x0f, (rest[0] & FINAL) !== 0, rest.subarray(start, end));
      rest = rest.subarray(end);
      if (message) yield message;
    }
  }

  /** Where the first frame's payload starts and ends, as far as `bytes` tell. */
  #measure(bytes: Buffer): [start: number, end: number] {
    if (bytes.length < 2) return [2, 2];
    if (bytes[0] & 0x70) throw new ProtocolError("RSV1, RSV2, RSV3 must be clear");
    if (bytes[1] & MASKED) throw new ProtocolError("Frame cannot be masked");
    const start = bytes[1] < 126 ? 2 : bytes[1] === 126 ? 4 : 10;
    if (bytes.length < start) return [start, start];
    const length = start === 2 ? bytes[1] : start === 4 ? bytes.readUInt16BE(2) : Number(bytes.readBigUInt64BE(2));
    if (this.#fragmentBytes + length > LONGEST_MESSAGE) throw new ProtocolError("Message is larger than 128 MiB", 1009);
    return [start, start + length];
  }

  #accept(opcode: number, isFinal: boolean, payload: Buffer): [number, Buffer] | undefined {
    if (opcode > PONG || (opcode > BINARY && opcode < CLOSE)) throw new ProtocolError("Invalid opcode received");
    if (opcode >= CLOSE) {
      if (!isFinal || payload.length > LONGEST_CONTROL)
        throw new ProtocolError("Control frame either too large or fragmented");
      return [opcode, payload];
    }
    if ((opcode === CONTINUATION) !== (this.#opcode !== undefined))
      throw new ProtocolError("Unexpected continuation frame");
    this.#opcode ??= opcode;
    this.#fragments.push(payload);
    this.#fragmentBytes += payload.length;
    if (!isFinal) return undefined;
    const message: [number, Buffer] = [this.#opcode, Buffer.concat(this.#fragments.splice(0))];
    this.#opcode = undefined;
    this.#fragmentBytes = 0;
    return message;
  }
}
