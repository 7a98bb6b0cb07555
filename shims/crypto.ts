import * as binding from "binding:crypto";
import { Hash, hash, Hmac } from "internal/crypto/hash";
import {
  getRandomValues,
  randomBytes,
  randomFill,
  randomFillSync,
  randomInt,
  randomUUID,
} from "internal/crypto/random";
import { webcrypto } from "internal/crypto/web";
import { defineError, ERR_INVALID_ARG_TYPE } from "internal/errors";
import { isAnyArrayBuffer } from "internal/util/types";

const ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH = defineError(
  "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH",
  RangeError,
  "Input buffers must have the same byte length",
);

function assertBytes(value: unknown, name: string): asserts value is ArrayBufferView | ArrayBufferLike {
  if (isAnyArrayBuffer(value) || ArrayBuffer.isView(value)) return;
  throw new ERR_INVALID_ARG_TYPE(name, ["ArrayBuffer", "Buffer", "TypedArray", "DataView"], value);
}

function timingSafeEqual(left: unknown, right: unknown): boolean {
  assertBytes(left, "buf1");
  assertBytes(right, "buf2");
  if (left.byteLength !== right.byteLength) throw new ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH();
  return binding.timingSafeEqual(left, right);
}

export default {
  createHash: (algorithm: unknown, options?: object) => new Hash(algorithm, options),
  createHmac: (algorithm: unknown, key: unknown, options?: object) => new Hmac(algorithm, key, options),
  getFips: (): number => 0,
  getHashes: (): string[] => binding.HASH_NAMES.toSorted(),
  getRandomValues,
  Hash,
  hash,
  Hmac,
  pseudoRandomBytes: randomBytes,
  randomBytes,
  randomFill,
  randomFillSync,
  randomInt,
  randomUUID,
  subtle: webcrypto.subtle,
  timingSafeEqual,
  webcrypto,
};
