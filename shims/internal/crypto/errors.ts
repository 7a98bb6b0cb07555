import { defineError } from "internal/errors";

const fixed = (code: string, Base: ErrorConstructor, usual: string) =>
  defineError(code, Base, (message: string = usual) => message);

export const ERR_CRYPTO_HASH_FINALIZED = fixed("ERR_CRYPTO_HASH_FINALIZED", Error, "Digest already called");
export const ERR_CRYPTO_INVALID_AUTH_TAG = fixed(
  "ERR_CRYPTO_INVALID_AUTH_TAG",
  TypeError,
  "Invalid authentication tag",
);
export const ERR_CRYPTO_INVALID_CURVE = fixed("ERR_CRYPTO_INVALID_CURVE", TypeError, "Invalid EC curve name");
export const ERR_CRYPTO_INVALID_IV = fixed("ERR_CRYPTO_INVALID_IV", TypeError, "Invalid initialization vector");
export const ERR_CRYPTO_INVALID_JWK = fixed("ERR_CRYPTO_INVALID_JWK", TypeError, "Invalid JWK data");
export const ERR_CRYPTO_INVALID_KEYLEN = fixed("ERR_CRYPTO_INVALID_KEYLEN", RangeError, "Invalid key length");
export const ERR_CRYPTO_INVALID_MESSAGELEN = fixed(
  "ERR_CRYPTO_INVALID_MESSAGELEN",
  RangeError,
  "Invalid message length",
);
export const ERR_CRYPTO_INVALID_STATE = fixed("ERR_CRYPTO_INVALID_STATE", Error, "Invalid state");
export const ERR_CRYPTO_OPERATION_FAILED = fixed("ERR_CRYPTO_OPERATION_FAILED", Error, "Operation failed");
export const ERR_CRYPTO_UNKNOWN_CIPHER = fixed("ERR_CRYPTO_UNKNOWN_CIPHER", Error, "Unknown cipher");
export const ERR_CRYPTO_UNSUPPORTED_OPERATION = fixed(
  "ERR_CRYPTO_UNSUPPORTED_OPERATION",
  Error,
  "Unsupported crypto operation",
);
export const ERR_CRYPTO_INVALID_DIGEST = defineError(
  "ERR_CRYPTO_INVALID_DIGEST",
  TypeError,
  (name: string) => `Invalid digest: ${name}`,
);
export const ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS = defineError(
  "ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS",
  Error,
  (encoding: string, why: string) => `The selected key encoding ${encoding} ${why}.`,
);
export const ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE = defineError(
  "ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE",
  TypeError,
  (actual: string, expected: string) => `Invalid key object type ${actual}, expected ${expected}.`,
);

/** Packages branch on OpenSSL's codes and wording. Each row has the number, the library and the code's prefix. */
const REASONS = {
  "bad decrypt": ["1C800064", "Provider routines", ""],
  "wrong final block length": ["1C80006B", "Provider routines", ""],
  "invalid digest": ["1C80007A", "Provider routines", ""],
  "illegal or unsupported padding mode": ["1C8000A5", "Provider routines", ""],
  "failed during derivation": ["1C8000A4", "Provider routines", ""],
  "pss saltlen too small": ["1C8000AC", "Provider routines", ""],
  "digest not allowed": ["1C8000AE", "Provider routines", ""],
  unsupported: ["1E08010C", "DECODER routines", ""],
  "interrupted or cancelled": ["07880109", "common libcrypto routines", "CRYPTO_"],
  "operation not supported for this keytype": ["03000096", "digital envelope routines", "EVP_"],
  "not xof or invalid length": ["030000B2", "digital envelope routines", "EVP_"],
  "data too large for key size": ["0200006E", "rsa routines", "RSA_"],
  "digest too big for rsa key": ["02000070", "rsa routines", "RSA_"],
  "oaep decoding error": ["02000079", "rsa routines", "RSA_"],
  "invalid padding": ["0200008A", "rsa routines", "RSA_"],
  "key size too small": ["1C8000AB", "Provider routines", ""],
  "pub exponent out of range": ["020000B2", "rsa routines", "RSA_"],
  "mismatching domain parameters": ["1C8000CB", "Provider routines", ""],
  "modulus too small": ["0280007E", "Diffie-Hellman routines", "DH_"],
  "bad generator": ["02800072", "Diffie-Hellman routines", "DH_"],
  "bits too small": ["01800076", "bignum routines", "BN_"],
  "no start line": ["0480006C", "PEM routines", "PEM_"],
} as const;

export function opensslError(reason: keyof typeof REASONS): Error {
  const [number, library, prefix] = REASONS[reason];
  const code = `ERR_OSSL_${prefix}${reason.toUpperCase().replaceAll(" ", "_")}`;
  return Object.assign(new Error(`error:${number}:${library}::${reason}`), { library, reason, code });
}

export function orThrow<T>(result: T | undefined, reason: keyof typeof REASONS): T {
  if (result === undefined) throw opensslError(reason);
  return result;
}
