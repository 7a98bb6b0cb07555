// `publicEncrypt`, `privateDecrypt`, `privateEncrypt` and `publicDecrypt`.

import * as binding from "binding:keys";
import { asBuffer, type Buffer } from "internal/buffer";
import { NO_BYTES, toBytes } from "internal/crypto/bytes";
import { constants } from "internal/crypto/constants";
import { canonicalName, HASH_OIDS } from "internal/crypto/digests";
import { opensslError, orThrow } from "internal/crypto/errors";
import { nativeRsa } from "internal/crypto/key_data";
import { asymmetricKeyOf } from "internal/crypto/key_object";
import { defineError } from "internal/errors";
import { assertString } from "internal/validate";

const ERR_OSSL_EVP_INVALID_DIGEST = defineError("ERR_OSSL_EVP_INVALID_DIGEST", Error, "Invalid digest used");
const { RSA_NO_PADDING, RSA_PKCS1_OAEP_PADDING, RSA_PKCS1_PADDING } = constants;

function parse(given: unknown, data: unknown, isPrivate: boolean, usual: number) {
  const { padding = usual, oaepHash = "sha1", oaepLabel, encoding } = (given ?? {}) as Record<string, unknown>;
  assertString(oaepHash, "key.oaepHash");
  const [label, input] = [
    oaepLabel === undefined ? NO_BYTES : toBytes(oaepLabel, "key.oaepLabel", encoding),
    toBytes(data, "buffer", encoding),
  ];
  const hash = canonicalName(oaepHash);
  if (!(hash in HASH_OIDS)) throw new ERR_OSSL_EVP_INVALID_DIGEST();
  const key = asymmetricKeyOf(given, isPrivate);
  if (key.kind === "rsa-pss") throw opensslError("operation not supported for this keytype");
  if (padding !== usual && padding !== RSA_PKCS1_PADDING && padding !== RSA_NO_PADDING)
    throw opensslError("illegal or unsupported padding mode");
  const scheme = padding === RSA_NO_PADDING ? "none" : padding === RSA_PKCS1_PADDING ? "pkcs1" : "oaep";
  const run = (operation: "encrypt" | "decrypt" | "sign", as: binding.Padding[0] = scheme): Buffer | undefined => {
    const output = binding.withRsa(nativeRsa(key), operation, [as, hash, 0], input, label);
    return output && asBuffer(output);
  };
  return { scheme, run };
}

export function publicEncrypt(key: unknown, data: unknown): Buffer {
  return orThrow(parse(key, data, false, RSA_PKCS1_OAEP_PADDING).run("encrypt"), "data too large for key size");
}

export function privateDecrypt(key: unknown, data: unknown): Buffer {
  return orThrow(parse(key, data, true, RSA_PKCS1_OAEP_PADDING).run("decrypt"), "oaep decoding error");
}

export function privateEncrypt(key: unknown, data: unknown): Buffer {
  const { scheme, run } = parse(key, data, true, RSA_PKCS1_PADDING);
  return orThrow(run(scheme === "none" ? "decrypt" : "sign"), "data too large for key size");
}

export function publicDecrypt(key: unknown, data: unknown): Buffer {
  const { scheme, run } = parse(key, data, false, RSA_PKCS1_PADDING);
  const padded = orThrow(run("encrypt", "none"), "invalid padding");
  if (scheme === "none") return padded;
  const end = padded.findIndex((byte, index) => index > 1 && byte !== 0xff);
  if (padded[0] !== 0 || padded[1] !== 1 || end < 10 || padded[end] !== 0) throw opensslError("invalid padding");
  return padded.subarray(end + 1);
}
