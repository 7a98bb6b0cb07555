// New DSA and Diffie-Hellman keys.

import { power } from "binding:keys";
import { fromBigInt, toBigInt, toBytes } from "internal/crypto/bytes";
import { drawSecret, newPrime, standardPrime } from "internal/crypto/dh";
import { ERR_CRYPTO_UNSUPPORTED_OPERATION, opensslError } from "internal/crypto/errors";
import { type KeyData, keyInField } from "internal/crypto/key_data";
import { randomPrime } from "internal/crypto/prime";
import { randomBytes } from "internal/crypto/random";
import { ERR_MISSING_OPTION, ERR_INCOMPATIBLE_OPTION_PAIR } from "internal/errors";
import { assertInt32, assertString, assertUint32 } from "internal/validate";

type Options = Record<string, unknown>;

function generateDsa(bits: number, divisorBits: number): KeyData {
  if (bits < 512 || bits > 10_000 || ![160, 224, 256].includes(divisorBits))
    throw new ERR_CRYPTO_UNSUPPORTED_OPERATION("A DSA key has 512 to 10000 bits, and a divisor of 160, 224 or 256");
  const q = randomPrime(divisorBits, false);
  const p = randomPrime(bits, false, 2n * q, 1n);
  let g = 1n;
  for (let base = 2n; g === 1n; base++) g = toBigInt(power(fromBigInt(base), fromBigInt((p - 1n) / q), fromBigInt(p))!);
  const secret = (toBigInt(randomBytes(divisorBits / 8 + 8)) % (q - 1n)) + 1n;
  return keyInField(
    "dsa",
    [p, q, g].map((number) => fromBigInt(number)),
    fromBigInt(secret),
  );
}

export function dsaGenerator({ modulusLength, divisorLength }: Options): () => KeyData {
  assertUint32(modulusLength, "options.modulusLength");
  const divisorBits = divisorLength ?? (modulusLength < 2048 ? 160 : 224);
  assertInt32(divisorBits, "options.divisorLength", 0);
  return () => generateDsa(modulusLength, divisorBits);
}

function generateDh(prime: bigint, generator: number, isStandard = false): KeyData {
  if (prime >> 511n === 0n) throw opensslError("modulus too small");
  if (generator < 2) throw opensslError("bad generator");
  return keyInField(
    "dh",
    [fromBigInt(prime), fromBigInt(BigInt(generator))],
    fromBigInt(drawSecret(prime, isStandard)),
  );
}

export function dhGenerator(options: Options): () => KeyData {
  const { group, prime, primeLength } = options;
  for (const [first, second] of [
    ["group", "prime"],
    ["group", "primeLength"],
    ["group", "generator"],
    ["prime", "primeLength"],
  ])
    if (options[first] != null && options[second] != null) throw new ERR_INCOMPATIBLE_OPTION_PAIR(first, second);
  if (group != null) {
    assertString(group, "options.group");
    const known = standardPrime(group);
    return () => generateDh(known, 2, true);
  }
  if (prime == null && primeLength == null)
    throw new ERR_MISSING_OPTION("At least one of the group, prime, or primeLength options");
  const [bits, generator] = [primeLength ?? 0, options.generator ?? 2];
  const given = prime == null ? undefined : toBigInt(toBytes(prime, "options.prime"));
  assertInt32(bits, "options.primeLength", 0);
  assertInt32(generator, "options.generator", 0);
  return () => generateDh(given ?? newPrime(bits), generator);
}
