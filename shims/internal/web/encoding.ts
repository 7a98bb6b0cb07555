// `TextEncoder` and `TextDecoder`.

import * as bytes from "binding:buffer";
import { type Decode, encodingForLabel, newDecoder } from "binding:encoding";
import { decodeBytes } from "internal/buffer/bytes";
import { UTF8 } from "internal/buffer/encodings";
import { shapeAsWebInterface } from "internal/define";
import { defineError, ERR_INVALID_ARG_TYPE, ERR_INVALID_THIS } from "internal/errors";
import { inspect, inspectFields, type InspectOptions } from "internal/util/inspect";
import { isAnyArrayBuffer, isUint8Array } from "internal/util/types";
import { assertString } from "internal/validate";

const ERR_ENCODING_NOT_SUPPORTED = defineError(
  "ERR_ENCODING_NOT_SUPPORTED",
  RangeError,
  (label: string) => `The "${label}" encoding is not supported`,
);
const ERR_ENCODING_INVALID_ENCODED_DATA = defineError(
  "ERR_ENCODING_INVALID_ENCODED_DATA",
  TypeError,
  (encoding: string) => `The encoded data was not valid for encoding ${encoding}`,
);

const NO_BYTES = new Uint8Array();
const BYTE_ORDER_MARK = 0xfeff;

function assertOptions(options: unknown): void {
  if (options !== undefined && typeof options !== "object" && typeof options !== "function") {
    throw new ERR_INVALID_ARG_TYPE("options", "Object", options);
  }
}

export class TextEncoder {
  readonly #encoding = "utf-8";

  static #check(value: object): TextEncoder {
    if (Object(value) !== value || !(#encoding in value)) throw new ERR_INVALID_THIS("TextEncoder");
    return value;
  }

  get encoding(): string {
    return TextEncoder.#check(this).#encoding;
  }

  encode(input: string = ""): Uint8Array {
    TextEncoder.#check(this);
    const text = `${input}`;
    const result = new Uint8Array(bytes.byteLength(text, UTF8));
    bytes.write(result, text, UTF8, 0, Infinity);
    return result;
  }

  encodeInto(source: string, destination: Uint8Array): { read: number; written: number } {
    TextEncoder.#check(this);
    assertString(source, "src");
    if (!isUint8Array(destination)) throw new ERR_INVALID_ARG_TYPE("dest", "Uint8Array", destination);
    const counts = bytes.writeUtf8(destination, source);
    return { read: counts[0], written: counts[1] };
  }

  [inspect.custom](depth: number, options: InspectOptions): unknown {
    const { encoding } = TextEncoder.#check(this);
    return depth < 0 ? this : inspect({ encoding }, options);
  }
}

export class TextDecoder {
  readonly #encoding: string;
  readonly #isFatal: boolean;
  readonly #keepsBom: boolean;
  /** Made when first needed: whole UTF-8 input, the usual case, goes without. */
  #decode: Decode | undefined;

  static #check(value: object): TextDecoder {
    if (Object(value) !== value || !(#encoding in value)) throw new ERR_INVALID_THIS("TextDecoder");
    return value;
  }

  constructor(label: string = "utf-8", options?: { fatal?: boolean; ignoreBOM?: boolean } | null) {
    const name = `${label}`;
    assertOptions(options);
    const encoding = name === "utf-8" ? name : encodingForLabel(name);
    if (encoding === undefined) throw new ERR_ENCODING_NOT_SUPPORTED(name);
    this.#encoding = encoding;
    this.#isFatal = Boolean(options?.fatal);
    this.#keepsBom = Boolean(options?.ignoreBOM);
  }

  decode(input: ArrayBufferView | ArrayBufferLike = NO_BYTES, options?: { stream?: boolean } | null): string {
    TextDecoder.#check(this);
    if (!ArrayBuffer.isView(input) && !isAnyArrayBuffer(input)) {
      throw new ERR_INVALID_ARG_TYPE("input", ["SharedArrayBuffer", "ArrayBuffer", "ArrayBufferView"], input);
    }
    assertOptions(options);
    const isLast = !options?.stream;
    if (isLast && !this.#decode && this.#encoding === "utf-8" && (!this.#isFatal || bytes.isUtf8(input))) {
      const text = decodeBytes(input, UTF8);
      return !this.#keepsBom && text.charCodeAt(0) === BYTE_ORDER_MARK ? text.slice(1) : text;
    }
    this.#decode ??= newDecoder(this.#encoding, this.#isFatal, this.#keepsBom);
    const text = this.#decode(input, isLast);
    if (text === undefined) throw new ERR_ENCODING_INVALID_ENCODED_DATA(this.#encoding);
    return text;
  }

  get encoding(): string {
    return TextDecoder.#check(this).#encoding;
  }

  get fatal(): boolean {
    return TextDecoder.#check(this).#isFatal;
  }

  get ignoreBOM(): boolean {
    return TextDecoder.#check(this).#keepsBom;
  }

  [inspect.custom](depth: number, options: InspectOptions): unknown {
    const { encoding, fatal, ignoreBOM } = TextDecoder.#check(this);
    return inspectFields(this.constructor.name, { encoding, fatal, ignoreBOM }, depth, options);
  }
}

shapeAsWebInterface(TextEncoder);
shapeAsWebInterface(TextDecoder);
