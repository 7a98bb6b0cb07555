// `Certificate`, which reads the signed public key and challenge (SPKAC) of a certificate request.

import { Buffer } from "internal/buffer";
import { toBytes } from "internal/crypto/bytes";
import * as der from "internal/crypto/der";
import { parseKey } from "internal/crypto/key_data";
import { formatPem } from "internal/crypto/pem";
import { isSignedBy } from "internal/crypto/x509";

const IA5_STRING = 0x16;

/** What is malformed gives `fallback`. */
function read<T, U>(
  given: unknown,
  encoding: unknown,
  fallback: U,
  use: (key: Buffer, challenge: Buffer, whole: Buffer) => T,
): T | U {
  const text = toBytes(given, "spkac", encoding).toString("latin1").trim();
  if (/[^\w+/=]/.test(text)) return fallback;
  try {
    const whole = Buffer.from(text, "base64");
    const [key, challenge] = der.childrenOf(der.parseSequence(whole)[0]);
    return use(key.raw, der.bodyOf(challenge, IA5_STRING), whole);
  } catch {
    return fallback;
  }
}

const methods = {
  verifySpkac: (spkac: unknown, encoding?: unknown): boolean =>
    read(spkac, encoding, false, (key, _challenge, whole) => isSignedBy(whole, parseKey("spki", key))),
  exportPublicKey: (spkac: unknown, encoding?: unknown): Buffer | string =>
    read(spkac, encoding, "", (bytes) => Buffer.from(formatPem({ label: "PUBLIC KEY", bytes }))),
  exportChallenge: (spkac: unknown, encoding?: unknown): Buffer | string =>
    read(spkac, encoding, "", (_key, challenge) => Buffer.from(challenge)),
};

export function Certificate(this: unknown): unknown {
  return this instanceof Certificate ? this : Reflect.construct(Certificate, []);
}
Object.assign(Certificate, methods);
Object.assign(Certificate.prototype, methods);
