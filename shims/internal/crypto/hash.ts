// `Hash`, `Hmac` and `hash`.

import * as binding from "binding:crypto";
import { asBuffer, Buffer } from "internal/buffer";
import { normalizeEncoding } from "internal/buffer/encodings";
import { defineError, ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE } from "internal/errors";
import { es5Class } from "internal/es5_class";
import { Transform } from "internal/stream/transform";
import { isAnyArrayBuffer } from "internal/util/types";
import { assertString } from "internal/validate";

const ERR_CRYPTO_HASH_FINALIZED = defineError("ERR_CRYPTO_HASH_FINALIZED", Error, "Digest already called");
const ERR_CRYPTO_INVALID_DIGEST = defineError(
  "ERR_CRYPTO_INVALID_DIGEST",
  Error,
  (name: string) => `Invalid digest: ${name}`,
);

const kHasher = Symbol("hasher");
const kOptions = Symbol("options");

/** OpenSSL takes "SHA-256", "sha256", "RSA-SHA256" and "sha256WithRSAEncryption" alike. */
function canonicalName(name: string): string {
  if (binding.HASH_NAMES.includes(name)) return name;
  const bare = name.toLowerCase().replace(/^rsa-|^ssl3-|withrsa(?:encryption)?$/g, "");
  return bare
    .replace(/^sha2?-(?=\d)/, "sha")
    .replace("/", "-")
    .replace(/^(?:ripemd|rmd160|ripemd-160)$/, "ripemd160");
}

function toInput(data: unknown, encoding: unknown, name: string): string | ArrayBufferView {
  if (ArrayBuffer.isView(data)) return data;
  if (typeof data !== "string")
    throw new ERR_INVALID_ARG_TYPE(name, ["string", "Buffer", "TypedArray", "DataView"], data);
  const known = encoding === undefined ? undefined : normalizeEncoding(encoding);
  if (known === "hex" && data.length % 2 !== 0)
    throw new ERR_INVALID_ARG_VALUE("encoding", encoding, `is invalid for data of length ${data.length}`);
  return known === undefined || known === "utf8" ? data : Buffer.from(data, known);
}

function toOutput(bytes: Uint8Array, encoding: unknown): string | Buffer {
  const known = encoding ? normalizeEncoding(`${encoding}`) : undefined;
  return known ? asBuffer(bytes).toString(known) : asBuffer(bytes);
}

function createHasher(algorithm: unknown): binding.Hasher {
  assertString(algorithm, "algorithm");
  const hasher = binding.createHasher(canonicalName(algorithm), undefined);
  if (!hasher) throw new Error("Digest method not supported");
  return hasher;
}

class Digester extends Transform {
  declare [kHasher]: { native: binding.Hasher; isFinished: boolean };
  declare [kOptions]: object | undefined;

  update(data: unknown, encoding?: unknown): this {
    if (this[kHasher].isFinished) throw new ERR_CRYPTO_HASH_FINALIZED();
    binding.update(this[kHasher].native, toInput(data, encoding, "data"));
    return this;
  }

  override _transform(chunk: unknown, encoding: string, done: () => void): void {
    binding.update(this[kHasher].native, toInput(chunk, encoding, "data"));
    done();
  }

  override _flush(done: () => void): void {
    this.push(asBuffer(binding.digest(this[kHasher].native)));
    done();
  }
}

// Most hashes are never used as streams, so they become one on first need.
for (const state of ["_readableState", "_writableState"]) {
  Object.defineProperty(Digester.prototype, state, {
    get(this: Digester): unknown {
      for (const own of ["_readableState", "_writableState"]) Reflect.set(this, own, undefined);
      Transform.call(this, this[kOptions]);
      return Reflect.get(this, state);
    },
    set(this: Digester, value: unknown) {
      Object.defineProperty(this, state, { value, writable: true, enumerable: true, configurable: true });
    },
    configurable: true,
  });
}

class HashMembers extends Digester {
  digest(encoding?: unknown): string | Buffer {
    if (this[kHasher].isFinished) throw new ERR_CRYPTO_HASH_FINALIZED();
    this[kHasher].isFinished = true;
    return toOutput(binding.digest(this[kHasher].native), encoding);
  }

  copy(options?: object): HashMembers {
    if (this[kHasher].isFinished) throw new ERR_CRYPTO_HASH_FINALIZED();
    return new Hash(this, options);
  }
}

export const Hash = es5Class(HashMembers, function Hash(algorithm: unknown, options?: object): unknown {
  if (!(this instanceof Hash)) return Reflect.construct(Hash, [algorithm, options]);
  const native =
    algorithm instanceof Digester ? binding.forkHasher(algorithm[kHasher].native) : createHasher(algorithm);
  this[kHasher] = { native, isFinished: false };
  this[kOptions] = options;
  return undefined;
});

class HmacMembers extends Digester {
  digest(encoding?: unknown): string | Buffer {
    const bytes = this[kHasher].isFinished ? new Uint8Array() : binding.digest(this[kHasher].native);
    this[kHasher].isFinished = true;
    return toOutput(bytes, encoding);
  }
}

export const Hmac = es5Class(
  HmacMembers,
  function Hmac(algorithm: unknown, key: unknown, options?: { encoding?: unknown }): unknown {
    if (!(this instanceof Hmac)) return Reflect.construct(Hmac, [algorithm, key, options]);
    assertString(algorithm, "hmac");
    const native = binding.createHasher(
      canonicalName(algorithm),
      isAnyArrayBuffer(key) ? key : toInput(key, options?.encoding, "key"),
    );
    if (!native) throw new ERR_CRYPTO_INVALID_DIGEST(algorithm);
    this[kHasher] = { native, isFinished: false };
    this[kOptions] = options;
    return undefined;
  },
);

export function hash(algorithm: unknown, input: unknown, options: unknown = "hex"): string | Buffer {
  const encoding =
    typeof options === "object" && options !== null ? (Reflect.get(options, "outputEncoding") ?? "hex") : options;
  const hasher = createHasher(algorithm);
  binding.update(hasher, toInput(input, undefined, "input"));
  assertString(encoding, "outputEncoding");
  if (encoding.toLowerCase() !== "buffer" && !normalizeEncoding(encoding))
    throw new ERR_INVALID_ARG_VALUE("outputEncoding", encoding);
  return toOutput(binding.digest(hasher), encoding);
}
