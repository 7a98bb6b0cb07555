// `Cipheriv`, `Decipheriv` and `getCipherInfo`.

import type { Buffer } from "internal/buffer";
import { normalizeEncoding } from "internal/buffer/encodings";
import { NO_BYTES, toBytes, toInput } from "internal/crypto/bytes";
import { acceptsIv, cipherNamed, CIPHERS, CipherStream } from "internal/crypto/cipher_stream";
import { secretOf } from "internal/crypto/key_object";
import { kOptions, LazyTransform } from "internal/crypto/lazy_transform";
import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE, ERR_MISSING_ARGS, ERR_UNKNOWN_ENCODING } from "internal/errors";
import { es5Class } from "internal/es5_class";
import type { TransformDone } from "internal/stream/transform";
import { warnDeprecated } from "internal/util/deprecate";
import { assertInt32, assertObject, assertString } from "internal/validate";
import { StringDecoder } from "string_decoder";

const kStream = Symbol("cipher");
type Options = Record<string, unknown> | undefined;

function countOption(options: Options, name: string): number | undefined {
  const value = options?.[name] ?? undefined;
  if (value !== undefined && (value as number) >>> 0 !== value)
    throw new ERR_INVALID_ARG_VALUE(`options.${name}`, value);
  return value as number | undefined;
}

class Base extends LazyTransform {
  declare [kStream]: CipherStream;
  declare _decoder: StringDecoder | undefined;

  update(data: unknown, inputEncoding?: unknown, outputEncoding?: unknown): Buffer | string {
    const output = this[kStream].update(toBytes(toInput(data, inputEncoding, "data"), "data"));
    return decoderOf(this, outputEncoding)?.write(output) ?? output;
  }

  final(outputEncoding?: unknown): Buffer | string {
    const output = this[kStream].final();
    return decoderOf(this, outputEncoding)?.end(output) ?? output;
  }

  setAutoPadding(pads: unknown = true): this {
    this[kStream].setAutoPadding(!!pads);
    return this;
  }

  setAAD(data: unknown, options?: Options): this {
    const bytes = toBytes(data, "aadbuf", options?.encoding);
    if (countOption(options, "plaintextLength") === undefined && this[kStream].info.mode === "ccm") {
      throw Object.assign(new ERR_MISSING_ARGS("options"), {
        message: "options.plaintextLength required for CCM mode with AAD",
      });
    }
    this[kStream].setAAD(bytes);
    return this;
  }

  override _transform(chunk: unknown, encoding: string, done: TransformDone): void {
    done(null, this[kStream].update(toBytes(chunk, "data", encoding)));
  }

  override _flush(done: TransformDone): void {
    try {
      this.push(this[kStream].final());
    } catch (error) {
      return done(error);
    }
    done();
  }
}

function decoderOf(cipher: Base, given: unknown): StringDecoder | undefined {
  if (!given || given === "buffer") return undefined;
  const encoding = normalizeEncoding(given);
  if (!encoding) throw new ERR_UNKNOWN_ENCODING(given);
  cipher._decoder ??= new StringDecoder(encoding);
  if (cipher._decoder.encoding !== encoding)
    throw new Error(`Cannot change encoding from ${cipher._decoder.encoding} to ${encoding}`);
  return cipher._decoder;
}

function setUp(cipher: Base, encrypts: boolean, name: unknown, key: unknown, iv: unknown, options: Options): void {
  assertString(name, "cipher");
  const [secret, vector] = [secretOf(key, "key", options?.encoding), iv === null ? NO_BYTES : toBytes(iv, "iv")];
  const tagLength = countOption(options, "authTagLength");
  cipher[kStream] = new CipherStream(cipherNamed(name), encrypts, secret, vector, tagLength);
  cipher[kOptions] = options;
}

class CipherMembers extends Base {
  getAuthTag(): Buffer {
    return this[kStream].getAuthTag();
  }
}

class DecipherMembers extends Base {
  setAuthTag(given: unknown, encoding?: unknown): this {
    const tag = toBytes(given, "buffer", encoding);
    this[kStream].setAuthTag(tag);
    if (this[kStream].tagLength === undefined && tag.length < 16) {
      const subject =
        "Using AES-GCM authentication tags of less than 128 bits without specifying the authTagLength option";
      warnDeprecated(`${subject} when initializing decryption is deprecated.`, "DEP0182");
    }
    return this;
  }
}

export const Cipheriv = es5Class(
  CipherMembers,
  function Cipheriv(name: unknown, key: unknown, iv: unknown, options?: Options): unknown {
    return (this as unknown) instanceof Base
      ? setUp(this, true, name, key, iv, options)
      : Reflect.construct(Cipheriv, [name, key, iv, options]);
  },
);

export const Decipheriv = es5Class(
  DecipherMembers,
  function Decipheriv(name: unknown, key: unknown, iv: unknown, options?: Options): unknown {
    return (this as unknown) instanceof Base
      ? setUp(this, false, name, key, iv, options)
      : Reflect.construct(Decipheriv, [name, key, iv, options]);
  },
);

export const getCiphers = (): string[] => [...CIPHERS.keys()].sort();

export function getCipherInfo(nameOrNid: unknown, options: unknown = {}): object | undefined {
  if (typeof nameOrNid !== "string" && typeof nameOrNid !== "number")
    throw new ERR_INVALID_ARG_TYPE("nameOrNid", ["string", "number"], nameOrNid);
  assertObject(options, "options");
  for (const name of ["keyLength", "ivLength"])
    if (options[name] !== undefined) assertInt32(options[name], `options.${name}`);
  const info =
    typeof nameOrNid === "string"
      ? CIPHERS.get(nameOrNid.toLowerCase())
      : CIPHERS.values().find(({ nid }) => nid === nameOrNid);
  if (!info) return undefined;
  const { keyLength = info.keyLength, ivLength = info.ivLength } = options as Record<string, number | undefined>;
  if (keyLength !== info.keyLength || !acceptsIv(info, ivLength)) return undefined;
  const { mode, name, nid, blockSize } = info;
  return {
    mode: mode.replace("cfb8", "cfb"),
    name,
    nid,
    ...(mode !== "stream" && { blockSize }),
    ...(ivLength > 0 && { ivLength }),
    keyLength,
  };
}
