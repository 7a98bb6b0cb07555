import { shapeAsWebInterface } from "internal/define";
import { TextDecoder, TextEncoder } from "internal/web/encoding";
import type { ReadableStream } from "internal/webstream/readable";
import { inspectAs } from "internal/webstream/support";
import { TransformStream } from "internal/webstream/transform";
import type { WritableStream } from "internal/webstream/writable";

export class TextEncoderStream {
  #pair: TransformStream;

  constructor() {
    const encoder = new TextEncoder();
    // The first half of a surrogate pair waits for the next chunk.
    let held = "";
    this.#pair = new TransformStream({
      transform(chunk, controller) {
        const text = `${held}${chunk}`;
        const whole = (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800 ? text.slice(0, -1) : text;
        held = text.slice(whole.length);
        if (whole) controller.enqueue(encoder.encode(whole));
      },
      flush: (controller) => held && controller.enqueue(encoder.encode(held)),
    });
  }

  get encoding(): string {
    return this.#pair && "utf-8";
  }

  get readable(): ReadableStream {
    return this.#pair.readable;
  }

  get writable(): WritableStream {
    return this.#pair.writable;
  }
}

export class TextDecoderStream {
  #decoder: TextDecoder;
  #pair: TransformStream;

  constructor(encoding = "utf-8", options: { fatal?: boolean; ignoreBOM?: boolean } = {}) {
    const decoder = (this.#decoder = new TextDecoder(encoding, options));
    this.#pair = new TransformStream({
      transform(chunk, controller) {
        // `decode` would take `undefined` for no bytes.
        const text = decoder.decode((chunk ?? null) as Uint8Array, { stream: true });
        if (text) controller.enqueue(text);
      },
      flush(controller) {
        const text = decoder.decode();
        if (text) controller.enqueue(text);
      },
    });
  }

  get encoding(): string {
    return this.#decoder.encoding;
  }

  get fatal(): boolean {
    return this.#decoder.fatal;
  }

  get ignoreBOM(): boolean {
    return this.#decoder.ignoreBOM;
  }

  get readable(): ReadableStream {
    return this.#pair.readable;
  }

  get writable(): WritableStream {
    return this.#pair.writable;
  }
}

shapeAsWebInterface(TextEncoderStream);
shapeAsWebInterface(TextDecoderStream);
inspectAs(TextEncoderStream, ({ encoding, readable, writable }) => ({ encoding, readable, writable }));
inspectAs(TextDecoderStream, ({ encoding, fatal, ignoreBOM, readable, writable }) => ({
  encoding,
  fatal,
  ignoreBOM,
  readable,
  writable,
}));
