import { bitLength } from "internal/crypto/bytes";
import { CURVES, type KeyData, typeOfKey } from "internal/crypto/key_data";
import { keyData } from "internal/crypto/key_object";
import { type Algorithm, badType, KINDS, refusal } from "internal/crypto/subtle/algorithms";
import { shapeAsWebInterface } from "internal/define";
import { ERR_ILLEGAL_CONSTRUCTOR, ERR_INVALID_THIS } from "internal/errors";
import { defineHostType } from "internal/serializer/host";
import { structuredClone } from "internal/serializer/message";
import { inspect, type InspectOptions } from "internal/util/inspect";
import { cryptoKeys, isCryptoKey } from "internal/util/types";

export interface Slots {
  data: KeyData;
  algorithm: Algorithm;
  extractable: boolean;
  usages: string[];
}

/** `shown` has the copies that the getters give out, which a program may change to no effect. */
const slots = new WeakMap<object, Slots & { shown?: Pick<Slots, "algorithm" | "usages"> }>();

function own(key: object): Slots & { shown: Pick<Slots, "algorithm" | "usages"> } {
  const found = slots.get(key);
  if (!found) throw new ERR_INVALID_THIS("CryptoKey");
  return Object.assign(found, {
    shown: found.shown ?? structuredClone({ algorithm: found.algorithm, usages: found.usages }),
  });
}

export class CryptoKey {
  constructor() {
    throw new ERR_ILLEGAL_CONSTRUCTOR();
  }

  get type(): string {
    return typeOfKey(own(this).data);
  }

  get extractable(): boolean {
    return own(this).extractable;
  }

  get algorithm(): Algorithm {
    return own(this).shown.algorithm;
  }

  get usages(): string[] {
    return own(this).shown.usages;
  }

  [inspect.custom](depth: number, options: InspectOptions): unknown {
    const { data, extractable, algorithm, usages } = own(this);
    const type = typeOfKey(data);
    return depth < 0 ? this : `CryptoKey ${inspect({ type, extractable, algorithm, usages }, options)}`;
  }
}
shapeAsWebInterface(CryptoKey);

function fromSlots({ data, algorithm, extractable, usages }: Slots): CryptoKey {
  const key: CryptoKey = Object.create(CryptoKey.prototype);
  slots.set(key, { data, algorithm, extractable, usages });
  keyData.set(key, data);
  cryptoKeys.add(key);
  return key;
}

export function slotsOf(key: unknown, what: string): Slots {
  const found = slots.get(key as object);
  if (!found) throw badType(`${what} is not of type CryptoKey.`);
  return found;
}

defineHostType(CryptoKey.prototype, {
  name: "CryptoKey",
  isInstance: isCryptoKey,
  clone: (key) => slotsOf(key, "key"),
  revive: fromSlots,
});

function describe({ name, hash, length }: Algorithm, { kind, curve, open, hidden }: KeyData): Algorithm {
  if (kind === "rsa") return { name, modulusLength: bitLength(open[0]), publicExponent: new Uint8Array(open[1]), hash };
  if (kind === "ec") return { name, namedCurve: CURVES[curve!].alias };
  if (name === "HMAC") return { name, length: length ?? hidden[0].length * 8, hash };
  return name.startsWith("AES") ? { name, length: hidden[0].length * 8 } : { name };
}

export function assertUsages(name: string, usages: string[], allowed: string[]): void {
  if (usages.some((usage) => !allowed.includes(usage)))
    throw refusal("Syntax", `Unsupported key usage for a ${name} key`);
}

export function createCryptoKey(
  data: KeyData,
  algorithm: Algorithm,
  extractable: boolean,
  usages: string[],
): CryptoKey {
  const type = typeOfKey(data);
  const kind = KINDS[algorithm.name];
  assertUsages(algorithm.name, usages, type === "public" ? kind.publicUsages! : kind.usages);
  if (type !== "public" && usages.length === 0)
    throw refusal("Syntax", `Usages cannot be empty when importing a ${type} key.`);
  return fromSlots({ data, algorithm: describe(algorithm, data), extractable, usages });
}
