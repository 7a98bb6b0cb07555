// The `crypto` global.

import { getRandomValues, randomUUID } from "internal/crypto/random";
import { CryptoKey } from "internal/crypto/subtle/crypto_key";
import { subtle, type SubtleCrypto } from "internal/crypto/subtle/subtle";
import { shapeAsWebInterface } from "internal/define";
import { ERR_ILLEGAL_CONSTRUCTOR, ERR_INVALID_THIS } from "internal/errors";

function assertReceiver(value: unknown): void {
  if (value !== webcrypto) throw new ERR_INVALID_THIS("Crypto");
}

export class Crypto {
  constructor() {
    throw new ERR_ILLEGAL_CONSTRUCTOR();
  }

  get subtle(): SubtleCrypto {
    assertReceiver(this);
    return subtle;
  }

  getRandomValues<T>(target: T): T {
    assertReceiver(this);
    return getRandomValues(target);
  }

  randomUUID(): string {
    assertReceiver(this);
    return randomUUID();
  }
}

Object.assign(Crypto.prototype, { CryptoKey });
shapeAsWebInterface(Crypto);

export const webcrypto: Crypto = Object.create(Crypto.prototype);
