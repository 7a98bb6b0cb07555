// `Sign`, `Verify`, `sign` and `verify`.

import * as binding from "binding:crypto";
import { asBuffer, type Buffer } from "internal/buffer";
import { complete, toBytes, toInput, toOutput } from "internal/crypto/bytes";
import { canonicalName, knownHash } from "internal/crypto/digests";
import {
  ERR_CRYPTO_INVALID_DIGEST,
  ERR_CRYPTO_INVALID_STATE,
  ERR_CRYPTO_UNSUPPORTED_OPERATION,
  opensslError,
} from "internal/crypto/errors";
import { isEdwards } from "internal/crypto/key_data";
import { asymmetricKeyOf } from "internal/crypto/key_object";
import { inputOf, type Scheme, signInput, verifyInput } from "internal/crypto/signature";
import { defineError, ERR_INVALID_ARG_VALUE } from "internal/errors";
import { es5Class } from "internal/es5_class";
import type { Done } from "internal/stream/state";
import { Writable, type WritableOptions } from "internal/stream/writable";
import { assertFunction, assertString, assertView } from "internal/validate";

const ERR_CRYPTO_SIGN_KEY_REQUIRED = defineError("ERR_CRYPTO_SIGN_KEY_REQUIRED", Error, "No key provided to sign");
const kDigest = Symbol("digest");

function schemeOf(given: unknown, hash: string | undefined, signs: boolean): Scheme {
  if (signs && !given) throw new ERR_CRYPTO_SIGN_KEY_REQUIRED();
  const key = asymmetricKeyOf(given, signs);
  const { padding, saltLength, dsaEncoding = "der", context } = given as Record<string, unknown>;
  for (const [name, value] of Object.entries({ padding, saltLength })) {
    if (value !== undefined && (value as number) >> 0 !== value)
      throw new ERR_INVALID_ARG_VALUE(`options.${name}`, value);
  }
  if (dsaEncoding !== "der" && dsaEncoding !== "ieee-p1363")
    throw new ERR_INVALID_ARG_VALUE("options.dsaEncoding", dsaEncoding);
  if (context !== undefined && toBytes(context, "options.context").length > 0)
    throw new ERR_CRYPTO_UNSUPPORTED_OPERATION("Context parameter is unsupported");
  const usual = isEdwards(key) ? undefined : (key.pss?.hashAlgorithm ?? "sha256");
  return {
    key,
    hash: hash ?? usual,
    padding: padding as number,
    saltLength: saltLength as number,
    isRaw: dsaEncoding !== "der",
  };
}

class Base extends Writable {
  declare [kDigest]: { name: string; hasher: binding.Hasher | undefined };

  update(data: unknown, encoding?: unknown): this {
    const input = toInput(data, encoding, "data");
    binding.update(hasherOf(this), input);
    return this;
  }

  override _write(chunk: unknown, encoding: string, done: Done): void {
    this.update(chunk, encoding);
    done();
  }
}

function hasherOf(stream: Base): binding.Hasher {
  if (!stream[kDigest].hasher) throw new ERR_CRYPTO_INVALID_STATE("Not initialised");
  return stream[kDigest].hasher;
}

function finish(stream: Base, key: unknown, signs: boolean): [Scheme, digest: Uint8Array] {
  const scheme = schemeOf(key, stream[kDigest].name, signs);
  const digest = binding.digest(hasherOf(stream));
  stream[kDigest].hasher = undefined;
  if (isEdwards(scheme.key)) throw new ERR_CRYPTO_UNSUPPORTED_OPERATION();
  return [scheme, digest];
}

function setUp(stream: Base, algorithm: unknown, options: WritableOptions | undefined): void {
  assertString(algorithm, "algorithm");
  const name = canonicalName(algorithm);
  const hasher = binding.createHasher(name, undefined);
  if (!hasher) throw Object.assign(new ERR_CRYPTO_INVALID_DIGEST(algorithm), { message: "Invalid digest" });
  stream[kDigest] = { name, hasher };
  Writable.call(stream, options);
}

class SignMembers extends Base {
  sign(key: unknown, encoding?: unknown): Buffer | string {
    return toOutput(signInput(...finish(this, key, true)), encoding);
  }
}

class VerifyMembers extends Base {
  verify(key: unknown, signature: unknown, encoding?: unknown): boolean {
    const claimed = toBytes(signature, "signature", encoding);
    return verifyInput(...finish(this, key, false), claimed);
  }
}

export const Sign = es5Class(SignMembers, function Sign(algorithm: unknown, options?: WritableOptions): unknown {
  return (this as unknown) instanceof Base
    ? setUp(this, algorithm, options)
    : Reflect.construct(Sign, [algorithm, options]);
});

export const Verify = es5Class(VerifyMembers, function Verify(algorithm: unknown, options?: WritableOptions): unknown {
  return (this as unknown) instanceof Base
    ? setUp(this, algorithm, options)
    : Reflect.construct(Verify, [algorithm, options]);
});

function oneShot<T>(
  algorithm: unknown,
  data: unknown,
  key: unknown,
  signs: boolean,
  callback: unknown,
  work: (scheme: Scheme, input: Uint8Array) => T,
): T | undefined {
  if (algorithm != null) assertString(algorithm, "algorithm");
  if (callback !== undefined) assertFunction(callback, "callback");
  const message = toBytes(data, "data");
  const scheme = schemeOf(key, algorithm == null ? undefined : knownHash(algorithm), signs);
  const run = (): T => {
    if (isEdwards(scheme.key) && scheme.hash) throw opensslError("invalid digest");
    return work(scheme, inputOf(scheme, message));
  };
  return callback ? complete(callback, "SIGNREQUEST", () => [run()]) : run();
}

export function sign(algorithm: unknown, data: unknown, key: unknown, callback?: unknown): Buffer | undefined {
  return oneShot(algorithm, data, key, true, callback, (scheme, input) => asBuffer(signInput(scheme, input)));
}

export function verify(
  algorithm: unknown,
  data: unknown,
  key: unknown,
  signature: unknown,
  callback?: unknown,
): boolean | undefined {
  assertView(signature, "signature");
  return oneShot(algorithm, data, key, false, callback, (scheme, input) =>
    verifyInput(scheme, input, asBuffer(signature)),
  );
}
