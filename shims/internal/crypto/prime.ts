// `generatePrime` and `checkPrime`.

import * as binding from "binding:keys";
import { bothForms, fromBigInt, isBinary, toArrayBuffer, toBigInt, toBytes } from "internal/crypto/bytes";
import { opensslError, orThrow } from "internal/crypto/errors";
import { randomBytes } from "internal/crypto/random";
import { ERR_INVALID_ARG_TYPE, ERR_OUT_OF_RANGE } from "internal/errors";
import { assertBoolean, assertInt32, assertObject } from "internal/validate";

const ATTEMPTS = 10_000;
/** Below this, sieving costs more than it saves. */
const SIEVED_SAFE_BITS = 256;

function toNumber(value: unknown, name: string): bigint {
  if (isBinary(value)) return toBigInt(toBytes(value, name));
  if (typeof value !== "bigint")
    throw new ERR_INVALID_ARG_TYPE(name, ["ArrayBuffer", "TypedArray", "Buffer", "DataView", "bigint"], value);
  if (value < 0n) throw new ERR_OUT_OF_RANGE(name, ">= 0", value);
  return value;
}

/** With a `step`, one that leaves `remainder` when divided by it. */
export function randomPrime(bits: number, safe: boolean, step?: bigint, remainder = 0n): bigint {
  if (!step) {
    return safe && bits >= SIEVED_SAFE_BITS
      ? randomPrime(bits, safe, 12n, 11n)
      : toBigInt(orThrow(binding.randomPrime(bits, safe), "bits too small"));
  }
  const top = 1n << BigInt(bits - 1);
  // Several times the usual gap between two such primes.
  const stretch = Math.min(safe ? bits * bits : 16 * bits, 2 ** 22);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const draw = BigInt.asUintN(bits, toBigInt(randomBytes(Math.ceil(bits / 8)))) | top;
    const start = draw - (draw % step) + remainder;
    if (start < top || start >= 2n * top) continue;
    const count = Math.min(stretch, Number((2n * top - 1n - start) / step) + 1);
    const prime = binding.firstPrime(fromBigInt(start), fromBigInt(step), count, safe);
    if (prime) return toBigInt(prime);
  }
  throw opensslError("bits too small");
}

const outOfRange = (name: string): Error =>
  Object.assign(new ERR_OUT_OF_RANGE(name, "", 0), { message: `invalid ${name}` });

export const [generatePrime, generatePrimeSync] = bothForms("RANDOMPRIMEREQUEST", 1, (bits, options = {}) => {
  assertInt32(bits, "size", 1);
  assertObject(options, "options");
  const { safe = false, bigint = false, add, rem } = options;
  assertBoolean(safe, "options.safe");
  assertBoolean(bigint, "options.bigint");
  const step = add === undefined ? undefined : toNumber(add, "options.add");
  const remainder = rem === undefined ? (safe ? 3n : 1n) : toNumber(rem, "options.rem");
  if (step !== undefined && (step === 0n || step >> BigInt(bits) > 0n)) throw outOfRange("options.add");
  if (step !== undefined && rem !== undefined && remainder >= step) throw outOfRange("options.rem");
  return () => {
    const prime = randomPrime(bits, safe, step, remainder);
    return bigint ? prime : toArrayBuffer(fromBigInt(prime));
  };
});

export const [checkPrime, checkPrimeSync] = bothForms("CHECKPRIMEREQUEST", 1, (candidate, options = {}) => {
  const number = fromBigInt(toNumber(candidate, "candidate"));
  assertObject(options, "options");
  if (options.checks !== undefined) assertInt32(options.checks, "options.checks", 0);
  return () => binding.isPrime(number, false);
});
