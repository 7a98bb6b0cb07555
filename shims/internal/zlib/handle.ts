// One codec. Packages such as minizlib and pngjs reach it as a stream's `_handle`, and call `close`
// and `writeSync`.

import * as binding from "binding:zlib";
import { defineError } from "internal/errors";
import { constants } from "internal/zlib/constants";
import { type Family, familyOf, type Options } from "internal/zlib/formats";

const ERR_ZLIB_INITIALIZATION_FAILED = defineError(
  "ERR_ZLIB_INITIALIZATION_FAILED",
  Error,
  (message: string) => message,
);
export const ERR_TRAILING_JUNK_AFTER_STREAM_END = defineError(
  "ERR_TRAILING_JUNK_AFTER_STREAM_END",
  TypeError,
  "Trailing junk found after the end of the compressed stream",
);

export class Handle {
  readonly family: Family;
  readonly settings: binding.Settings;
  /** After a step: the room that is left for output, and the input that is left. */
  readonly state = new Uint32Array(2);
  #mode: number;
  #codec: binding.Codec;
  onerror: (error: unknown) => void = () => {};

  constructor(mode: number, options: Options) {
    this.#mode = mode;
    this.family = familyOf(mode);
    this.settings = this.family.settingsOf(options, mode);
    this.#codec = this.#create();
  }

  #create(): binding.Codec {
    const codec = binding.create(this.#mode, this.settings);
    if (!codec) throw new ERR_ZLIB_INITIALIZATION_FAILED(this.family.refusal);
    return codec;
  }

  step(input: Uint8Array, output: Uint8Array, flush: number): [consumed: number, produced: number, ended: boolean] {
    const result = binding.step(this.#codec, input, output, flush);
    if (result.length === 3) return result;
    const [message, errno] = result;
    let code = message === "unexpected end of file" ? "Z_BUF_ERROR" : this.family.codeOf(errno);
    if (this.#mode === constants.BROTLI_ENCODE) code = "ERR_BROTLI_COMPRESSION_FAILED";
    throw Object.assign(new Error(message), { errno, code });
  }

  writeSync(
    flush: number,
    input: Uint8Array,
    inAt: number,
    inLength: number,
    output: Uint8Array,
    outAt: number,
    outLength: number,
  ): void {
    try {
      const [consumed, produced] = this.step(
        input.subarray(inAt, inAt + inLength),
        output.subarray(outAt, outAt + outLength),
        flush,
      );
      this.state.set([outLength - produced, inLength - consumed]);
    } catch (error) {
      this.onerror(error);
    }
  }

  /** The strategy applies from the next `reset` on: the library changes only the level on the way. */
  params(level: number, strategy: number): void {
    Object.assign(this.settings, { level, strategy });
    binding.setLevel(this.#codec, level);
  }

  reset(): void {
    binding.close(this.#codec);
    this.#codec = this.#create();
  }

  close(): void {
    binding.close(this.#codec);
  }
}
