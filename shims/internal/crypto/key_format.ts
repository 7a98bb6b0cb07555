// Keys to and from the `{ key, format, type, cipher, passphrase }` options.

import type { Buffer } from "internal/buffer";
import { isBinary, toBytes } from "internal/crypto/bytes";
import { cipherNamed } from "internal/crypto/cipher_stream";
import * as der from "internal/crypto/der";
import { ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS, opensslError, orThrow } from "internal/crypto/errors";
import { toJwk } from "internal/crypto/jwk";
import { encodeKey, type KeyData, parseKey, publicPart, type Structure } from "internal/crypto/key_data";
import { formatPem, openLegacy, openPkcs8, parsePem, sealLegacy, sealPkcs8 } from "internal/crypto/pem";
import { defineError, ERR_INVALID_ARG_VALUE } from "internal/errors";

const ERR_MISSING_PASSPHRASE = defineError(
  "ERR_MISSING_PASSPHRASE",
  TypeError,
  "Passphrase required for encrypted key",
);

type Options = Record<string, unknown>;

const PRIVATE_LABELS: Record<string, Structure> = {
  "PRIVATE KEY": "pkcs8",
  "ENCRYPTED PRIVATE KEY": "pkcs8",
  "RSA PRIVATE KEY": "pkcs1",
  "EC PRIVATE KEY": "sec1",
};
const READABLE_PRIVATE_LABELS = { ...PRIVATE_LABELS, "DSA PRIVATE KEY": "dsa" };
const PUBLIC_LABELS: Record<string, Structure> = { "PUBLIC KEY": "spki", "RSA PUBLIC KEY": "pkcs1" };

const isSecret = (value: unknown): boolean => typeof value === "string" || isBinary(value);

/** A certificate's fields, from its serial number on. */
export function certificateFields(bytes: Uint8Array): der.Element[] {
  const fields = der.childrenOf(der.parseSequence(bytes)[0]);
  return fields[0]?.tag === der.CONTEXT ? fields.slice(1) : fields;
}

function parseSealable(structure: Structure, bytes: Uint8Array, passphrase: () => Uint8Array): KeyData {
  const isSealed = structure === "pkcs8" && der.parseSequence(bytes)[0]?.tag === der.SEQUENCE;
  return parseKey(structure, isSealed ? openPkcs8(bytes, passphrase()) : bytes);
}

export function decodeKey(
  bytes: Buffer,
  { format = "pem", type, passphrase, encoding }: Options,
  mustBePrivate: boolean,
): KeyData {
  if (format !== "pem" && format !== "der") throw new ERR_INVALID_ARG_VALUE("options.format", format);
  if (passphrase !== undefined && !isSecret(passphrase))
    throw new ERR_INVALID_ARG_VALUE("options.passphrase", passphrase);
  const unlock = (): Uint8Array => {
    if (passphrase === undefined)
      throw format === "der" ? new ERR_MISSING_PASSPHRASE() : opensslError("interrupted or cancelled");
    return toBytes(passphrase, "key.passphrase", encoding);
  };
  let key: KeyData;
  if (format === "der") {
    const allowed: unknown[] = ["pkcs1", "pkcs8", "sec1", ...(mustBePrivate ? [] : ["spki"])];
    if (!allowed.includes(type)) throw new ERR_INVALID_ARG_VALUE("options.type", type);
    key = parseSealable(type as Structure, bytes, unlock);
  } else {
    const labels = mustBePrivate
      ? READABLE_PRIVATE_LABELS
      : { ...READABLE_PRIVATE_LABELS, ...PUBLIC_LABELS, CERTIFICATE: "spki" as const };
    const block = orThrow(
      parsePem(bytes.toString("latin1")).find(({ label }) => label in labels),
      "unsupported",
    );
    const plain =
      block.label === "CERTIFICATE"
        ? orThrow(certificateFields(block.bytes)[5], "unsupported").raw
        : block.sealing
          ? openLegacy(block, unlock())
          : block.bytes;
    key = parseSealable((labels as Record<string, Structure>)[block.label], plain, unlock);
  }
  if (mustBePrivate && key.hidden.length === 0) throw opensslError("unsupported");
  return key;
}

/** Checks the options before there is a key, which may be slow to make. */
export function keyEncoder(
  options: Options,
  kind: string,
  isPrivate: boolean,
  name: string,
): (key: KeyData) => unknown {
  const { format, type, cipher, passphrase, encoding } = options;
  const partOf = (key: KeyData): KeyData => (isPrivate ? key : publicPart(key));
  const isSealed = isPrivate && cipher != null;
  if (format === "jwk") {
    if (isSealed || (isPrivate && passphrase !== undefined))
      throw new ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS("jwk", "does not support encryption");
    return (key) => toJwk(partOf(key));
  }
  if (format !== "pem" && format !== "der") throw new ERR_INVALID_ARG_VALUE(`${name}.format`, format);
  const labels = isPrivate ? PRIVATE_LABELS : PUBLIC_LABELS;
  const label = Object.keys(labels).find((known) => labels[known] === type);
  if (!label) throw new ERR_INVALID_ARG_VALUE(`${name}.type`, type);
  if (type === "pkcs1" && kind !== "rsa")
    throw new ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS(type, "can only be used for RSA keys");
  if (type === "sec1" && kind !== "ec")
    throw new ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS(type, "can only be used for EC keys");
  if (isSealed ? typeof cipher !== "string" : isPrivate && passphrase !== undefined)
    throw new ERR_INVALID_ARG_VALUE(`${name}.cipher`, cipher);
  if (isSealed && format === "der" && type !== "pkcs8")
    throw new ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS(type as string, "does not support encryption");
  if (isSealed && !isSecret(passphrase)) throw new ERR_INVALID_ARG_VALUE(`${name}.passphrase`, passphrase);
  const info = isSealed && cipherNamed(cipher as string);
  return (key) => {
    let block = { label, bytes: encodeKey(type as Structure, partOf(key)) };
    if (info) {
      const secret = toBytes(passphrase, "passphrase", encoding);
      block =
        type === "pkcs8"
          ? { label: `ENCRYPTED ${label}`, bytes: sealPkcs8(block.bytes, info, secret) }
          : sealLegacy(block, info, secret);
    }
    return format === "pem" ? formatPem(block) : block.bytes;
  };
}
