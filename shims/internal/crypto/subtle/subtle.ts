// `SubtleCrypto`: reads the arguments, and checks that a key may be used as asked.

import { Buffer } from "internal/buffer";
import { toArrayBuffer } from "internal/crypto/bytes";
import { canonicalName, digestOf } from "internal/crypto/digests";
import { publicPart, typeOfKey } from "internal/crypto/key_data";
import { keyData, KeyObject } from "internal/crypto/key_object";
import { type Algorithm, badType, normalize, refusal, toSource } from "internal/crypto/subtle/algorithms";
import { createCryptoKey, type CryptoKey, type Slots, slotsOf } from "internal/crypto/subtle/crypto_key";
import * as keys from "internal/crypto/subtle/keys";
import * as operations from "internal/crypto/subtle/operations";
import { defineHidden, shapeAsWebInterface } from "internal/define";
import { ERR_ILLEGAL_CONSTRUCTOR, ERR_INVALID_THIS } from "internal/errors";

const FORMATS = ["raw", "raw-public", "raw-secret", "raw-seed", "spki", "pkcs8", "jwk"];
const USAGES = ["encrypt", "decrypt", "sign", "verify", "deriveKey", "deriveBits", "wrapKey", "unwrapKey"];

function choiceOf(value: unknown, choices: string[], type: string): string {
  if (!choices.includes(`${value}`))
    throw badType(`'${value}' is not a valid enum value of type ${type}.`, "ERR_INVALID_ARG_VALUE");
  return `${value}`;
}

const formatOf = (value: unknown): string => choiceOf(value, FORMATS, "KeyFormat");

function usagesOf(value: unknown): string[] {
  if (typeof value !== "object" || !(Symbol.iterator in Object(value)))
    throw badType("The key usages can not be converted to sequence.");
  return [...new Set(Array.from(value as Iterable<unknown>, (usage) => choiceOf(usage, USAGES, "KeyUsage")))];
}

function keyFor(usage: string, algorithm: Algorithm, given: unknown): Slots {
  const key = slotsOf(given, "The key");
  if (key.algorithm.name !== algorithm.name) throw refusal("InvalidAccess", "Key algorithm mismatch");
  if (key.usages.includes(usage)) return key;
  throw refusal(
    "InvalidAccess",
    usage.startsWith("derive") ? `baseKey does not have ${usage} usage` : `Unable to use this key to ${usage}`,
  );
}

function crypt(usage: string, given: unknown, key: unknown, input: Uint8Array): Uint8Array {
  const algorithm = normalize(given, usage.endsWith("Key") ? "wrapKey" : "encrypt");
  const slots = keyFor(usage, algorithm, key);
  return keys.reporting("Operation", () =>
    operations.crypt(algorithm, slots, input, usage === "encrypt" || usage === "wrapKey"),
  );
}

function derive(usage: string, given: unknown, key: unknown, length: number | null): Uint8Array {
  const algorithm = normalize(given, "deriveBits");
  if (algorithm.public !== undefined) slotsOf(algorithm.public, "algorithm.public");
  const slots = keyFor(usage, algorithm, key);
  return keys.reporting("Operation", () => operations.deriveBits(algorithm, slots, length));
}

