// What a key is made of, and its DER forms.

import * as binding from "binding:keys";
import type { Buffer } from "internal/buffer";
import { resized, toBigInt } from "internal/crypto/bytes";
import * as der from "internal/crypto/der";
import { HASH_OIDS } from "internal/crypto/digests";
import { ERR_CRYPTO_INVALID_CURVE, opensslError, orThrow } from "internal/crypto/errors";
import { recogniseCurve, spellOutCurve } from "internal/crypto/explicit_curve";

export interface PssLimits {
  hashAlgorithm: string;
  mgf1HashAlgorithm: string;
  saltLength: number;
}

export interface KeyData {
  kind: "secret" | "rsa" | "rsa-pss" | "dsa" | "dh" | "ec" | "ed25519" | "x25519" | "ed448" | "x448";
  /** OpenSSL's name. For the last four kinds, the kind. */
  curve?: string;
  /** RSA's `n` and `e`; DSA's `p`, `q`, `g` and `y`; DH's `p`, `g` and `y`; or a point, uncompressed. */
  open: Uint8Array[];
  /** RSA's `d`, `p`, `q`, `dp`, `dq` and `qi`, a scalar, or a secret key's bytes. None in a public key. */
  hidden: Uint8Array[];
  pss?: PssLimits;
  /** Its encodings spell the curve out. */
  isExplicit?: boolean;
}

export const CURVES: Record<string, { oid: string; size: number; alias: string }> = {
  prime256v1: { oid: "1.2.840.10045.3.1.7", size: 32, alias: "P-256" },
  secp224r1: { oid: "1.3.132.0.33", size: 28, alias: "P-224" },
  secp256k1: { oid: "1.3.132.0.10", size: 32, alias: "secp256k1" },
  secp384r1: { oid: "1.3.132.0.34", size: 48, alias: "P-384" },
  secp521r1: { oid: "1.3.132.0.35", size: 66, alias: "P-521" },
};
const CURVE_OIDS = Object.fromEntries(Object.entries(CURVES).map(([name, { oid }]) => [name, oid]));
const KIND_OIDS = {
  rsa: "1.2.840.113549.1.1.1",
  "rsa-pss": "1.2.840.113549.1.1.10",
  ec: "1.2.840.10045.2.1",
  ed25519: "1.3.101.112",
  x25519: "1.3.101.110",
  ed448: "1.3.101.113",
  x448: "1.3.101.111",
  dsa: "1.2.840.10040.4.1",
  dh: "1.2.840.113549.1.3.1",
};
const MGF1 = "1.2.840.113549.1.1.8";

export const isRsa = (key: KeyData): boolean => key.kind === "rsa" || key.kind === "rsa-pss";
export const isEdwards = (key: KeyData): boolean => key.kind === "ed25519" || key.kind === "ed448";
const isInField = (key: KeyData): boolean => key.kind === "dsa" || key.kind === "dh";
export const publicPart = (key: KeyData): KeyData => ({ ...key, hidden: [] });
export const typeOfKey = (key: KeyData): string =>
  key.kind === "secret" ? "secret" : key.hidden.length > 0 ? "private" : "public";
export const secretKey = (bytes: Uint8Array): KeyData => ({
  kind: "secret",
  open: [],
  hidden: [new Uint8Array(bytes)],
});

export function curveNamed(name: string): string {
  const curve = Object.keys(CURVES).find((known) => known === name || CURVES[known].alias === name);
  if (!curve) throw new ERR_CRYPTO_INVALID_CURVE();
  return curve;
}

const kindOn = (curve: string): KeyData["kind"] => (curve in CURVES ? "ec" : (curve as KeyData["kind"]));

export function keyFromPoint(curve: string, point: Uint8Array): KeyData {
  return {
    kind: kindOn(curve),
    curve,
    open: [orThrow(binding.onCurve(curve, "expand", [point]), "unsupported")],
    hidden: [],
  };
}

