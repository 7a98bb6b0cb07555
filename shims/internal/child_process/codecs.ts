// How the messages of an IPC channel are framed.

import { Buffer } from "internal/buffer";
import v8 from "v8";

export interface Codec {
  encode(message: unknown): string | Uint8Array;
  /** Returns the messages that `chunk` completes. */
  decode(chunk: Buffer): unknown[];
}

const NEWLINE = 10;
const LENGTH_BYTES = 4;

/** A line of JSON each. */
function jsonCodec(): Codec {
  let partial: Buffer[] = [];
  return {
    encode: (message) => `${JSON.stringify(message)}\n`,
    decode(chunk) {
      const end = chunk.lastIndexOf(NEWLINE);
      if (end < 0) {
        partial.push(chunk);
        return [];
      }
      const lines = Buffer.concat([...partial, chunk.subarray(0, end)])
        .toString()
        .split("\n");
      partial = [chunk.subarray(end + 1)];
      return lines.map((line) => JSON.parse(line));
    },
  };
}

/** A big-endian length, then V8's serialization. */
function advancedCodec(): Codec {
  let partial: Buffer[] = [];
  let missing = LENGTH_BYTES;
  return {
    encode(message) {
      const body = v8.serialize(message);
      const length = Buffer.allocUnsafe(LENGTH_BYTES);
      length.writeUInt32BE(body.length);
      return Buffer.concat([length, body]);
    },
    decode(chunk) {
      partial.push(chunk);
      if ((missing -= chunk.length) > 0) return [];
      const messages: unknown[] = [];
      let rest = Buffer.concat(partial);
      for (;;) {
        const end = LENGTH_BYTES + (rest.length < LENGTH_BYTES ? 0 : rest.readUInt32BE(0));
        if ((missing = end - rest.length) > 0) break;
        messages.push(v8.deserialize(rest.subarray(LENGTH_BYTES, end)));
        rest = rest.subarray(end);
      }
      partial = [rest];
      return messages;
    },
  };
}

export function codecFor(serialization: string | undefined): Codec {
  return serialization === "advanced" ? advancedCodec() : jsonCodec();
}
