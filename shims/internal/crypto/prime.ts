// `generatePrime` and `checkPrime`.

import * as binding from "binding:keys";
import { bothForms, fromBigInt, isBinary, toArrayBuffer, toBigInt, toBytes } from "internal/crypto/bytes";
import { opensslError, orThrow } from "internal/crypto/errors";
import { randomBytes } from "internal/crypto/random";
import { ERR_INVALID_ARG_TYPE, ERR_OUT_OF_RANGE } from "internal/errors";
import { assertBoolean, assertInt32, assertObject } from "internal/validate";

const ATTEMPTS = 10_000_000;

function toNumber(value: unknown, name: string): bigint {
  if (isBinary(value)) return toBigInt(toBytes(value, name));
  if (typeof value !== "bigint")
    throw new ERR_INVALID_ARG_TYPE(name, ["ArrayBuffer", "TypedArray", "Buffer", "DataView", "bigint"], value);
  if (value < 0n) throw new ERR_OUT_OF_RANGE(name, ">= 0", value);
  return value;
}

/** A prime that leaves `remainder` when divided by `step`. */
function findCongruentPrime(bits: number, safe: boolean, step: bigint, remainder: bigint): Uint8Array {
  const top = 1n << BigInt(bits - 1);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const draw = BigInt.asUintN(bits, toBigInt(randomBytes(Math.ceil(bits / 8)))) | top;
    const candidate = draw - (draw % step) + remainder;
    if (candidate >> BigInt(bits - 1) === 1n && binding.isPrime(fromBigInt(candidate), safe))
      return fromBigInt(candidate);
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
    const prime = step
      ? findCongruentPrime(bits, safe, step, remainder)
      : orThrow(binding.randomPrime(bits, safe), "bits too small");
    return bigint ? toBigInt(prime) : toArrayBuffer(prime);
  };
});

export const [checkPrime, checkPrimeSync] = bothForms("CHECKPRIMEREQUEST", 1, (candidate, options = {}) => {
  const number = fromBigInt(toNumber(candidate, "candidate"));
  assertObject(options, "options");
  if (options.checks !== undefined) assertInt32(options.checks, "options.checks", 0);
  return () => binding.isPrime(number, false);
});
