// Hashes by name, for the algorithms that are built on them.

import * as binding from "binding:crypto";
import { ERR_CRYPTO_INVALID_DIGEST } from "internal/crypto/errors";

const NIST = "2.16.840.1.101.3.4.2";
export const HASH_OIDS: Record<string, string> = {
  md5: "1.2.840.113549.2.5",
  ripemd160: "1.3.36.3.2.1",
  sha1: "1.3.14.3.2.26",
  ...Object.fromEntries(
    [
      "sha256",
      "sha384",
      "sha512",
      "sha224",
      "sha512-224",
      "sha512-256",
      "sha3-224",
      "sha3-256",
      "sha3-384",
      "sha3-512",
    ].map((name, index) => [name, `${NIST}.${index + 1}`]),
  ),
};

/** OpenSSL takes "SHA-256", "sha256", "RSA-SHA256" and "sha256WithRSAEncryption" alike. */
export function canonicalName(name: string): string {
  if (binding.HASH_NAMES.includes(name)) return name;
  const bare = name.toLowerCase().replace(/^rsa-|^ssl3-|^ecdsa-with-|with(?:rsa(?:encryption)?)$/g, "");
  return bare
    .replace(/^sha2?-(?=\d)/, "sha")
    .replace(/^(shake|blake2[bs])-/, "$1")
    .replace("/", "-")
    .replace(/^(?:dss1|sha1-2)$/, "sha1")
    .replace(/^(?:ripemd|rmd160|ripemd-160)$/, "ripemd160");
}

export function knownHash(name: string): string {
  const canonical = canonicalName(name);
  if (!binding.HASH_NAMES.includes(canonical)) throw new ERR_CRYPTO_INVALID_DIGEST(name);
  return canonical;
}

/** With a key, an HMAC. */
export function digestOf(name: string, parts: Uint8Array[], key?: Uint8Array): Uint8Array {
  const hasher = binding.createHasher(name, key);
  if (!hasher) throw new ERR_CRYPTO_INVALID_DIGEST(name);
  for (const part of parts) binding.update(hasher, part);
  return binding.digest(hasher);
}
