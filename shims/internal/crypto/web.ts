// The `crypto` global.

import { hash } from "internal/crypto/hash";
import { getRandomValues, randomUUID } from "internal/crypto/random";
import { shapeAsWebInterface } from "internal/define";
import { ERR_ILLEGAL_CONSTRUCTOR } from "internal/errors";
import { isAnyArrayBuffer } from "internal/util/types";
import { DOMException } from "internal/web/dom_exception";

export class SubtleCrypto {
  constructor() {
    throw new ERR_ILLEGAL_CONSTRUCTOR();
  }

  async digest(algorithm: unknown, data: unknown): Promise<ArrayBuffer> {
    const name = `${typeof algorithm === "object" ? Reflect.get(Object(algorithm), "name") : algorithm}`;
    if (!/^SHA(?:-1|3?-(?:256|384|512))$/i.test(name))
      throw new DOMException("Unrecognized algorithm name", "NotSupportedError");
    if (!isAnyArrayBuffer(data) && !ArrayBuffer.isView(data)) {
      throw new TypeError(
        "Failed to execute 'digest' on 'SubtleCrypto': 2nd argument is not instance of ArrayBuffer, Buffer, TypedArray, or DataView.",
      );
    }
    return (hash(name, isAnyArrayBuffer(data) ? new Uint8Array(data) : data, "buffer") as Uint8Array<ArrayBuffer>)
      .buffer;
  }
}

const subtle: SubtleCrypto = Object.create(SubtleCrypto.prototype);

export class Crypto {
  constructor() {
    throw new ERR_ILLEGAL_CONSTRUCTOR();
  }

  get subtle(): SubtleCrypto {
    return subtle;
  }

  getRandomValues<T>(target: T): T {
    return getRandomValues(target);
  }

  randomUUID(): string {
    return randomUUID();
  }
}

shapeAsWebInterface(SubtleCrypto);
shapeAsWebInterface(Crypto);

export const webcrypto: Crypto = Object.create(Crypto.prototype);
