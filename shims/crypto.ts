import * as binding from "binding:crypto";
import { isBinary } from "internal/crypto/bytes";
import { Cipheriv, Decipheriv, getCipherInfo, getCiphers } from "internal/crypto/cipher";
import { constants } from "internal/crypto/constants";
import { DiffieHellman, DiffieHellmanGroup } from "internal/crypto/dh";
import { diffieHellman, ECDH } from "internal/crypto/ecdh";
import { ERR_CRYPTO_UNSUPPORTED_OPERATION } from "internal/crypto/errors";
import { Hash, hash, Hmac } from "internal/crypto/hash";
import { argon2, argon2Sync, hkdf, hkdfSync, pbkdf2, pbkdf2Sync, scrypt, scryptSync } from "internal/crypto/kdf";
import { CURVES } from "internal/crypto/key_data";
import { createPrivateKey, createPublicKey, createSecretKey, KeyObject } from "internal/crypto/key_object";
import { generateKey, generateKeyPair, generateKeyPairSync, generateKeySync } from "internal/crypto/keygen";
import { checkPrime, checkPrimeSync, generatePrime, generatePrimeSync } from "internal/crypto/prime";
import * as random from "internal/crypto/random";
import * as rsaCipher from "internal/crypto/rsa_cipher";
import { Sign, sign, Verify, verify } from "internal/crypto/sign";
import { Certificate } from "internal/crypto/spkac";
import { webcrypto } from "internal/crypto/web";
import { X509Certificate } from "internal/crypto/x509";
import { defineHidden } from "internal/define";
import { defineError, ERR_INVALID_ARG_TYPE } from "internal/errors";
import { getOption } from "internal/options";
import { unavailableFunctions } from "internal/unavailable";
import { deprecate } from "internal/util/deprecate";

const ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH = defineError(
  "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH",
  RangeError,
  "Input buffers must have the same byte length",
);

function assertBytes(value: unknown, name: string): asserts value is ArrayBufferView | ArrayBufferLike {
  if (isBinary(value)) return;
  throw new ERR_INVALID_ARG_TYPE(name, ["ArrayBuffer", "Buffer", "TypedArray", "DataView"], value);
}

function timingSafeEqual(left: unknown, right: unknown): boolean {
  assertBytes(left, "buf1");
  assertBytes(right, "buf2");
  if (left.byteLength !== right.byteLength) throw new ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH();
  return binding.timingSafeEqual(left, right);
}

/** Packages look for these before they sign. */
const RSA_HASH_NAMES = ["MD5", "SHA1", "SHA224", "SHA256", "SHA384", "SHA512"].map((name) => `RSA-${name}`);

function setFips(isOn: unknown): void {
  if (isOn) throw new ERR_CRYPTO_UNSUPPORTED_OPERATION("nodecell has no FIPS mode");
}

/** A plain function, since programs call these with `new` too. */
function factoryOf<Args extends unknown[], T>(Class: new (...args: Args) => T): (...args: Args) => T {
  return function (...args) {
    return new Class(...args);
  };
}

const crypto = {
  Certificate,
  Cipheriv,
  createCipheriv: factoryOf(Cipheriv),
  Decipheriv,
  createDecipheriv: factoryOf(Decipheriv),
  DiffieHellman,
  createDiffieHellman: factoryOf(DiffieHellman),
  DiffieHellmanGroup,
  createDiffieHellmanGroup: factoryOf(DiffieHellmanGroup),
  ECDH,
  createECDH: factoryOf(ECDH),
  Hash: deprecate(Hash, "crypto.Hash constructor is deprecated.", "DEP0179"),
  createHash: factoryOf(Hash),
  Hmac: deprecate(Hmac, "crypto.Hmac constructor is deprecated.", "DEP0181"),
  createHmac: factoryOf(Hmac),
  Sign,
  createSign: factoryOf(Sign),
  Verify,
  createVerify: factoryOf(Verify),
  ...random,
  ...rsaCipher,
  ...unavailableFunctions("crypto", ["decapsulate", "encapsulate", "setEngine"]),
  argon2,
  argon2Sync,
  checkPrime,
  checkPrimeSync,
  constants,
  createPrivateKey,
  createPublicKey,
  createSecretKey,
  diffieHellman,
  generateKey,
  generateKeyPair,
  generateKeyPairSync,
  generateKeySync,
  generatePrime,
  generatePrimeSync,
  getCipherInfo,
  getCiphers,
  getCurves: (): string[] => Object.keys(CURVES),
  getDiffieHellman: (name: unknown) => new DiffieHellmanGroup(name),
  getFips: (): number => 0,
  getHashes: (): string[] => [...binding.HASH_NAMES, ...RSA_HASH_NAMES].sort(),
  hash,
  hkdf,
  hkdfSync,
  KeyObject,
  pbkdf2,
  pbkdf2Sync,
  scrypt,
  scryptSync,
  secureHeapUsed: () => ({ total: 0, used: 0, utilization: NaN, min: 2 }),
  setFips,
  sign,
  subtle: webcrypto.subtle,
  timingSafeEqual,
  verify,
  webcrypto,
  X509Certificate,
};
defineHidden(crypto, { fips: 0 });
for (const name of ["prng", "pseudoRandomBytes", "rng"]) {
  const deprecated = deprecate(random.randomBytes, `crypto.${name} is deprecated.`, "DEP0115");
  Object.defineProperty(crypto, name, {
    configurable: true,
    get: () => (getOption("--pending-deprecation") ? deprecated : random.randomBytes),
    set(value: unknown) {
      Object.defineProperty(crypto, name, { value, writable: true, enumerable: true });
    },
  });
}

export default crypto;