export function keyFromScalar(curve: string, given: Uint8Array): KeyData {
  const scalar = curve in CURVES ? resized(given, CURVES[curve].size) : new Uint8Array(given);
  return {
    kind: kindOn(curve),
    curve,
    open: [orThrow(binding.onCurve(curve, "public", [scalar]), "unsupported")],
    hidden: [scalar],
  };
}

/** `group` starts with the prime and ends with the generator. */
export function keyInField(kind: "dsa" | "dh", group: Uint8Array[], secret: Uint8Array): KeyData {
  const share = orThrow(binding.power(group.at(-1)!, secret, group[0]), "unsupported");
  return { kind, open: [...group, share].map((number) => resized(number)), hidden: [resized(secret)] };
}

export function rsaKey(numbers: Uint8Array[]): KeyData {
  const trimmed = numbers.map((number) => resized(number));
  return { kind: "rsa", open: trimmed.slice(0, 2), hidden: trimmed.slice(2) };
}

const nativeKeys = new WeakMap<KeyData, binding.RsaKey>();

/** Checking a key and preparing its arithmetic is done once. */
export function nativeRsa(key: KeyData): binding.RsaKey {
  if (!isRsa(key)) throw opensslError("operation not supported for this keytype");
  if (!nativeKeys.has(key))
    nativeKeys.set(key, orThrow(binding.rsaKey([...key.open, ...key.hidden.slice(0, 3)]), "unsupported"));
  return nativeKeys.get(key)!;
}

export function parsePssLimits(element: der.Element): PssLimits {
  const fields = new Map(der.childrenOf(element).map(({ tag, body }) => [tag - der.CONTEXT, der.parseFirst(body)]));
  const hashOf = (algorithm: der.Element | undefined): string =>
    algorithm ? der.nameOfOid(HASH_OIDS, der.childrenOf(algorithm)[0]) : "sha1";
  return {
    hashAlgorithm: hashOf(fields.get(0)),
    mgf1HashAlgorithm: hashOf(fields.get(1) && der.childrenOf(fields.get(1))[1]),
    saltLength: fields.has(2) ? Number(toBigInt(der.integerOf(fields.get(2)))) : 20,
  };
}

function encodePssLimits({ hashAlgorithm, mgf1HashAlgorithm, saltLength }: PssLimits): Buffer {
  const identify = (hash: string): Buffer => der.sequence(der.oid(HASH_OIDS[hash]), der.NULL);
  const fields = [
    hashAlgorithm !== "sha1" && identify(hashAlgorithm),
    mgf1HashAlgorithm !== "sha1" && der.sequence(der.oid(MGF1), identify(mgf1HashAlgorithm)),
    saltLength !== 20 && der.integer(saltLength),
  ];
  return der.sequence(...fields.flatMap((field, number) => (field ? [der.encode(der.CONTEXT + number, field)] : [])));
}

function parsePkcs1(bytes: Uint8Array): KeyData {
  const numbers = der.parseSequence(bytes).map(der.integerOf);
  if (numbers.length !== 2 && numbers.length !== 9) throw opensslError("unsupported");
  return rsaKey(numbers.length === 2 ? numbers : numbers.slice(1));
}

function parseSec1(bytes: Uint8Array, outer?: der.Element): KeyData {
  const [, scalar, inner] = der.parseSequence(bytes);
  const { curve, isExplicit } = parseCurve(outer ?? der.childrenOf(inner, der.CONTEXT)[0]);
  return { ...keyFromScalar(curve, der.bodyOf(scalar, der.OCTET_STRING)), isExplicit };
}

function parseCurve(parameters: der.Element | undefined): { curve: string; isExplicit: boolean } {
  return parameters?.tag === der.SEQUENCE
    ? { curve: orThrow(recogniseCurve(parameters, Object.keys(CURVES)), "unsupported"), isExplicit: true }
    : { curve: der.nameOfOid(CURVE_OIDS, parameters), isExplicit: false };
}

/** OpenSSL's own form: a version, `p`, `q`, `g`, `y` and `x`. */
function parseLegacyDsa(bytes: Uint8Array): KeyData {
  const numbers = der.parseSequence(bytes).map(der.integerOf);
  return keyInField("dsa", numbers.slice(1, 4), orThrow(numbers[5], "unsupported"));
}

