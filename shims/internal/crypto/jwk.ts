// JSON Web Keys.

import { asBuffer, Buffer } from "internal/buffer";
import { resized } from "internal/crypto/bytes";
import { ERR_CRYPTO_INVALID_JWK } from "internal/crypto/errors";
import { curveNamed, CURVES, type KeyData, keyFromPoint, keyFromScalar, rsaKey } from "internal/crypto/key_data";
import { defineError } from "internal/errors";
import { assertOneOf, assertString } from "internal/validate";

const ERR_CRYPTO_JWK_UNSUPPORTED_KEY_TYPE = defineError(
  "ERR_CRYPTO_JWK_UNSUPPORTED_KEY_TYPE",
  Error,
  "Unsupported JWK Key Type.",
);
const ERR_CRYPTO_JWK_UNSUPPORTED_CURVE = defineError(
  "ERR_CRYPTO_JWK_UNSUPPORTED_CURVE",
  Error,
  (curve: string) => `Unsupported JWK EC curve: ${curve}.`,
);
const EC_CURVES = ["P-256", "secp256k1", "P-384", "P-521"];
const RSA_FIELDS = ["n", "e", "d", "p", "q", "dp", "dq", "qi"];

const text = (bytes: Uint8Array): string => asBuffer(bytes).toString("base64url");

export function toJwk({ kind, curve, open, hidden }: KeyData): Record<string, unknown> {
  if (kind === "secret") return { kty: "oct", k: text(hidden[0]) };
  if (kind === "rsa-pss" || kind === "dsa" || kind === "dh") throw new ERR_CRYPTO_JWK_UNSUPPORTED_KEY_TYPE();
  if (kind === "rsa")
    return {
      kty: "RSA",
      ...Object.fromEntries([...open, ...hidden].map((number, index) => [RSA_FIELDS[index], text(number)])),
    };
  const secret = hidden.length > 0 && { d: text(hidden[0]) };
  if (kind !== "ec") return { crv: kind[0].toUpperCase() + kind.slice(1), ...secret, x: text(open[0]), kty: "OKP" };
  const { size, alias } = CURVES[curve!];
  if (!EC_CURVES.includes(alias)) throw new ERR_CRYPTO_JWK_UNSUPPORTED_CURVE(curve!);
  return {
    kty: "EC",
    x: text(open[0].subarray(1, 1 + size)),
    y: text(open[0].subarray(1 + size)),
    crv: alias,
    ...secret,
  };
}

export function fromJwk(jwk: Record<string, unknown>, isPrivate: boolean): KeyData {
  const { kty, crv } = jwk;
  const field = (name: string): Buffer => {
    assertString(jwk[name], `key.${name}`);
    return Buffer.from(jwk[name], "base64url");
  };
  assertOneOf(kty, "key.kty", ["RSA", "EC", "OKP"]);
  if (kty === "RSA") return rsaKey(RSA_FIELDS.slice(0, isPrivate ? undefined : 2).map(field));
  assertString(crv, "key.crv");
  assertOneOf(crv, "key.crv", kty === "EC" ? EC_CURVES : ["Ed25519", "Ed448", "X25519", "X448"]);
  const curve = kty === "EC" ? curveNamed(crv) : crv.toLowerCase();
  const point =
    kty === "EC"
      ? Buffer.concat([Uint8Array.of(4), ...["x", "y"].map((name) => resized(field(name), CURVES[curve].size))])
      : field("x");
  const scalar = isPrivate && field("d");
  try {
    const key = scalar ? keyFromScalar(curve, scalar) : keyFromPoint(curve, point);
    if (point.equals(key.open[0])) return key;
  } catch {
    // It is refused below, like a point that does not belong to the scalar.
  }
  throw new ERR_CRYPTO_INVALID_JWK(kty === "EC" ? "Invalid JWK EC key" : undefined);
}
