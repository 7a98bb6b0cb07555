// What WebCrypto does with a key: encrypt, sign and derive.

import { timingSafeEqual } from "binding:crypto";
import { withRsa } from "binding:keys";
import { Buffer } from "internal/buffer";
import { fromBigInt, NO_BYTES, toBigInt } from "internal/crypto/bytes";
import { type CipherInfo, cipherNamed, CipherStream } from "internal/crypto/cipher_stream";
import { constants } from "internal/crypto/constants";
import { canonicalName, digestOf } from "internal/crypto/digests";
import { agree } from "internal/crypto/ecdh";
import { orThrow } from "internal/crypto/errors";
import { argon2Sync, deriveBytes, prepareHkdf } from "internal/crypto/kdf";
import { nativeRsa, typeOfKey } from "internal/crypto/key_data";
import { inputOf, type Scheme, signInput, verifyInput } from "internal/crypto/signature";
import { type Algorithm, refusal } from "internal/crypto/subtle/algorithms";
import { type Slots, slotsOf } from "internal/crypto/subtle/crypto_key";

const GCM_TAG_BITS = [32, 64, 96, 104, 112, 120, 128];
const KEY_WRAP_CHECK = new Uint8Array(8).fill(0xa6);

/** Only the low `bits` of the counter count, so the cipher starts afresh where they come round. */
function runCounter(
  info: CipherInfo,
  secret: Uint8Array,
  counter: Uint8Array,
  bits: number,
  input: Uint8Array,
): Buffer {
  const low = BigInt.asUintN(bits, toBigInt(counter));
  const turn = Math.min(16 * Number((1n << BigInt(bits)) - low), input.length);
  const head = new CipherStream(info, true, secret, counter).run(input.subarray(0, turn));
  if (turn === input.length) return head;
  const restart = fromBigInt(toBigInt(counter) - low, 16);
  return Buffer.concat([head, new CipherStream(info, true, secret, restart).run(input.subarray(turn))]);
}

const hashOf = (algorithm: Algorithm, key: Slots): string | undefined => {
  const hash = algorithm.hash ?? key.algorithm.hash;
  return hash && canonicalName(hash.name);
};

function runAuthenticated(stream: CipherStream, { additionalData }: Algorithm, input: Uint8Array): Uint8Array {
  if (additionalData) stream.setAAD(additionalData);
  if (stream.encrypts) return Buffer.concat([stream.run(input), stream.getAuthTag()]);
  const end = input.length - stream.tagLength!;
  if (end < 0) throw refusal("Operation", "The provided data is too small");
  stream.setAuthTag(input.subarray(end));
  return stream.run(input.subarray(0, end));
}

export function crypt(algorithm: Algorithm, key: Slots, input: Uint8Array, encrypts: boolean): Uint8Array {
  const { name, iv, counter, length, tagLength = 128, label = NO_BYTES } = algorithm;
  if (name === "RSA-OAEP") {
    return orThrow(
      withRsa(
        nativeRsa(key.data),
        encrypts ? "encrypt" : "decrypt",
        ["oaep", hashOf(algorithm, key)!, 0],
        input,
        label,
      ),
      "oaep decoding error",
    );
  }
  if (!GCM_TAG_BITS.includes(tagLength)) throw refusal("Operation", `${tagLength} is not a valid AES-GCM tag length`);
  if (counter && !(length! >= 1 && length! <= 128 && input.length <= 16 * 2 ** length!)) {
    throw refusal("Operation", "AES-CTR algorithm.length must be between 1 and 128, and cover the data");
  }
  const [secret] = key.data.hidden;
  if (name === "ChaCha20-Poly1305") {
    if (iv!.length !== 12 || tagLength !== 128)
      throw refusal("Operation", "ChaCha20-Poly1305 takes a 12-byte iv and a 128-bit tag");
    return runAuthenticated(new CipherStream(cipherNamed(name), encrypts, secret, iv!), algorithm, input);
  }
  const info = cipherNamed(
    name === "AES-KW" ? `aes${secret.length * 8}-wrap` : `aes-${secret.length * 8}-${name.slice(4)}`,
  );
  if (counter) return runCounter(info, secret, counter, length!, input);
  const stream = new CipherStream(info, encrypts, secret, iv ?? KEY_WRAP_CHECK, tagLength / 8);
  return name === "AES-GCM" ? runAuthenticated(stream, algorithm, input) : stream.run(input);
}

function schemeOf(algorithm: Algorithm, key: Slots): Scheme {
  const padding = algorithm.name === "RSA-PSS" ? constants.RSA_PKCS1_PSS_PADDING : undefined;
  return { key: key.data, hash: hashOf(algorithm, key), padding, saltLength: algorithm.saltLength, isRaw: true };
}

export function sign(algorithm: Algorithm, key: Slots, message: Uint8Array): Uint8Array {
  const scheme = schemeOf(algorithm, key);
  return algorithm.name === "HMAC"
    ? digestOf(scheme.hash!, [message], key.data.hidden[0])
    : signInput(scheme, inputOf(scheme, message));
}

export function verify(algorithm: Algorithm, key: Slots, signature: Uint8Array, message: Uint8Array): boolean {
  if (algorithm.name === "HMAC") return timingSafeEqual(sign(algorithm, key, message), signature);
  const scheme = schemeOf(algorithm, key);
  return verifyInput(scheme, inputOf(scheme, message), signature);
}

function agreeOnBits(other: Slots, own: Slots, length: number | null): Uint8Array {
  if (typeOfKey(other.data) !== "public") throw refusal("InvalidAccess", "algorithm.public must be a public key");
  if (other.algorithm.name !== own.algorithm.name) throw refusal("InvalidAccess", "key algorithm mismatch");
  if (other.data.curve !== own.data.curve) throw refusal("InvalidAccess", "Named curve mismatch");
  const shared = agree(own.data, other.data);
  if (length === null) return shared;
  if (length > shared.length * 8) throw refusal("Operation", "derived bit length is too small");
  const bits = shared.subarray(0, Math.ceil(length / 8));
  if (length % 8 > 0) bits[bits.length - 1] &= 0xff00 >> (length % 8);
  return bits;
}

function deriveArgon2(
  { name, version = 0x13, secretValue, ...rest }: Algorithm,
  message: Uint8Array,
  tagLength: number,
): Uint8Array {
  if (version !== 0x13) throw refusal("Operation", "version must be 0x13");
  return argon2Sync(name.toLowerCase(), { ...rest, message, secret: secretValue, tagLength });
}

export function deriveBits(algorithm: Algorithm, key: Slots, length: number | null): Uint8Array {
  const { salt, info, iterations } = algorithm;
  if (algorithm.public !== undefined) return agreeOnBits(slotsOf(algorithm.public, "algorithm.public"), key, length);
  if (length === null) throw refusal("Operation", "length cannot be null");
  if (length % 8 !== 0) throw refusal("Operation", "length must be a multiple of 8");
  if (algorithm.nonce) return deriveArgon2(algorithm, key.data.hidden[0], length / 8);
  if (iterations === 0) throw refusal("Operation", "iterations cannot be zero");
  const [hash, [secret]] = [hashOf(algorithm, key)!, key.data.hidden];
  return info
    ? prepareHkdf(hash, secret, salt!, info, length / 8)()
    : deriveBytes(hash, [secret, salt!], [iterations!], length / 8);
}
