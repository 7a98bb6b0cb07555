// WebCrypto's keys: made, imported and exported.

import { Buffer } from "internal/buffer";
import { toArrayBuffer, toBigInt } from "internal/crypto/bytes";
import { fromJwk, toJwk } from "internal/crypto/jwk";
import {
  curveNamed,
  encodeKey,
  type KeyData,
  keyFromPoint,
  parseKey,
  publicPart,
  secretKey,
  typeOfKey,
} from "internal/crypto/key_data";
import { generateOnCurve, generateRsa } from "internal/crypto/keygen";
import { randomBytes } from "internal/crypto/random";
import { type Algorithm, badType, KINDS, refusal, toSource } from "internal/crypto/subtle/algorithms";
import { assertUsages, createCryptoKey, type CryptoKey, type Slots } from "internal/crypto/subtle/crypto_key";
import { DOMException } from "internal/web/dom_exception";

const AES_BITS = [128, 192, 256];
const BLOCK_BITS: Record<string, number> = {
  "SHA-1": 512,
  "SHA-256": 512,
  "SHA-384": 1024,
  "SHA-512": 1024,
  "SHA3-256": 1088,
  "SHA3-384": 832,
  "SHA3-512": 576,
};

/** Runs `work`, and reports the errors of the layers below as WebCrypto's. */
export function reporting<T>(name: "Data" | "Operation", work: () => T): T {
  try {
    return work();
  } catch (cause) {
    if (cause instanceof DOMException) throw cause;
    const message = name === "Data" ? "Invalid keyData" : "The operation failed for an operation-specific reason";
    throw new DOMException(message, { name: `${name}Error`, cause });
  }
}

function curveOf({ name, namedCurve }: Algorithm): string {
  if (KINDS[name].key !== "ec") return KINDS[name].key!;
  if (!["P-256", "P-384", "P-521"].includes(namedCurve!)) throw refusal("NotSupported", "Unrecognized namedCurve");
  return curveNamed(namedCurve!);
}

/** In bits. `null` for a key of any length. */
export function secretLengthOf({ name, length, hash }: Algorithm): number | null {
  if (KINDS[name].members.generateKey === undefined) return null;
  if (name === "ChaCha20-Poly1305") return 256;
  if (name === "HMAC" && (length === 0 || length! % 8 > 0))
    throw refusal(length ? "NotSupported" : "Operation", "Unsupported HmacKeyGenParams.length");
  if (name !== "HMAC" && !AES_BITS.includes(length!))
    throw refusal("Operation", "AES key length must be 128, 192, or 256 bits");
  return length ?? BLOCK_BITS[hash!.name];
}

export function generateKey(
  algorithm: Algorithm,
  extractable: boolean,
  usages: string[],
): CryptoKey | Record<string, CryptoKey> {
  const kind = KINDS[algorithm.name];
  assertUsages(algorithm.name, usages, [...kind.usages, ...(kind.publicUsages ?? [])]);
  const [forOwner, forOthers] = [kind.usages, kind.publicUsages ?? []].map((allowed) =>
    usages.filter((usage) => allowed.includes(usage)),
  );
  if (forOwner.length === 0) throw refusal("Syntax", "Usages cannot be empty when creating a key.");
  if (!kind.key)
    return createCryptoKey(secretKey(randomBytes(secretLengthOf(algorithm)! / 8)), algorithm, extractable, usages);
  const { modulusLength, publicExponent } = algorithm;
  const data = reporting("Operation", () =>
    kind.key === "rsa"
      ? generateRsa(modulusLength!, Number(toBigInt(publicExponent!)))
      : generateOnCurve(curveOf(algorithm)),
  );
  return {
    publicKey: createCryptoKey(publicPart(data), algorithm, true, forOthers),
    privateKey: createCryptoKey(data, algorithm, extractable, forOwner),
  };
}

/** The `alg` of a JSON Web Key. */
function joseName({ name, hash }: Algorithm, data: KeyData): string | undefined {
  if (name.startsWith("AES")) return `A${data.hidden[0].length * 8}${name.slice(4)}`;
  if (name === "Ed25519") return name;
  if (name === "ChaCha20-Poly1305") return "C20P";
  if (!hash?.name.startsWith("SHA-")) return undefined;
  const size = hash.name.slice(4);
  if (name === "RSA-OAEP") return size === "1" ? name : `${name}-${size}`;
  return `${name === "HMAC" ? "HS" : name === "RSA-PSS" ? "PS" : "RS"}${size}`;
}

