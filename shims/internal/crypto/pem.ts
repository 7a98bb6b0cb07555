// PEM, and private keys under a passphrase: PKCS #8's PBES2, and OpenSSL's older `DEK-Info` header.

import { derive } from "binding:ciphers";
import { Buffer } from "internal/buffer";
import { toBigInt } from "internal/crypto/bytes";
import { type CipherInfo, cipherNamed, CipherStream } from "internal/crypto/cipher_stream";
import * as der from "internal/crypto/der";
import { digestOf } from "internal/crypto/digests";
import { ERR_CRYPTO_UNSUPPORTED_OPERATION, opensslError, orThrow } from "internal/crypto/errors";
import { randomBytes } from "internal/crypto/random";

export interface Block {
  label: string;
  bytes: Buffer;
  /** The cipher's name and its vector in hex, if the bytes are encrypted the older way. */
  sealing?: string[];
}

export function parsePem(text: string): Block[] {
  return Array.from(text.matchAll(/-----BEGIN ([A-Z0-9 ]+)-----([^]*?)-----END \1-----/g), ([, label, body]) => ({
    label,
    bytes: Buffer.from(body.replace(/^.*:.*$/gm, ""), "base64"),
    sealing: /^DEK-Info: *([\w-]+), *(\w+)/m.exec(body)?.slice(1),
  }));
}

export function formatPem({ label, bytes, sealing }: Block): string {
  const headers = sealing ? `Proc-Type: 4,ENCRYPTED\nDEK-Info: ${sealing.join(",").toUpperCase()}\n\n` : "";
  return `-----BEGIN ${label}-----\n${headers}${bytes.toString("base64").replace(/.{1,64}/g, "$&\n")}-----END ${label}-----\n`;
}

function runLegacy(
  info: CipherInfo,
  encrypts: boolean,
  passphrase: Uint8Array,
  iv: Uint8Array,
  input: Uint8Array,
): Buffer {
  const first = digestOf("md5", [passphrase, iv.subarray(0, 8)]);
  const key = Buffer.concat([first, digestOf("md5", [first, passphrase, iv.subarray(0, 8)])], info.keyLength);
  return new CipherStream(info, encrypts, key, iv).run(input);
}

export function sealLegacy({ label, bytes }: Block, info: CipherInfo, passphrase: Uint8Array): Block {
  const iv = randomBytes(info.ivLength);
  return { label, bytes: runLegacy(info, true, passphrase, iv, bytes), sealing: [info.name, iv.toString("hex")] };
}

export function openLegacy({ bytes, sealing }: Block, passphrase: Uint8Array): Buffer {
  return runLegacy(cipherNamed(sealing![0]), false, passphrase, Buffer.from(sealing![1], "hex"), bytes);
}

const PBES2 = "1.2.840.113549.1.5.13";
const PBKDF2 = "1.2.840.113549.1.5.12";
const ROUNDS = 2048;
const HMAC_OIDS = Object.fromEntries(
  ["sha1", "sha224", "sha256", "sha384", "sha512"].map((name, index) => [name, `1.2.840.113549.2.${7 + index}`]),
);
const CIPHER_OIDS: Record<string, string> = {
  ...Object.fromEntries(
    [128, 192, 256].flatMap((size, step) =>
      ["ecb", "cbc", "ofb", "cfb"].map((mode, index) => [
        `aes-${size}-${mode}`,
        `2.16.840.1.101.3.4.1.${20 * step + index + 1}`,
      ]),
    ),
  ),
  "des-ede3-cbc": "1.2.840.113549.3.7",
};

export function sealPkcs8(bytes: Uint8Array, info: CipherInfo, passphrase: Uint8Array): Buffer {
  if (!CIPHER_OIDS[info.name])
    throw new ERR_CRYPTO_UNSUPPORTED_OPERATION(`A key cannot be encrypted with ${info.name}: use AES in CBC mode`);
  const [salt, iv] = [randomBytes(16), randomBytes(info.ivLength)];
  const key = derive("sha256", [passphrase, salt], [ROUNDS], info.keyLength)!;
  const derivation = der.sequence(
    der.octets(salt),
    der.integer(ROUNDS),
    der.sequence(der.oid(HMAC_OIDS.sha256), der.NULL),
  );
  const scheme = der.sequence(
    der.sequence(der.oid(PBKDF2), derivation),
    der.sequence(der.oid(CIPHER_OIDS[info.name]), der.octets(iv)),
  );
  return der.sequence(
    der.sequence(der.oid(PBES2), scheme),
    der.octets(new CipherStream(info, true, key, iv).run(bytes)),
  );
}

export function openPkcs8(bytes: Uint8Array, passphrase: Uint8Array): Buffer {
  const [algorithm, sealed] = der.parseSequence(bytes);
  const [identifier, scheme] = der.childrenOf(algorithm);
  if (der.oidOf(identifier) !== PBES2) throw opensslError("unsupported");
  const [[kdf, derivation], [cipher, iv]] = der.childrenOf(scheme).map((part) => der.childrenOf(part));
  if (der.oidOf(kdf) !== PBKDF2) throw opensslError("unsupported");
  const [salt, rounds, ...optional] = der.childrenOf(derivation);
  const hmac = optional.find(({ tag }) => tag === der.SEQUENCE);
  const hash = hmac ? der.nameOfOid(HMAC_OIDS, der.childrenOf(hmac)[0]) : "sha1";
  const info = cipherNamed(der.nameOfOid(CIPHER_OIDS, cipher));
  const key = derive(
    hash,
    [passphrase, der.bodyOf(salt, der.OCTET_STRING)],
    [Number(toBigInt(der.integerOf(rounds)))],
    info.keyLength,
  );
  return new CipherStream(info, false, orThrow(key, "unsupported"), der.bodyOf(iv, der.OCTET_STRING)).run(
    der.bodyOf(sealed, der.OCTET_STRING),
  );
}
