// One encryption or decryption: whole blocks, padding and tags, around the native cipher.

import * as binding from "binding:ciphers";
import { timingSafeEqual } from "binding:crypto";
import { Buffer } from "internal/buffer";
import { NO_BYTES } from "internal/crypto/bytes";
import * as errors from "internal/crypto/errors";
import { wrapOf } from "internal/crypto/key_wrap";

export interface CipherInfo {
  family: string;
  mode: string;
  name: string;
  nid: number;
  blockSize: number;
  ivLength: number;
  keyLength: number;
}

export const CIPHERS = new Map<string, CipherInfo>();

function define(
  names: string[],
  family: string,
  mode: string,
  nid: number,
  blockSize: number,
  ivLength: number,
  keyLength: number,
): void {
  for (const name of names) CIPHERS.set(name, { family, mode, name: names[0], nid, blockSize, ivLength, keyLength });
}

for (const [step, size] of [128, 192, 256].entries()) {
  const aes = (mode: string, nid: number, block: number, iv: number, names = [`aes-${size}-${mode}`]): void =>
    define(names, "aes", mode, nid, block, iv, size / 8);
  aes("ecb", 418 + 4 * step, 16, 0);
  aes("cbc", 419 + 4 * step, 16, 16, [`aes-${size}-cbc`, `aes${size}`]);
  aes("ofb", 420 + 4 * step, 1, 16);
  aes("cfb", 421 + 4 * step, 1, 16);
  aes("cfb8", 653 + step, 1, 16);
  aes("ctr", 904 + step, 1, 16);
  aes("gcm", 895 + 3 * step, 1, 12, [`id-aes${size}-gcm`, `aes-${size}-gcm`]);
  aes("ccm", 896 + 3 * step, 1, 12, [`id-aes${size}-ccm`, `aes-${size}-ccm`]);
  aes("wrap", 788 + step, 8, 8, [`id-aes${size}-wrap`, `aes${size}-wrap`]);
  aes("wrap", 897 + 3 * step, 8, 4, [`id-aes${size}-wrap-pad`]);
}
define(["id-smime-alg-cms3deswrap", "des3-wrap"], "des", "wrap", 246, 8, 0, 24);
define(["des-ede3-cbc", "des3"], "des", "cbc", 44, 8, 8, 24);
define(["des-ede3", "des-ede3-ecb"], "des", "ecb", 33, 8, 0, 24);
define(["des-ede-cbc"], "des", "cbc", 43, 8, 8, 16);
define(["des-ede", "des-ede-ecb"], "des", "ecb", 32, 8, 0, 16);
define(["chacha20-poly1305"], "chacha20", "stream", 1018, 1, 12, 32);

export function cipherNamed(name: string): CipherInfo {
  const info = CIPHERS.get(name.toLowerCase());
  if (!info) throw new errors.ERR_CRYPTO_UNKNOWN_CIPHER();
  return info;
}

export function acceptsIv({ mode, family, ivLength }: CipherInfo, length: number): boolean {
  if (mode === "gcm") return length > 0;
  if (family === "chacha20") return length > 0 && length <= ivLength;
  return mode === "ccm" ? length >= 7 && length <= 13 : length === ivLength;
}

const TAG_LENGTHS: Record<string, (length: number) => boolean> = {
  gcm: (length) => length === 4 || length === 8 || (length >= 12 && length <= 16),
  ccm: (length) => length >= 4 && length <= 16 && length % 2 === 0,
  stream: (length) => length >= 1 && length <= 16,
};

const badTagLength = (length: number): Error =>
  new errors.ERR_CRYPTO_INVALID_AUTH_TAG(`Invalid authentication tag length: ${length}`);
const badState = (operation: string): Error =>
  new errors.ERR_CRYPTO_INVALID_STATE(`Invalid state for operation ${operation}`);
const unsupportedState = (): Error => new Error("Trying to add data in unsupported state");

export class CipherStream {
  readonly info: CipherInfo;
  readonly encrypts: boolean;
  tagLength: number | undefined;
  #native!: binding.Cipher;
  #wrap: ((input: Uint8Array) => Buffer | undefined) | undefined;
  /** The start of a block. While decrypting with padding, the last whole one too. In CCM, the tag. */
  #held: Uint8Array = NO_BYTES;
  #pads = true;
  #tag: Uint8Array | undefined;
  #hasText = false;
  #maxCcmLength: number;
  #isCcmGenuine = false;
  #isFinished = false;

