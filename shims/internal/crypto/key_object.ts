// `KeyObject`, and every way in which an argument can name a key.

import { timingSafeEqual } from "binding:crypto";
import { Buffer } from "internal/buffer";
import { bitLength, isBinary, SOURCE_TYPES, toBigInt, toBytes } from "internal/crypto/bytes";
import { ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE } from "internal/crypto/errors";
import { fromJwk, toJwk } from "internal/crypto/jwk";
import { isRsa, type KeyData, publicPart, secretKey, typeOfKey } from "internal/crypto/key_data";
import { decodeKey, keyEncoder } from "internal/crypto/key_format";
import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE, ERR_INVALID_THIS } from "internal/errors";
import { defineHostType } from "internal/serializer/host";
import { isCryptoKey, isKeyObject, keyObjects } from "internal/util/types";
import { assertObject, assertOneOf } from "internal/validate";

const KEY_TYPES = [...SOURCE_TYPES, "KeyObject", "CryptoKey"];

/** Of `KeyObject`s and `CryptoKey`s. */
export const keyData = new WeakMap<object, KeyData>();

function dataOf(object: object): KeyData {
  const data = keyData.get(object);
  if (!data) throw new ERR_INVALID_THIS("KeyObject");
  return data;
}

export class KeyObject {
  constructor(type: unknown, handle: unknown) {
    if (type !== "secret" && type !== "public" && type !== "private") throw new ERR_INVALID_ARG_VALUE("type", type);
    throw new ERR_INVALID_ARG_TYPE("handle", "object", handle);
  }

  static from(key: unknown): KeyObject {
    if (!isCryptoKey(key)) throw new ERR_INVALID_ARG_TYPE("key", "CryptoKey", key);
    return wrapKey(dataOf(key as object));
  }

  get type(): string {
    return typeOfKey(dataOf(this));
  }

  equals(other: unknown): boolean {
    if (!isKeyObject(other)) throw new ERR_INVALID_ARG_TYPE("otherKeyObject", "KeyObject", other);
    const [mine, theirs] = [dataOf(this), dataOf(other as object)];
    const [left, right] = [mine, theirs].map(({ open, hidden }) => Buffer.concat([...open, ...hidden]));
    return (
      mine.kind === theirs.kind &&
      mine.curve === theirs.curve &&
      left.length === right.length &&
      timingSafeEqual(left, right)
    );
  }
}
Object.defineProperty(KeyObject.prototype, Symbol.toStringTag, { value: "KeyObject", configurable: true });

class SecretKeyObject extends KeyObject {
  get symmetricKeySize(): number {
    return dataOf(this).hidden[0].length;
  }

  export(options: unknown = {}): unknown {
    assertObject(options, "options");
    assertOneOf(options.format, "options.format", [undefined, "buffer", "jwk"]);
    return options.format === "jwk" ? toJwk(dataOf(this)) : Buffer.from(dataOf(this).hidden[0]);
  }
}

export function detailsOf(key: KeyData): Record<string, unknown> {
  if (isRsa(key)) return { modulusLength: bitLength(key.open[0]), publicExponent: toBigInt(key.open[1]), ...key.pss };
  if (key.kind === "dsa") return { modulusLength: bitLength(key.open[0]), divisorLength: bitLength(key.open[1]) };
  return key.kind === "ec" ? { namedCurve: key.curve } : {};
}

export class AsymmetricKeyObject extends KeyObject {
  get asymmetricKeyType(): string {
    return dataOf(this).kind;
  }

  get asymmetricKeyDetails(): object {
    return detailsOf(dataOf(this));
  }

  export(options: unknown): unknown {
    assertObject(options, "options");
    return keyEncoder(options, this.asymmetricKeyType, this.type === "private", "options")(dataOf(this));
  }
}

class PublicKeyObject extends AsymmetricKeyObject {}
class PrivateKeyObject extends AsymmetricKeyObject {}

export function wrapKey(data: KeyData): KeyObject {
  const { prototype } =
    data.kind === "secret" ? SecretKeyObject : data.hidden.length > 0 ? PrivateKeyObject : PublicKeyObject;
  const object: KeyObject = Object.create(prototype);
  keyData.set(object, data);
  keyObjects.add(object);
  return object;
}

defineHostType(KeyObject.prototype, { name: "KeyObject", isInstance: isKeyObject, clone: dataOf, revive: wrapKey });

export function secretOf(key: unknown, name: string, encoding?: unknown): Uint8Array {
  const data = keyData.get(key as object);
  if (data && data.kind !== "secret") throw new ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE(typeOfKey(data), "secret");
  if (!data && typeof key !== "string" && !isBinary(key)) throw new ERR_INVALID_ARG_TYPE(name, KEY_TYPES, key);
  return data ? data.hidden[0] : toBytes(key, name, encoding);
}

/** A private key also does for a public one. */
export function asymmetricKeyOf(given: unknown, mustBePrivate: boolean, acceptsObjects = true): KeyData {
  const isOptions = typeof given === "object" && given !== null && !isBinary(given) && !keyData.has(given);
  const options = (isOptions ? given : { key: given }) as Record<string, unknown>;
  const { key } = options;
  const data = acceptsObjects ? keyData.get(key as object) : undefined;
  if (data) {
    const type = typeOfKey(data);
    if (type === "secret" || (mustBePrivate && type === "public")) {
      throw new ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE(type, mustBePrivate ? "private" : "private or public");
    }
    return data;
  }
  if (options.format === "jwk") {
    assertObject(key, "key.key");
    return fromJwk(key, mustBePrivate);
  }
  if (typeof key !== "string" && !isBinary(key))
    throw new ERR_INVALID_ARG_TYPE(isOptions ? "key.key" : "key", acceptsObjects ? KEY_TYPES : SOURCE_TYPES, key);
  return decodeKey(toBytes(key, "key", options.encoding), options, mustBePrivate);
}

export const createSecretKey = (key: unknown, encoding?: unknown): KeyObject =>
  wrapKey(secretKey(toBytes(key, "key", encoding)));
export const createPrivateKey = (key: unknown): KeyObject => wrapKey(asymmetricKeyOf(key, true, false));

export function createPublicKey(given: unknown): KeyObject {
  const isObject = keyData.has(given as object) || keyData.has((given as { key?: object } | undefined)?.key as object);
  return wrapKey(publicPart(asymmetricKeyOf(given, isObject)));
}
