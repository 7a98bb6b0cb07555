// Key agreement: `ECDH` and `diffieHellman`.

import * as binding from "binding:keys";
import { asBuffer, type Buffer } from "internal/buffer";
import { complete, resized, toBigInt, toBytes, toOutput } from "internal/crypto/bytes";
import {
  ERR_CRYPTO_INVALID_CURVE,
  ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE,
  ERR_CRYPTO_OPERATION_FAILED,
  opensslError,
  orThrow,
} from "internal/crypto/errors";
import { CURVES, type KeyData, keyFromScalar, typeOfKey } from "internal/crypto/key_data";
import { keyData } from "internal/crypto/key_object";
import { generateOnCurve } from "internal/crypto/keygen";
import { defineError, ERR_INVALID_ARG_VALUE } from "internal/errors";
import { es5Class } from "internal/es5_class";
import { assertFunction, assertObject, assertString } from "internal/validate";

const ERR_CRYPTO_ECDH_INVALID_FORMAT = defineError(
  "ERR_CRYPTO_ECDH_INVALID_FORMAT",
  TypeError,
  (format: unknown) => `Invalid ECDH format: ${format}`,
);
const ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY = defineError(
  "ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY",
  Error,
  "Public key is not valid for specified curve",
);
const ERR_CRYPTO_INVALID_KEYTYPE = defineError(
  "ERR_CRYPTO_INVALID_KEYTYPE",
  RangeError,
  "Private key is not valid for specified curve.",
);
const ERR_CRYPTO_INVALID_KEYPAIR = defineError("ERR_CRYPTO_INVALID_KEYPAIR", RangeError, "Invalid key pair");
const ERR_CRYPTO_INCOMPATIBLE_KEY = defineError(
  "ERR_CRYPTO_INCOMPATIBLE_KEY",
  Error,
  (first: string, second: string) => `Incompatible key types for Diffie-Hellman: ${first} and ${second}`,
);

const kPair = Symbol("pair");

/** The hybrid form is the uncompressed one, with the parity of `y` in its first byte. */
function withoutParity(point: Buffer): Uint8Array {
  return point[0] === 6 + (point.at(-1)! & 1) ? Uint8Array.of(4, ...point.subarray(1)) : point;
}

function formatPoint(curve: string, given: Buffer, format: unknown = "uncompressed"): Uint8Array {
  if (format !== "compressed" && format !== "uncompressed" && format !== "hybrid")
    throw new ERR_CRYPTO_ECDH_INVALID_FORMAT(format);
  const point = binding.onCurve(curve, format === "compressed" ? "compress" : "expand", [withoutParity(given)]);
  if (!point) throw new ERR_CRYPTO_OPERATION_FAILED("Failed to convert Buffer to EC_POINT");
  if (format === "hybrid") point[0] = 6 + (point.at(-1)! & 1);
  return point;
}

function assertCurve(curve: unknown): asserts curve is string {
  assertString(curve, "curve");
  if (!Object.hasOwn(CURVES, curve)) throw new ERR_CRYPTO_INVALID_CURVE();
}

class Members {
  declare [kPair]: { curve: string; own?: KeyData; point?: Buffer };

  static convertKey(
    key: unknown,
    curve: unknown,
    inputEncoding?: unknown,
    outputEncoding?: unknown,
    format?: unknown,
  ): Buffer | string {
    const point = toBytes(key, "key", inputEncoding);
    assertCurve(curve);
    return toOutput(formatPoint(curve, point, format), outputEncoding);
  }

  generateKeys(encoding?: unknown, format?: unknown): Buffer | string {
    const own = generateOnCurve(this[kPair].curve);
    Object.assign(this[kPair], { own, point: asBuffer(own.open[0]) });
    return this.getPublicKey(encoding, format);
  }

  computeSecret(other: unknown, inputEncoding?: unknown, outputEncoding?: unknown): Buffer | string {
    const { curve, own, point } = this[kPair];
    const theirs = withoutParity(toBytes(other, "key", inputEncoding));
    if (!own || !point?.equals(own.open[0])) throw new ERR_CRYPTO_INVALID_KEYPAIR();
    const secret = binding.onCurve(curve, "agree", [own.hidden[0], theirs]);
    if (!secret) throw new ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY();
    return toOutput(secret, outputEncoding);
  }

  getPublicKey(encoding?: unknown, format?: unknown): Buffer | string {
    const { curve, point } = this[kPair];
    if (!point) throw new Error("Failed to get ECDH public key");
    return toOutput(formatPoint(curve, point, format), encoding);
  }

  getPrivateKey(encoding?: unknown): Buffer | string {
    const { own } = this[kPair];
    if (!own) throw new Error("Failed to get ECDH private key");
    return toOutput(resized(own.hidden[0]), encoding);
  }

  setPrivateKey(key: unknown, encoding?: unknown): this {
    const { curve } = this[kPair];
    const scalar = resized(toBytes(key, "key", encoding), CURVES[curve].size);
    if (!binding.onCurve(curve, "public", [scalar])) throw new ERR_CRYPTO_INVALID_KEYTYPE();
    const own = keyFromScalar(curve, scalar);
    Object.assign(this[kPair], { own, point: asBuffer(own.open[0]) });
    return this;
  }

  setPublicKey(key: unknown, encoding?: unknown): this {
    this[kPair].point = asBuffer(formatPoint(this[kPair].curve, toBytes(key, "key", encoding)));
    return this;
  }
}

export const ECDH = es5Class(Members, function ECDH(curve: unknown): unknown {
  if (!((this as unknown) instanceof Members)) return Reflect.construct(ECDH, [curve]);
  assertCurve(curve);
  this[kPair] = { curve };
  return undefined;
});

function agreeInField(own: KeyData, other: KeyData): Buffer {
  const [[prime, generator], [otherPrime, otherGenerator, share]] = [own, other].map(({ open }) => open.map(toBigInt));
  if (prime !== otherPrime || generator !== otherGenerator) throw opensslError("mismatching domain parameters");
  if (share < 2n || share > prime - 2n) throw opensslError("failed during derivation");
  return asBuffer(orThrow(binding.power(other.open[2], own.hidden[0], own.open[0]), "failed during derivation"));
}

export function agree(own: KeyData, other: KeyData): Buffer {
  if (own.kind === "dh") return agreeInField(own, other);
  if (own.curve !== other.curve) throw opensslError("mismatching domain parameters");
  return asBuffer(
    orThrow(binding.onCurve(own.curve!, "agree", [own.hidden[0], other.open[0]]), "failed during derivation"),
  );
}

export function diffieHellman(options: unknown, callback?: unknown): Buffer | undefined {
  assertObject(options, "options");
  if (callback !== undefined) assertFunction(callback, "callback");
  const [own, other] = ["privateKey", "publicKey"].map((name) => {
    const key = keyData.get(options[name] as object);
    if (!key) throw new ERR_INVALID_ARG_VALUE(`options.${name}`, options[name]);
    return key;
  });
  if (typeOfKey(own) !== "private") throw new ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE(typeOfKey(own), "private");
  if (other.kind === "secret") throw new ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE("secret", "private or public");
  if (own.kind !== other.kind || !["dh", "ec", "x25519", "x448"].includes(own.kind))
    throw new ERR_CRYPTO_INCOMPATIBLE_KEY(own.kind, other.kind);
  return callback ? complete(callback, "DERIVEBITSREQUEST", () => [agree(own, other)]) : agree(own, other);
}