function readJwk(jwk: Record<string, unknown>, algorithm: Algorithm, extractable: boolean, usages: string[]): KeyData {
  const { kty, use, key_ops: operations, ext, alg, k, d, crv } = jwk;
  const kind = KINDS[algorithm.name];
  if (!kty) throw refusal("Data", "Invalid keyData");
  if (kty !== (!kind.key ? "oct" : kind.key === "rsa" ? "RSA" : kind.key === "ec" ? "EC" : "OKP"))
    throw refusal("Data", 'Invalid JWK "kty" Parameter');
  if (kind.key && kind.key !== "rsa" && crv !== (algorithm.namedCurve ?? algorithm.name))
    throw refusal("Data", 'JWK "crv" does not match the requested algorithm');
  if (usages.length > 0 && use !== undefined && use !== (kind.usages.includes("sign") ? "sig" : "enc"))
    throw refusal("Data", 'Invalid JWK "use" Parameter');
  if (Array.isArray(operations) && new Set(operations).size < operations.length)
    throw refusal("Data", "Duplicate key operation");
  if (Array.isArray(operations) && usages.some((usage) => !operations.includes(usage)))
    throw refusal("Data", "Key operations and usage mismatch");
  if (ext === false && extractable) throw refusal("Data", 'JWK "ext" Parameter and extractable mismatch');
  const data = reporting("Data", () =>
    kind.key ? fromJwk(jwk, d !== undefined) : secretKey(Buffer.from(k as string, "base64url")),
  );
  const expected =
    algorithm.name === "ECDSA"
      ? `ES${algorithm.namedCurve!.slice(2).replace("521", "512")}`
      : joseName(algorithm, data);
  if (alg !== undefined && expected && alg !== expected && !(alg === "EdDSA" && expected === "Ed25519")) {
    throw refusal("Data", 'JWK "alg" does not match the requested algorithm');
  }
  return data;
}

function readKey(
  format: string,
  given: unknown,
  algorithm: Algorithm,
  extractable: boolean,
  usages: string[],
): KeyData {
  const { name } = algorithm;
  const { key } = KINDS[name];
  if (format === "jwk" && KINDS[name].members.generateKey !== undefined) {
    if (given != null && typeof given !== "object")
      throw badType("Failed to execute 'importKey' on 'SubtleCrypto': 2nd argument is not an object.");
    return readJwk((given ?? {}) as Record<string, unknown>, algorithm, extractable, usages);
  }
  const bytes = (): Uint8Array => toSource(given, "Failed to execute 'importKey' on 'SubtleCrypto': 2nd argument");
  if (!key && (format === "raw" || format === "raw-secret")) return secretKey(bytes());
  if (key && (format === "spki" || format === "pkcs8"))
    return reporting("Data", parseKey.bind(undefined, format, bytes()));
  if (key && key !== "rsa" && (format === "raw" || format === "raw-public"))
    return reporting("Data", keyFromPoint.bind(undefined, curveOf(algorithm), bytes()));
  throw refusal("NotSupported", `Unable to import ${name} using ${format} format`);
}

/** Checks that the key is one for the algorithm. */
export function adoptKey(data: KeyData, algorithm: Algorithm, extractable: boolean, usages: string[]): CryptoKey {
  const { name, length } = algorithm;
  if (data.kind !== (KINDS[name].key ?? "secret")) throw refusal("Data", "Invalid key type");
  if (data.kind === "ec" && data.curve !== curveOf(algorithm)) throw refusal("Data", "Named curve mismatch");
  const bits = data.kind === "secret" ? data.hidden[0].length * 8 : 0;
  if (name === "HMAC" && length === 0) throw refusal("Data", "HmacImportParams.length cannot be 0");
  if (name === "HMAC" && bits === 0) throw refusal("Data", "Zero-length key is not supported");
  if (name === "HMAC" && length! % 8 > 0) throw refusal("NotSupported", "Unsupported HmacImportParams.length");
  if (name === "HMAC" ? (length ?? bits) !== bits : name.startsWith("AES") && !AES_BITS.includes(bits))
    throw refusal("Data", "Invalid key length");
  if (name === "ChaCha20-Poly1305" && bits !== 256) throw refusal("Data", "Invalid key length");
  if (extractable && KINDS[name].members.generateKey === undefined)
    throw refusal("Syntax", `${name} keys are not extractable`);
  return createCryptoKey(data, algorithm, extractable, usages);
}

export function importKey(
  format: string,
  given: unknown,
  algorithm: Algorithm,
  extractable: boolean,
  usages: string[],
): CryptoKey {
  return adoptKey(readKey(format, given, algorithm, extractable, usages), algorithm, extractable, usages);
}

export function exportKey(format: string, { data, algorithm, extractable, usages }: Slots): object {
  if (KINDS[algorithm.name].members.generateKey === undefined)
    throw refusal("NotSupported", `${algorithm.name} key export is not supported`);
  if (!extractable) throw refusal("InvalidAccess", "key is not extractable");
  const type = typeOfKey(data);
  const alg = joseName(algorithm, data);
  if (format === "jwk") return { key_ops: [...usages], ext: true, ...(alg && { alg }), ...toJwk(data) };
  if ((format === "spki" && type === "public") || (format === "pkcs8" && type === "private"))
    return toArrayBuffer(encodeKey(format, data));
  if ((format === "raw" || format === `raw-${type}`) && type !== "private" && data.kind !== "rsa")
    return toArrayBuffer(data.open[0] ?? data.hidden[0]);
  throw refusal("NotSupported", `Unable to export ${algorithm.name} ${type} key using ${format} format`);
}