  constructor(info: CipherInfo, encrypts: boolean, key: Uint8Array, iv: Uint8Array, tagLength?: number) {
    const { family, mode } = info;
    if (!acceptsIv(info, iv.length)) throw new errors.ERR_CRYPTO_INVALID_IV();
    if (mode === "ccm" && tagLength === undefined) {
      throw new errors.ERR_CRYPTO_INVALID_AUTH_TAG(`authTagLength required for aes-${info.keyLength * 8}-ccm`);
    }
    if (tagLength !== undefined && TAG_LENGTHS[mode]?.(tagLength) === false) throw badTagLength(tagLength);
    if (key.length !== info.keyLength) throw new errors.ERR_CRYPTO_INVALID_KEYLEN();
    this.info = info;
    this.encrypts = encrypts;
    this.tagLength = tagLength ?? (family === "chacha20" ? 16 : undefined);
    this.#maxCcmLength = 256 ** (15 - iv.length) - 1;
    const vector = Buffer.concat([new Uint8Array(family === "chacha20" ? 12 - iv.length : 0), iv]);
    if (mode === "wrap") this.#wrap = wrapOf(family, iv.length).bind(null, new Uint8Array(key), vector, encrypts);
    else this.#native = binding.create([family, mode], key, vector, tagLength ?? 0, encrypts)!;
  }

  get #isAuthenticated(): boolean {
    return this.info.mode in TAG_LENGTHS;
  }

  #process(...parts: Uint8Array[]): Buffer {
    const data = Buffer.concat(parts);
    if (!binding.process(this.#native, data)) throw new errors.ERR_CRYPTO_INVALID_MESSAGELEN();
    return data;
  }

  /** Gives out nothing of a forged message. */
  #runCcm(input: Uint8Array): Buffer {
    if (input.length > this.#maxCcmLength) throw new errors.ERR_CRYPTO_INVALID_MESSAGELEN();
    const tag = this.encrypts ? new Uint8Array(this.tagLength!) : this.#tag;
    if (!tag) return Buffer.alloc(0);
    const data = Buffer.concat([input, tag]);
    this.#isCcmGenuine = binding.process(this.#native, data);
    this.#held = data.subarray(input.length);
    return data.subarray(0, this.#isCcmGenuine ? input.length : 0);
  }

  #isGenuine(): boolean {
    if (this.info.mode === "ccm") return this.#isCcmGenuine;
    const tag = this.#tag;
    return !!tag && timingSafeEqual(binding.tag(this.#native).subarray(0, tag.length), tag);
  }

  update(input: Uint8Array): Buffer {
    const { mode, blockSize } = this.info;
    if (this.#isFinished || (mode === "ccm" && this.#hasText)) throw unsupportedState();
    this.#hasText = true;
    if (this.#wrap) {
      const output = this.#wrap(input);
      if (!output) throw unsupportedState();
      return output;
    }
    if (mode === "ccm") return this.#runCcm(input);
    if (blockSize === 1) return this.#process(input);
    const data = this.#held.length > 0 ? Buffer.concat([this.#held, input]) : input;
    const whole =
      data.length - (data.length % blockSize || (!this.encrypts && this.#pads && data.length > 0 ? blockSize : 0));
    this.#held = new Uint8Array(data.subarray(whole));
    return this.#process(data.subarray(0, whole));
  }

  #lastBlock(): Buffer {
    const { blockSize } = this.info;
    const held = this.#held;
    if (this.encrypts && this.#pads)
      return this.#process(held, Buffer.alloc(blockSize - held.length, blockSize - held.length));
    if (this.#pads ? held.length !== blockSize : held.length % blockSize !== 0)
      throw errors.opensslError("wrong final block length");
    const block = this.#process(held);
    if (!this.#pads) return block;
    const count = block[blockSize - 1];
    if (count < 1 || count > blockSize || !timingSafeEqual(block.subarray(-count), Buffer.alloc(count, count)))
      throw errors.opensslError("bad decrypt");
    return block.subarray(0, -count);
  }

  final(): Buffer {
    const { mode } = this.info;
    if (this.#isFinished) throw new errors.ERR_CRYPTO_INVALID_STATE();
    if (mode === "ccm" && !this.#hasText) this.update(NO_BYTES);
    this.#isFinished = true;
    if (mode === "ecb" || mode === "cbc") return this.#lastBlock();
    if (this.#isAuthenticated && this.encrypts)
      this.#tag = (mode === "ccm" ? this.#held : binding.tag(this.#native)).subarray(0, this.tagLength ?? 16);
    else if (this.#isAuthenticated && !this.#isGenuine())
      throw new Error("Unsupported state or unable to authenticate data");
    return Buffer.alloc(0);
  }

  setAutoPadding(pads: boolean): void {
    if (this.#isFinished) throw badState("setAutoPadding");
    this.#pads = pads;
  }

  setAAD(data: Uint8Array): void {
    if (!this.#isAuthenticated || this.#hasText || this.#isFinished) throw badState("setAAD");
    binding.authenticate(this.#native, data);
  }

  getAuthTag(): Buffer {
    if (!this.encrypts || !this.#tag) throw badState("getAuthTag");
    return Buffer.from(this.#tag);
  }

  setAuthTag(tag: Uint8Array): void {
    if (!this.#isAuthenticated || this.encrypts || this.#tag || this.#isFinished) throw badState("setAuthTag");
    if (tag.length !== (this.tagLength ?? tag.length) || !TAG_LENGTHS[this.info.mode](tag.length))
      throw badTagLength(tag.length);
    this.#tag = new Uint8Array(tag);
  }

  run(input: Uint8Array): Buffer {
    return Buffer.concat([this.update(input), this.final()]);
  }
}
