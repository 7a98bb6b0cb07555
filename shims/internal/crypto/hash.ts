// `Hash`, `Hmac` and `hash`.

import * as binding from "binding:crypto";
import { asBuffer, type Buffer } from "internal/buffer";
import { normalizeEncoding } from "internal/buffer/encodings";
import { toInput, toOutput } from "internal/crypto/bytes";
import { canonicalName } from "internal/crypto/digests";
import {
  ERR_CRYPTO_HASH_FINALIZED,
  ERR_CRYPTO_INVALID_DIGEST,
  ERR_CRYPTO_OPERATION_FAILED,
  orThrow,
} from "internal/crypto/errors";
import { secretOf } from "internal/crypto/key_object";
import { kOptions, LazyTransform } from "internal/crypto/lazy_transform";
import { ERR_INVALID_ARG_VALUE } from "internal/errors";
import { es5Class } from "internal/es5_class";
import { getOption } from "internal/options";
import { warnDeprecated } from "internal/util/deprecate";
import { assertString, assertUint32 } from "internal/validate";

const kHasher = Symbol("hasher");

function outputLengthOf(options: unknown): number | undefined {
  const length = (options as { outputLength?: unknown } | undefined)?.outputLength;
  if (length !== undefined) assertUint32(length, "options.outputLength");
  return length;
}

function finish(hasher: binding.Hasher, length: number | undefined): Uint8Array {
  return length === undefined
    ? binding.digest(hasher)
    : orThrow(binding.digestOfLength(hasher, length), "not xof or invalid length");
}

function createHasher(algorithm: unknown, options: unknown): binding.Hasher {
  assertString(algorithm, "algorithm");
  if (getOption("--pending-deprecation") && /^shake/i.test(algorithm) && outputLengthOf(options) === undefined) {
    warnDeprecated("Creating SHAKE128/256 digests without an explicit options.outputLength is deprecated.", "DEP0198");
  }
  const hasher = binding.createHasher(canonicalName(algorithm), undefined);
  if (!hasher) throw new Error("Digest method not supported");
  return hasher;
}

class Digester extends LazyTransform {
  declare [kHasher]: { native: binding.Hasher; isFinished: boolean; length?: number };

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
    this.push(asBuffer(finish(this[kHasher].native, this[kHasher].length)));
    done();
  }
}

class HashMembers extends Digester {
  digest(encoding?: unknown): string | Buffer {
    if (this[kHasher].isFinished) throw new ERR_CRYPTO_HASH_FINALIZED();
    this[kHasher].isFinished = true;
    return toOutput(finish(this[kHasher].native, this[kHasher].length), encoding);
  }

  copy(options?: object): HashMembers {
    if (this[kHasher].isFinished) throw new ERR_CRYPTO_HASH_FINALIZED();
    return new Hash(this, options);
  }
}

export const Hash = es5Class(HashMembers, function Hash(algorithm: unknown, options?: object): unknown {
  if (!(this instanceof Hash)) return Reflect.construct(Hash, [algorithm, options]);
  const native =
    algorithm instanceof Digester ? binding.forkHasher(algorithm[kHasher].native) : createHasher(algorithm, options);
  const length = outputLengthOf(options);
  // A length that the hash cannot give is refused at once.
  if (length !== undefined) finish(native, length);
  this[kHasher] = { native, isFinished: false, length };
  this[kOptions] = options;
  return undefined;
});

class HmacMembers extends Digester {
  digest(encoding?: unknown): string | Buffer {
    const bytes = this[kHasher].isFinished ? new Uint8Array() : finish(this[kHasher].native, this[kHasher].length);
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
      typeof key === "string" && !options?.encoding ? key : secretOf(key, "key", options?.encoding),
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
  const hasher = createHasher(algorithm, options);
  binding.update(hasher, toInput(input, undefined, "input"));
  assertString(encoding, "outputEncoding");
  if (encoding.toLowerCase() !== "buffer" && !normalizeEncoding(encoding))
    throw new ERR_INVALID_ARG_VALUE("outputEncoding", encoding);
  const length = outputLengthOf(options);
  const digest = length === undefined ? binding.digest(hasher) : binding.digestOfLength(hasher, length);
  if (!digest)
    throw new ERR_CRYPTO_OPERATION_FAILED(
      `Output length ${length} is invalid for ${algorithm}, which does not support XOF`,
    );
  return toOutput(digest, encoding);
}
