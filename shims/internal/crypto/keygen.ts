// `generateKeyPair` and `generateKey`.

import { HASH_NAMES } from "binding:crypto";
import * as binding from "binding:keys";
import { defineHidden } from "internal/define";
import { bothForms, complete, fromBigInt, toBigInt } from "internal/crypto/bytes";
import { canonicalName, digestOf, knownHash } from "internal/crypto/digests";
import {
  ERR_CRYPTO_INVALID_DIGEST,
  ERR_CRYPTO_UNSUPPORTED_OPERATION,
  opensslError,
  orThrow,
} from "internal/crypto/errors";
import { dhGenerator, dsaGenerator } from "internal/crypto/field_keygen";
import {
  curveNamed,
  CURVES,
  type KeyData,
  keyFromScalar,
  type PssLimits,
  publicPart,
  rsaKey,
  secretKey,
} from "internal/crypto/key_data";
import { keyEncoder } from "internal/crypto/key_format";
import { wrapKey } from "internal/crypto/key_object";

import { randomBytes } from "internal/crypto/random";
import { ERR_INVALID_ARG_VALUE } from "internal/errors";
import { kResultNames } from "internal/util/promisify";
import {
  assertFunction,
  assertInt32,
  assertInteger,
  assertObject,
  assertOneOf,
  assertString,
  assertUint32,
  INT32_MAX,
} from "internal/validate";
import { emitWarning } from "internal/warnings";

type Options = Record<string, unknown>;

const SECRET_SIZES: Record<string, number> = { ed25519: 32, x25519: 32, ed448: 57, x448: 56 };
const RSA_BITS = { min: 512, max: 16384 };

export function generateRsa(bits: number, exponent: number): KeyData {
  if (bits < RSA_BITS.min) throw opensslError("key size too small");
  if (bits > RSA_BITS.max) throw new ERR_CRYPTO_UNSUPPORTED_OPERATION(`An RSA key has at most ${RSA_BITS.max} bits`);
  if (exponent < 3 || exponent % 2 === 0) throw opensslError("pub exponent out of range");
  const [n, d, p, q] = orThrow(binding.generateRsa(bits, exponent), "unsupported");
  const [D, P, Q] = [d, p, q].map(toBigInt);
  const inverse = binding.power(q, fromBigInt(P - 2n), fromBigInt(P))!;
  return rsaKey([
    n,
    fromBigInt(BigInt(exponent)),
    d,
    p,
    q,
    fromBigInt(D % (P - 1n)),
    fromBigInt(D % (Q - 1n)),
    inverse,
  ]);
}

export function generateOnCurve(curve: string): KeyData {
  for (;;) {
    const scalar = randomBytes(CURVES[curve]?.size ?? SECRET_SIZES[curve]);
    if (curve === "secp521r1") scalar[0] &= 1;
    // A draw beyond the group's order is thrown away, which keeps the others equally likely.
    if (binding.onCurve(curve, "public", [scalar])) return keyFromScalar(curve, scalar);
  }
}

function pssLimitsOf(options: Options): PssLimits | undefined {
  const [hash, mgf1] = [
    ["hash", "hashAlgorithm"],
    ["mgf1Hash", "mgf1HashAlgorithm"],
  ].map(([old, name]) => {
    if (options[old] !== undefined)
      emitWarning(`"options.${old}" is deprecated, use "options.${name}" instead.`, "DeprecationWarning", "DEP0154");
    for (const key of [name, old]) if (options[key] !== undefined) assertString(options[key], `options.${key}`);
    if (options[name] && options[old] && options[name] !== options[old])
      throw new ERR_INVALID_ARG_VALUE(`options.${old}`, options[old]);
    const given = (options[name] ?? options[old]) as string | undefined;
    if (given && old === "mgf1Hash" && !HASH_NAMES.includes(canonicalName(given)))
      throw Object.assign(new ERR_CRYPTO_INVALID_DIGEST(given), { message: `Invalid MGF1 digest: ${given}` });
    return given && knownHash(given);
  });
  const { saltLength } = options;
  if (saltLength !== undefined) assertInt32(saltLength, "options.saltLength", 0);
  if (!hash && !mgf1 && saltLength === undefined) return undefined;
  const hashAlgorithm = hash ?? "sha1";
  return {
    hashAlgorithm,
    mgf1HashAlgorithm: mgf1 ?? hashAlgorithm,
    saltLength: saltLength ?? digestOf(hashAlgorithm, []).length,
  };
}

