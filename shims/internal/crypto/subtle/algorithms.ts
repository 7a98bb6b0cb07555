// WebCrypto's algorithms: their names, what each can do, and the parameters that it takes.

import { toBytes } from "internal/crypto/bytes";
import { isArrayBuffer } from "internal/util/types";
import { DOMException } from "internal/web/dom_exception";

export const refusal = (
  name: "Data" | "InvalidAccess" | "NotSupported" | "Operation" | "Syntax",
  message: string,
): DOMException => new DOMException(message, `${name}Error`);
export const badType = (message: string, code = "ERR_INVALID_ARG_TYPE"): Error =>
  Object.assign(new TypeError(message), { code });

export interface Algorithm {
  name: string;
  hash?: { name: string };
  length?: number;
  namedCurve?: string;
  modulusLength?: number;
  publicExponent?: Uint8Array;
  saltLength?: number;
  tagLength?: number;
  iterations?: number;
  iv?: Uint8Array;
  counter?: Uint8Array;
  additionalData?: Uint8Array;
  label?: Uint8Array;
  salt?: Uint8Array;
  info?: Uint8Array;
  public?: object;
  nonce?: Uint8Array;
  secretValue?: Uint8Array;
  associatedData?: Uint8Array;
  parallelism?: number;
  memory?: number;
  passes?: number;
  version?: number;
}

/** The members that an operation reads. One with a `?` is optional. */
type Members = Partial<
  Record<"generateKey" | "importKey" | "sign" | "encrypt" | "wrapKey" | "deriveBits" | "digest" | "length", string>
>;

export interface Kind {
  members: Members;
  /** Of a secret or private key, and of a public one. */
  usages: string[];
  publicUsages?: string[];
  key?: "rsa" | "ec" | "ed25519" | "x25519";
}

const CRYPT = ["encrypt", "decrypt", "wrapKey", "unwrapKey"];
const DERIVE = ["deriveKey", "deriveBits"];
const SIGNING = { usages: ["sign"], publicUsages: ["verify"] };
const AGREEING = { usages: DERIVE, publicUsages: [] };
const RSA = { generateKey: "modulusLength publicExponent hash", importKey: "hash" };
const EC = { generateKey: "namedCurve", importKey: "namedCurve" };
const PLAIN = { generateKey: "", importKey: "" };
const AES = { generateKey: "length", importKey: "", length: "length" };

export const KINDS: Record<string, Kind> = {
  "RSASSA-PKCS1-v1_5": { key: "rsa", ...SIGNING, members: { ...RSA, sign: "" } },
  "RSA-PSS": { key: "rsa", ...SIGNING, members: { ...RSA, sign: "saltLength" } },
  "RSA-OAEP": {
    key: "rsa",
    usages: ["decrypt", "unwrapKey"],
    publicUsages: ["encrypt", "wrapKey"],
    members: { ...RSA, encrypt: "label?" },
  },
  ECDSA: { key: "ec", ...SIGNING, members: { ...EC, sign: "hash" } },
  ECDH: { key: "ec", ...AGREEING, members: { ...EC, deriveBits: "public" } },
  Ed25519: { key: "ed25519", ...SIGNING, members: { ...PLAIN, sign: "" } },
  X25519: { key: "x25519", ...AGREEING, members: { ...PLAIN, deriveBits: "public" } },
  "AES-CBC": { usages: CRYPT, members: { ...AES, encrypt: "iv" } },
  "AES-CTR": { usages: CRYPT, members: { ...AES, encrypt: "counter length" } },
  "AES-GCM": { usages: CRYPT, members: { ...AES, encrypt: "iv additionalData? tagLength?" } },
  "AES-KW": { usages: ["wrapKey", "unwrapKey"], members: { ...AES, wrapKey: "" } },
  "ChaCha20-Poly1305": { usages: CRYPT, members: { ...PLAIN, length: "", encrypt: "iv additionalData? tagLength?" } },
  HMAC: {
    usages: ["sign", "verify"],
    members: { generateKey: "hash length?", importKey: "hash length?", length: "hash length?", sign: "" },
  },
  HKDF: { usages: DERIVE, members: { importKey: "", length: "", deriveBits: "hash salt info" } },
  PBKDF2: { usages: DERIVE, members: { importKey: "", length: "", deriveBits: "hash salt iterations" } },
};
for (const name of ["Argon2d", "Argon2i", "Argon2id"]) {
  KINDS[name] = {
    usages: DERIVE,
    members: {
      importKey: "",
      length: "",
      deriveBits: "nonce parallelism memory passes version? secretValue? associatedData?",
    },
  };
}
for (const name of ["SHA-1", "SHA-256", "SHA-384", "SHA-512", "SHA3-256", "SHA3-384", "SHA3-512"])
  KINDS[name] = { usages: [], members: { digest: "" } };

export function toSource(value: unknown, what: string): Uint8Array {
  if (!isArrayBuffer(ArrayBuffer.isView(value) ? value.buffer : value)) {
    throw badType(`${what} is not instance of ArrayBuffer, Buffer, TypedArray, or DataView.`);
  }
  return toBytes(value, what);
}

function convertMember(name: string, value: unknown): unknown {
  if (name === "hash") return normalize(value, "digest");
  if (name === "namedCurve") return `${value}`;
  if (name === "public") return value;
  if (!/length$|^(?:iterations|parallelism|memory|passes|version)$/i.test(name))
    return toSource(value, `Failed to normalize algorithm: '${name}'`);
  const number = Math.trunc(Number(value));
  if (!(number >= 0 && number < 2 ** 32))
    throw badType(`Failed to normalize algorithm: '${name}' is out of range.`, "ERR_OUT_OF_RANGE");
  return number;
}

export function normalize(given: unknown, operation: keyof Members): Algorithm {
  const fields = (Object(given) === given ? given : { name: `${given}` }) as Record<string, unknown>;
  const missing = (name: string): Error =>
    badType(`Failed to normalize algorithm: '${name}' is required.`, "ERR_MISSING_OPTION");
  if (fields.name === undefined) throw missing("name");
  const wanted = `${fields.name}`.toUpperCase();
  const name = Object.keys(KINDS).find((known) => known.toUpperCase() === wanted) ?? "";
  const { members } = KINDS[name] ?? {};
  const list = members?.[operation] ?? (operation === "wrapKey" ? members?.encrypt : undefined);
  if (list === undefined) throw refusal("NotSupported", "Unrecognized algorithm name");
  const algorithm: Algorithm = { name };
  for (const [, member, optional] of list.matchAll(/(\w+)(\?)?/g)) {
    if (fields[member] !== undefined) Reflect.set(algorithm, member, convertMember(member, fields[member]));
    else if (!optional) throw missing(member);
  }
  return algorithm;
}