function parseInField(kind: "dsa" | "dh", parameters: der.Element, bytes: Uint8Array, isPrivate: boolean): KeyData {
  const numbers = der.childrenOf(parameters);
  const group = (kind === "dsa" ? [0, 1, 2] : [0, 1]).map((index) => resized(der.integerOf(numbers[index])));
  const number = resized(der.integerOf(der.parseFirst(bytes)));
  return isPrivate ? keyInField(kind, group, number) : { kind, open: [...group, number], hidden: [] };
}

function parseWrapped(algorithm: der.Element, bytes: Uint8Array, isPrivate: boolean): KeyData {
  const [identifier, parameters] = der.childrenOf(algorithm);
  const kind = der.nameOfOid(KIND_OIDS, identifier);
  if (kind === "rsa") return parsePkcs1(bytes);
  if (kind === "rsa-pss") return { ...parsePkcs1(bytes), kind, pss: parameters && parsePssLimits(parameters) };
  if (kind === "dsa" || kind === "dh") return parseInField(kind, parameters, bytes, isPrivate);
  if (kind !== "ec")
    return isPrivate
      ? keyFromScalar(kind, der.bodyOf(der.parseFirst(bytes), der.OCTET_STRING))
      : keyFromPoint(kind, bytes);
  if (isPrivate) return parseSec1(bytes, parameters);
  const { curve, isExplicit } = parseCurve(parameters);
  return { ...keyFromPoint(curve, bytes), isExplicit };
}

export type Structure = "pkcs1" | "pkcs8" | "sec1" | "spki" | "dsa";

export function parseKey(structure: Structure, bytes: Uint8Array): KeyData {
  if (structure === "pkcs1") return parsePkcs1(bytes);
  if (structure === "sec1") return parseSec1(bytes);
  if (structure === "dsa") return parseLegacyDsa(bytes);
  const [first, second, third] = der.parseSequence(bytes);
  return structure === "spki"
    ? parseWrapped(first, der.bitsOf(second), false)
    : parseWrapped(second, der.bodyOf(third, der.OCTET_STRING), true);
}

function parametersOf(key: KeyData): Uint8Array[] {
  const { kind, curve, open, pss, isExplicit } = key;
  if (kind === "ec") return [isExplicit ? spellOutCurve(curve!) : der.oid(CURVE_OIDS[curve!])];
  if (isInField(key)) return [der.sequence(...open.slice(0, -1).map(der.integer))];
  return kind === "rsa" ? [der.NULL] : pss ? [encodePssLimits(pss)] : [];
}

const algorithmOf = (key: KeyData): Buffer => der.sequence(der.oid(KIND_OIDS[key.kind as "rsa"]), ...parametersOf(key));

function encodeSec1(key: KeyData, namesCurve: boolean): Buffer {
  const { open, hidden } = key;
  const parameters = namesCurve ? [der.encode(der.CONTEXT, ...parametersOf(key))] : [];
  return der.sequence(
    der.integer(1),
    der.octets(hidden[0]),
    ...parameters,
    der.encode(der.CONTEXT + 1, der.bits(open[0])),
  );
}

export function encodeKey(structure: Structure, key: KeyData): Buffer {
  const { open, hidden } = key;
  if (structure === "pkcs1")
    return der.sequence(...(hidden.length > 0 ? [0, ...open, ...hidden] : open).map(der.integer));
  if (structure === "sec1") return encodeSec1(key, true);
  if (structure === "spki")
    return der.sequence(
      algorithmOf(key),
      der.bits(isRsa(key) ? encodeKey("pkcs1", publicPart(key)) : isInField(key) ? der.integer(open.at(-1)!) : open[0]),
    );
  const inner = isRsa(key)
    ? encodeKey("pkcs1", key)
    : key.kind === "ec"
      ? encodeSec1(key, false)
      : (isInField(key) ? der.integer : der.octets)(hidden[0]);
  return der.sequence(der.integer(0), algorithmOf(key), der.octets(inner));
}
