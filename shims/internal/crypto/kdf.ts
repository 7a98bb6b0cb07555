// PBKDF2, scrypt, HKDF and Argon2.

import { derive } from "binding:ciphers";
import { asBuffer, type Buffer } from "internal/buffer";
import { bothForms, toArrayBuffer, toBytes } from "internal/crypto/bytes";
import { digestOf, knownHash } from "internal/crypto/digests";
import { ERR_CRYPTO_INVALID_KEYLEN, ERR_CRYPTO_OPERATION_FAILED } from "internal/crypto/errors";
import { secretOf } from "internal/crypto/key_object";
import { defineError, ERR_INCOMPATIBLE_OPTION_PAIR, ERR_OUT_OF_RANGE } from "internal/errors";
import {
  assertInt32,
  assertInteger,
  assertObject,
  assertOneOf,
  assertString,
  assertUint32,
  UINT32_MAX,
} from "internal/validate";

const ERR_CRYPTO_INVALID_SCRYPT_PARAMS = defineError(
  "ERR_CRYPTO_INVALID_SCRYPT_PARAMS",
  RangeError,
  (why: string) => `Invalid scrypt params: ${why}`,
);
const MAX_INFO = 1024;

export function deriveBytes(name: string, inputs: Uint8Array[], numbers: number[], length: number): Buffer {
  const key = length === 0 ? new Uint8Array() : derive(name, inputs, numbers, length);
  if (!key) throw new ERR_CRYPTO_OPERATION_FAILED("Deriving bits failed");
  return asBuffer(key);
}

export const [pbkdf2, pbkdf2Sync] = bothForms("PBKDF2REQUEST", 4, (password, salt, iterations, length, digest) => {
  assertString(digest, "digest");
  const inputs = [toBytes(password, "password"), toBytes(salt, "salt")];
  assertInt32(iterations, "iterations", 1);
  assertInt32(length, "keylen", 0);
  const hash = knownHash(digest);
  return () => deriveBytes(hash, inputs, [iterations], length);
});

export const [scrypt, scryptSync] = bothForms("SCRYPTREQUEST", 3, (password, salt, length, given) => {
  const inputs = [toBytes(password, "password"), toBytes(salt, "salt")];
  assertInt32(length, "keylen", 0);
  const options = (given ?? {}) as Record<string, unknown>;
  const either = (short: string, long: string, usual: number): number => {
    if (options[short] !== undefined && options[long] !== undefined)
      throw new ERR_INCOMPATIBLE_OPTION_PAIR(short, long);
    const name = options[short] === undefined ? long : short;
    const value = options[name] === undefined ? usual : options[name];
    assertUint32(value, name);
    return value || usual;
  };
  const [cost, blockSize, lanes] = [
    either("N", "cost", 16384),
    either("r", "blockSize", 8),
    either("p", "parallelization", 1),
  ];
  const { maxmem = 0 } = options;
  assertInteger(maxmem, "maxmem", 0);
  const logCost = Math.log2(cost);
  if (cost < 2 || !Number.isInteger(logCost))
    throw new ERR_CRYPTO_INVALID_SCRYPT_PARAMS("the cost must be a power of two");
  if (
    logCost >= 16 * blockSize ||
    lanes * blockSize >= 2 ** 30 ||
    128 * blockSize * (cost + lanes + 2) > (maxmem || 32 << 20)
  ) {
    throw new ERR_CRYPTO_INVALID_SCRYPT_PARAMS("error:030000AC:digital envelope routines::memory limit exceeded");
  }
  return () => deriveBytes("scrypt", inputs, [logCost, blockSize, lanes], length);
});

export function prepareHkdf(
  hash: string,
  secret: Uint8Array,
  salt: Uint8Array,
  info: Uint8Array,
  length: number,
): () => Buffer {
  if (length > 255 * digestOf(hash, []).length) throw new ERR_CRYPTO_INVALID_KEYLEN();
  return () => deriveBytes(hash, [secret, salt, info], [], length);
}

export const [hkdf, hkdfSync] = bothForms("DERIVEBITSREQUEST", 5, (digest, key, givenSalt, givenInfo, length) => {
  assertString(digest, "digest");
  const [secret, salt, info] = [secretOf(key, "ikm"), toBytes(givenSalt, "salt"), toBytes(givenInfo, "info")];
  assertInteger(length, "length", 0);
  if (info.length > MAX_INFO)
    throw new ERR_OUT_OF_RANGE("info", `must not contain more than ${MAX_INFO} bytes`, info.length);
  const expand = prepareHkdf(knownHash(digest), secret, salt, info, length);
  return () => toArrayBuffer(expand());
});

const ARGON2_VARIANTS = ["argon2d", "argon2i", "argon2id"];

export const [argon2, argon2Sync] = bothForms("ARGON2REQUEST", 2, (algorithm, parameters) => {
  assertString(algorithm, "algorithm");
  assertOneOf(algorithm, "algorithm", ARGON2_VARIANTS);
  assertObject(parameters, "parameters");
  const { message, nonce, secret = "", associatedData = "", parallelism, tagLength, memory, passes } = parameters;
  const inputs = Object.entries({ message, nonce, secret, associatedData }).map(([name, value]) =>
    toBytes(value, `parameters.${name}`),
  );
  assertInteger(inputs[1].length, "parameters.nonce.byteLength", 8, UINT32_MAX);
  assertInteger(parallelism, "parameters.parallelism", 1, 2 ** 24 - 1);
  assertInteger(tagLength, "parameters.tagLength", 4, UINT32_MAX);
  assertInteger(memory, "parameters.memory", 8 * parallelism, UINT32_MAX);
  assertUint32(passes, "parameters.passes", 1);
  return () =>
    deriveBytes("argon2", inputs, [ARGON2_VARIANTS.indexOf(algorithm), memory, passes, parallelism], tagLength);
});
