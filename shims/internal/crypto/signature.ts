// Signatures over a digest, or for EdDSA over the message.

import * as binding from "binding:keys";
import { Buffer } from "internal/buffer";
import { bitLength, NO_BYTES, resized } from "internal/crypto/bytes";
import { constants } from "internal/crypto/constants";
import * as der from "internal/crypto/der";
import { digestOf, HASH_OIDS } from "internal/crypto/digests";
import { ERR_CRYPTO_UNSUPPORTED_OPERATION, opensslError, orThrow } from "internal/crypto/errors";
import { CURVES, isEdwards, isRsa, type KeyData, nativeRsa } from "internal/crypto/key_data";

export interface Scheme {
  key: KeyData;
  /** None for EdDSA. */
  hash?: string;
  padding?: number;
  saltLength?: number;
  /** (EC)DSA's two numbers side by side, not in DER. */
  isRaw?: boolean;
}

/** The padding, and what is signed under it. */
function rsaInput(
  { key, hash = "", padding, saltLength }: Scheme,
  digest: Uint8Array,
  signs: boolean,
): [binding.Padding, Uint8Array] {
  const chosen = padding ?? (key.kind === "rsa-pss" ? constants.RSA_PKCS1_PSS_PADDING : constants.RSA_PKCS1_PADDING);
  if (chosen === constants.RSA_PKCS1_PADDING && key.kind === "rsa") {
    return [
      ["pkcs1", hash, 0],
      der.sequence(der.sequence(der.oid(orThrow(HASH_OIDS[hash], "invalid digest")), der.NULL), der.octets(digest)),
    ];
  }
  if (chosen !== constants.RSA_PKCS1_PSS_PADDING) throw opensslError("illegal or unsupported padding mode");
  if (key.pss && key.pss.hashAlgorithm !== hash) throw opensslError("digest not allowed");
  if (key.pss && key.pss.mgf1HashAlgorithm !== hash)
    throw new ERR_CRYPTO_UNSUPPORTED_OPERATION("RSA-PSS needs the same hash for its mask as for the message");
  let salt = saltLength ?? key.pss?.saltLength ?? constants.RSA_PSS_SALTLEN_AUTO;
  if (salt === constants.RSA_PSS_SALTLEN_DIGEST) salt = digest.length;
  else if (salt < 0 && signs) salt = Math.max(Math.ceil((bitLength(key.open[0]) - 1) / 8) - digest.length - 2, 0);
  if (key.pss && salt >= 0 && salt < key.pss.saltLength) throw opensslError("pss saltlen too small");
  return [["pss", hash, salt], digest];
}

export function signInput(scheme: Scheme, input: Uint8Array): Uint8Array {
  const { key } = scheme;
  if (isRsa(key)) {
    const [padding, signed] = rsaInput(scheme, input, true);
    const signature = binding.withRsa(nativeRsa(key), "sign", padding, signed, NO_BYTES);
    return orThrow(signature, padding[0] === "pss" ? "data too large for key size" : "digest too big for rsa key");
  }
  const raw = orThrow(
    key.kind === "dsa"
      ? binding.withDsa("sign", [...key.open, key.hidden[0], input])
      : binding.onCurve(key.curve ?? "", "sign", [key.hidden[0], input]),
    "operation not supported for this keytype",
  );
  return isEdwards(key) || scheme.isRaw ? raw : pairToDer(raw);
}

function pairToDer(raw: Uint8Array): Buffer {
  const half = raw.length / 2;
  return der.sequence(der.integer(resized(raw.subarray(0, half))), der.integer(resized(raw.subarray(half))));
}

function pairFromDer(signature: Uint8Array, size: number): Uint8Array {
  try {
    const raw = Buffer.concat(der.parseSequence(signature).map((number) => resized(der.integerOf(number), size)));
    // Only the one canonical encoding is a signature.
    return pairToDer(raw).equals(signature) ? raw : NO_BYTES;
  } catch {
    return NO_BYTES;
  }
}

export function verifyInput(scheme: Scheme, input: Uint8Array, signature: Uint8Array): boolean {
  const { key } = scheme;
  if (isRsa(key)) return !!binding.withRsa(nativeRsa(key), "verify", ...rsaInput(scheme, input, false), signature);
  if (isEdwards(key)) return !!binding.onCurve(key.curve!, "verify", [key.open[0], input, signature]);
  if (key.kind !== "ec" && key.kind !== "dsa") throw opensslError("operation not supported for this keytype");
  const size = key.kind === "ec" ? CURVES[key.curve!].size : key.open[1].length;
  const inputs = [...key.open, input, scheme.isRaw ? signature : pairFromDer(signature, size)];
  return !!(key.kind === "ec" ? binding.onCurve(key.curve!, "verify", inputs) : binding.withDsa("verify", inputs));
}

/** What is signed of a whole message. */
export const inputOf = ({ hash }: Scheme, message: Uint8Array): Uint8Array =>
  hash ? digestOf(hash, [message]) : message;
