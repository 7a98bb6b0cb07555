// Key wrap: AES (RFC 3394), AES with padding (RFC 5649) and Triple DES (RFC 3217). `undefined` is a refusal.

import * as binding from "binding:ciphers";
import { timingSafeEqual } from "binding:crypto";
import { Buffer } from "internal/buffer";
import { fromBigInt, NO_BYTES } from "internal/crypto/bytes";
import { digestOf } from "internal/crypto/digests";
import { randomBytes } from "internal/crypto/random";

type Wrap = (key: Uint8Array, iv: Uint8Array, encrypts: boolean, input: Uint8Array) => Buffer | undefined;

const HALF = 8;
const OUTER_DES_IV = Uint8Array.of(0x4a, 0xdd, 0xa2, 0x2c, 0x79, 0xe8, 0x21, 0x05);

function run(
  kind: [string, string],
  key: Uint8Array,
  iv: Uint8Array,
  encrypts: boolean,
  ...parts: Uint8Array[]
): Buffer {
  const data = Buffer.concat(parts);
  binding.process(binding.create(kind, key, iv, 0, encrypts)!, data);
  return data;
}

const holdsHalves = ({ length }: Uint8Array, least: number): boolean => length % HALF === 0 && length >= least * HALF;

const aes: Wrap = (key, iv, encrypts, input) => {
  if (!holdsHalves(input, encrypts ? 2 : 3)) return undefined;
  const output = run(["aes", "wrap"], key, NO_BYTES, encrypts, encrypts ? iv : NO_BYTES, input);
  if (encrypts) return output;
  return timingSafeEqual(output.subarray(0, HALF), iv) ? output.subarray(HALF) : undefined;
};

const paddedAes: Wrap = (key, iv, encrypts, input) => {
  const frame = (text: Uint8Array): Buffer =>
    Buffer.concat([iv, fromBigInt(BigInt(text.length), 4), text, new Uint8Array(-text.length & (HALF - 1))]);
  const data = encrypts ? frame(input) : input;
  if (!holdsHalves(data, 2)) return undefined;
  const output = run(["aes", data.length === 2 * HALF ? "ecb" : "wrap"], key, NO_BYTES, encrypts, data);
  if (encrypts) return output;
  const text = output.subarray(HALF, HALF + output.readUInt32BE(4));
  const expected = frame(text);
  return expected.length === output.length && timingSafeEqual(expected, output) ? text : undefined;
};

const tripleDes: Wrap = (key, _iv, encrypts, input) => {
  if (!holdsHalves(input, encrypts ? 1 : 3)) return undefined;
  const cbc = (iv: Uint8Array, ...parts: Uint8Array[]): Buffer => run(["des", "cbc"], key, iv, encrypts, ...parts);
  const checksumOf = (text: Uint8Array): Uint8Array => digestOf("sha1", [text]).subarray(0, HALF);
  if (encrypts) {
    const iv = randomBytes(HALF);
    return cbc(OUTER_DES_IV, Buffer.concat([iv, cbc(iv, input, checksumOf(input))]).toReversed());
  }
  const inner = cbc(OUTER_DES_IV, input).toReversed();
  const opened = cbc(inner.subarray(0, HALF), inner.subarray(HALF));
  const text = opened.subarray(0, -HALF);
  return timingSafeEqual(checksumOf(text), opened.subarray(-HALF)) ? text : undefined;
};

export const wrapOf = (family: string, ivLength: number): Wrap =>
  family === "des" ? tripleDes : ivLength === HALF ? aes : paddedAes;