function generatorOf(type: string, options: unknown): () => KeyData {
  if (Object.hasOwn(SECRET_SIZES, type)) return () => generateOnCurve(type);
  if (/^(?:ml-(?:dsa|kem)-\d+|slh-dsa-.*)$/.test(type))
    throw new ERR_CRYPTO_UNSUPPORTED_OPERATION(`nodecell has no ${type} keys`);
  if (!["rsa", "rsa-pss", "ec", "dsa", "dh"].includes(type))
    throw new ERR_INVALID_ARG_VALUE("type", type, "must be a supported key type");
  assertObject(options, "options");
  if (type === "dsa") return dsaGenerator(options);
  if (type === "dh") return dhGenerator(options);
  const { namedCurve, paramEncoding, modulusLength } = options;
  if (type === "ec") {
    assertString(namedCurve, "options.namedCurve");
    const isExplicit = paramEncoding === "explicit";
    if (paramEncoding != null && paramEncoding !== "named" && !isExplicit)
      throw new ERR_INVALID_ARG_VALUE("options.paramEncoding", paramEncoding);
    const curve = curveNamed(namedCurve);
    return () => ({ ...generateOnCurve(curve), isExplicit });
  }
  const exponent = options.publicExponent ?? 0x10001;
  assertUint32(modulusLength, "options.modulusLength");
  assertUint32(exponent, "options.publicExponent");
  const pss = type === "rsa-pss" ? pssLimitsOf(options) : undefined;
  return () => ({ ...generateRsa(modulusLength, exponent), kind: type as KeyData["kind"], pss });
}

function preparePair(type: unknown, options: unknown): () => [publicKey: unknown, privateKey: unknown] {
  assertString(type, "type");
  if (options !== undefined) assertObject(options, "options");
  const [encodePublic, encodePrivate] = ["publicKeyEncoding", "privateKeyEncoding"].map((name, index) => {
    const encoding = options?.[name];
    if (encoding == null) return wrapKey;
    if (typeof encoding !== "object") throw new ERR_INVALID_ARG_VALUE(`options.${name}`, encoding);
    return keyEncoder(encoding as Options, type, index === 1, `options.${name}`);
  });
  const generate = generatorOf(type, options);
  return () => {
    const key = generate();
    return [encodePublic(publicPart(key)), encodePrivate(key)];
  };
}

export function generateKeyPair(type: unknown, ...rest: unknown[]): void {
  const [options, callback] = typeof rest[0] === "function" ? [undefined, rest[0]] : rest;
  assertFunction(callback, "callback");
  complete(callback, "KEYPAIRGENREQUEST", preparePair(type, options));
}
defineHidden(generateKeyPair, { [kResultNames]: ["publicKey", "privateKey"] });

export function generateKeyPairSync(type: unknown, options?: unknown): object {
  const [publicKey, privateKey] = preparePair(type, options)();
  return { publicKey, privateKey };
}

export const [generateKey, generateKeySync] = bothForms("KEYGENREQUEST", 2, (type, options) => {
  assertString(type, "type");
  assertObject(options, "options");
  const { length } = options;
  if (type === "aes") assertOneOf(length, "options.length", [128, 192, 256]);
  else if (type === "hmac") assertInteger(length, "options.length", 8, INT32_MAX);
  else throw new ERR_INVALID_ARG_VALUE("type", type, "must be a supported key type");
  return () => wrapKey(secretKey(randomBytes(Math.floor(length / 8))));
});
