// Diffie-Hellman over a prime field.

import * as binding from "binding:keys";
import type { Buffer } from "internal/buffer";
import { normalizeEncoding } from "internal/buffer/encodings";
import { fromBigInt, isBinary, SOURCE_TYPES, toBigInt, toBytes, toOutput } from "internal/crypto/bytes";
import { constants } from "internal/crypto/constants";
import {
  ERR_CRYPTO_INVALID_KEYLEN,
  ERR_CRYPTO_INVALID_STATE,
  ERR_CRYPTO_OPERATION_FAILED,
  opensslError,
} from "internal/crypto/errors";
import { groupPrime } from "internal/crypto/groups";
import { randomPrime } from "internal/crypto/prime";
import { randomBytes } from "internal/crypto/random";
import { defineError, ERR_INVALID_ARG_TYPE } from "internal/errors";
import { es5Class } from "internal/es5_class";
import { assertInt32, assertString } from "internal/validate";

const ERR_CRYPTO_UNKNOWN_DH_GROUP = defineError("ERR_CRYPTO_UNKNOWN_DH_GROUP", Error, "Unknown DH group");
const MIN_BITS = 512;
/** In a standard group, an exponent this long is as strong as the group. */
const SHORT_SECRET_BYTES = 64;
const kGroup = Symbol("group");

interface Group {
  prime: bigint;
  generator: bigint;
  isStandard: boolean;
  secret?: bigint;
  share?: bigint;
}

export function standardPrime(name: string): bigint {
  const prime = groupPrime(name);
  if (!prime) throw new ERR_CRYPTO_UNKNOWN_DH_GROUP();
  return prime;
}

/** A safe prime in whose group 2 has a prime order. */
export function newPrime(bits: number): bigint {
  if (bits < MIN_BITS) throw opensslError("modulus too small");
  return randomPrime(bits, true, 24n, 23n);
}

export const drawSecret = (prime: bigint, isStandard: boolean): bigint =>
  (toBigInt(randomBytes(isStandard ? SHORT_SECRET_BYTES : fromBigInt(prime).length + 8)) % (prime - 3n)) + 2n;

function power(base: bigint, { prime, secret }: Group): Uint8Array {
  const result = binding.power(fromBigInt(base), fromBigInt(secret!), fromBigInt(prime));
  if (!result) throw new ERR_CRYPTO_OPERATION_FAILED("Key generation failed");
  return result;
}

function show(number: bigint | undefined, name: string, encoding: unknown): Buffer | string {
  if (number === undefined) throw new ERR_CRYPTO_INVALID_STATE(`No ${name} key - did you forget to generate one?`);
  return toOutput(fromBigInt(number), encoding);
}

class Base {
  declare [kGroup]: Group;

  get verifyError(): number {
    const { prime, isStandard } = this[kGroup];
    if (isStandard || binding.isPrime(fromBigInt(prime), true)) return 0;
    return binding.isPrime(fromBigInt(prime), false)
      ? constants.DH_CHECK_P_NOT_SAFE_PRIME
      : constants.DH_CHECK_P_NOT_PRIME;
  }

  generateKeys(encoding?: unknown): Buffer | string {
    const group = this[kGroup];
    const { length } = fromBigInt(group.prime);
    group.secret ??= drawSecret(group.prime, group.isStandard);
    group.share = toBigInt(power(group.generator, group));
    return toOutput(fromBigInt(group.share, length), encoding);
  }

  computeSecret(other: unknown, inputEncoding?: unknown, outputEncoding?: unknown): Buffer | string {
    const group = this[kGroup];
    const share = toBigInt(toBytes(other, "key", inputEncoding));
    if (share < 2n || share > group.prime - 2n)
      throw new ERR_CRYPTO_INVALID_KEYLEN(`Supplied key is too ${share < 2n ? "small" : "large"}`);
    if (group.secret === undefined)
      throw new ERR_CRYPTO_INVALID_STATE("Cannot compute shared secret without a private key");
    return toOutput(power(share, group), outputEncoding);
  }

  getPrime(encoding?: unknown): Buffer | string {
    return show(this[kGroup].prime, "prime", encoding);
  }

  getGenerator(encoding?: unknown): Buffer | string {
    return show(this[kGroup].generator, "generator", encoding);
  }

  getPublicKey(encoding?: unknown): Buffer | string {
    return show(this[kGroup].share, "public", encoding);
  }

  getPrivateKey(encoding?: unknown): Buffer | string {
    return show(this[kGroup].secret, "private", encoding);
  }
}

class Members extends Base {
  setPublicKey(key: unknown, encoding?: unknown): this {
    this[kGroup].share = toBigInt(toBytes(key, "key", encoding));
    return this;
  }

  setPrivateKey(key: unknown, encoding?: unknown): this {
    this[kGroup].secret = toBigInt(toBytes(key, "key", encoding));
    return this;
  }
}

/** `(sizeOrPrime[, primeEncoding][, generator][, generatorEncoding])`. */
function parseGroup([given, ...rest]: unknown[]): Group {
  if (typeof given === "number") assertInt32(given, "sizeOrKey");
  else if (typeof given !== "string" && !isBinary(given))
    throw new ERR_INVALID_ARG_TYPE("sizeOrKey", ["number", ...SOURCE_TYPES], given);
  const hasEncoding = !rest[0] || rest[0] === "buffer" || (typeof rest[0] === "string" && !!normalizeEncoding(rest[0]));
  const [encoding, base, baseEncoding] = hasEncoding ? rest : [undefined, ...rest];
  if (typeof base === "number") assertInt32(base, "generator");
  else if (base && typeof base !== "string" && !isBinary(base))
    throw new ERR_INVALID_ARG_TYPE("generator", ["number", ...SOURCE_TYPES], base);
  const generator = !base
    ? 2n
    : typeof base === "number"
      ? BigInt(base)
      : toBigInt(toBytes(base, "generator", baseEncoding));
  if (generator < 2n) throw opensslError("bad generator");
  const prime = typeof given === "number" ? newPrime(given) : toBigInt(toBytes(given, "key", encoding || undefined));
  return { prime, generator, isStandard: false };
}

export const DiffieHellman = es5Class(Members, function DiffieHellman(...args: unknown[]): unknown {
  if (!((this as unknown) instanceof Members)) return Reflect.construct(DiffieHellman, args);
  return void (this[kGroup] = parseGroup(args));
});

export const DiffieHellmanGroup = es5Class(class extends Base {}, function DiffieHellmanGroup(name: unknown): unknown {
  if (!((this as unknown) instanceof Base)) return Reflect.construct(DiffieHellmanGroup, [name]);
  assertString(name, "name");
  return void (this[kGroup] = { prime: standardPrime(name), generator: 2n, isStandard: true });
});