const methods = {
  encrypt: (algorithm: unknown, key: unknown, data: unknown) =>
    toArrayBuffer(crypt("encrypt", algorithm, key, toSource(data, "The data"))),
  decrypt: (algorithm: unknown, key: unknown, data: unknown) =>
    toArrayBuffer(crypt("decrypt", algorithm, key, toSource(data, "The data"))),

  sign(given: unknown, key: unknown, data: unknown): ArrayBuffer {
    const [message, algorithm] = [toSource(data, "The data"), normalize(given, "sign")];
    const slots = keyFor("sign", algorithm, key);
    return toArrayBuffer(keys.reporting("Operation", () => operations.sign(algorithm, slots, message)));
  },

  verify(given: unknown, key: unknown, signature: unknown, data: unknown): boolean {
    const [claimed, message, algorithm] = [
      toSource(signature, "The signature"),
      toSource(data, "The data"),
      normalize(given, "sign"),
    ];
    const slots = keyFor("verify", algorithm, key);
    return keys.reporting("Operation", () => operations.verify(algorithm, slots, claimed, message));
  },

  digest(algorithm: unknown, data: unknown): ArrayBuffer {
    const message = toSource(data, "Failed to execute 'digest' on 'SubtleCrypto': 2nd argument");
    return toArrayBuffer(digestOf(canonicalName(normalize(algorithm, "digest").name), [message]));
  },

  generateKey(algorithm: unknown, extractable: unknown, usages: unknown): object {
    return keys.generateKey(normalize(algorithm, "generateKey"), !!extractable, usagesOf(usages));
  },

  deriveKey(algorithm: unknown, key: unknown, wanted: unknown, extractable: unknown, usages: unknown): CryptoKey {
    const bytes = derive("deriveKey", algorithm, key, keys.secretLengthOf(normalize(wanted, "length")));
    return methods.importKey("raw", bytes, wanted, extractable, usages);
  },

  deriveBits(algorithm: unknown, key: unknown, length: unknown = null): ArrayBuffer {
    return toArrayBuffer(derive("deriveBits", algorithm, key, length === null ? null : Number(length) >>> 0));
  },

  importKey(format: unknown, data: unknown, algorithm: unknown, extractable: unknown, usages: unknown): CryptoKey {
    const [chosen, wanted] = [formatOf(format), usagesOf(usages)];
    return keys.importKey(chosen, data, normalize(algorithm, "importKey"), !!extractable, wanted);
  },

  exportKey: (format: unknown, key: unknown): object => keys.exportKey(formatOf(format), slotsOf(key, "The key")),

  wrapKey(format: unknown, key: unknown, wrapping: unknown, algorithm: unknown): ArrayBuffer {
    const exported = methods.exportKey(format, key);
    let bytes = exported instanceof ArrayBuffer ? Buffer.from(exported) : Buffer.from(JSON.stringify(exported));
    // Key wrap takes whole 8-byte blocks, and JSON may end in spaces.
    if (format === "jwk" && normalize(algorithm, "wrapKey").name === "AES-KW")
      bytes = Buffer.concat([bytes, Buffer.alloc(-bytes.length & 7, " ")]);
    return toArrayBuffer(crypt("wrapKey", algorithm, wrapping, bytes));
  },

  unwrapKey(
    format: unknown,
    wrapped: unknown,
    key: unknown,
    algorithm: unknown,
    wanted: unknown,
    extractable: unknown,
    usages: unknown,
  ): CryptoKey {
    const bytes = Buffer.from(crypt("unwrapKey", algorithm, key, toSource(wrapped, "The wrapped key")));
    const data: unknown = format === "jwk" ? keys.reporting("Data", () => JSON.parse(bytes.toString())) : bytes;
    return methods.importKey(format, data, wanted, extractable, usages);
  },

  getPublicKey(key: unknown, usages: unknown): CryptoKey {
    const { data, algorithm } = slotsOf(key, "The key");
    if (typeOfKey(data) !== "private")
      throw refusal(data.kind === "secret" ? "NotSupported" : "InvalidAccess", "key must be a private key");
    return createCryptoKey(publicPart(data), algorithm, true, usagesOf(usages));
  },
};

export class SubtleCrypto {
  constructor() {
    throw new ERR_ILLEGAL_CONSTRUCTOR();
  }
}

export const subtle: SubtleCrypto = Object.create(SubtleCrypto.prototype);

for (const [name, method] of Object.entries<Function>(methods)) {
  const promised = async function (this: unknown, ...args: unknown[]): Promise<unknown> {
    if (this !== subtle) throw new ERR_INVALID_THIS("SubtleCrypto");
    if (args.length < method.length) {
      throw badType(
        `Failed to execute '${name}' on 'SubtleCrypto': ${method.length} arguments required, but only ${args.length} present.`,
        "ERR_MISSING_ARGS",
      );
    }
    return method(...args);
  };
  defineHidden(SubtleCrypto.prototype, {
    [name]: Object.defineProperties(promised, { name: { value: name }, length: { value: method.length } }),
  });
}
shapeAsWebInterface(SubtleCrypto);

defineHidden(KeyObject.prototype, {
  toCryptoKey(algorithm: unknown, extractable: unknown, usages: unknown): CryptoKey {
    return keys.adoptKey(keyData.get(this)!, normalize(algorithm, "importKey"), !!extractable, usagesOf(usages));
  },
});
