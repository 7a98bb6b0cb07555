// Node's parser class, on which mocking libraries build, over ours.

import { type Head, METHODS } from "binding:http";
import { asBuffer, type Buffer } from "internal/buffer";
import { hasInvalidCharacter, isToken } from "internal/http/fields";
import { CHUNKED } from "internal/http/outgoing_headers";
import { IS_HTTP_1_1, KEEP_ALIVE, Parser, type Sequel, UPGRADE } from "internal/http/parser";

class HTTPParser {
  static REQUEST = 1;
  static RESPONSE = 2;
  static kOnMessageBegin = 0;
  static kOnHeaders = 1;
  static kOnHeadersComplete = 2;
  static kOnBody = 3;
  static kOnMessageComplete = 4;
  static kOnExecute = 5;
  static kOnTimeout = 6;

  /** The callbacks, under the numbers above. */
  [slot: number]: Function | null | undefined;
  #parser: Parser | undefined;
  /** The bytes after an upgrade, which are not the parser's. */
  #unparsed = 0;

  initialize(type: number, _resource?: object, maxHeaderSize?: number, lenience?: number): void {
    const sink = {
      onHead: (head: Head) => this.#onHead(head),
      onBody: (chunk: Buffer) => this[HTTPParser.kOnBody]?.(chunk),
      onEnd: (trailers: string[] | undefined) => {
        if (trailers?.length) this[HTTPParser.kOnHeaders]?.(trailers, "");
        this[HTTPParser.kOnMessageComplete]?.();
      },
      onUpgrade: (rest: Buffer) => {
        this.#unparsed = rest.length;
        this[HTTPParser.kOnMessageComplete]?.();
      },
    };
    this.#parser = new Parser(sink, type === HTTPParser.REQUEST, maxHeaderSize, Boolean(lenience));
  }

  #onHead([, first, second, fields, , flags]: Head): Sequel {
    const line =
      typeof first === "string"
        ? [METHODS.indexOf(first), second, undefined, undefined]
        : [undefined, undefined, first, second];
    const isUpgrade = first === "CONNECT" || ((flags & UPGRADE) !== 0 && (typeof first === "string" || first === 101));
    this[HTTPParser.kOnMessageBegin]?.();
    const answer = this[HTTPParser.kOnHeadersComplete]?.(
      1,
      flags & IS_HTTP_1_1,
      fields,
      ...line,
      isUpgrade,
      (flags & KEEP_ALIVE) !== 0,
    );
    return answer === 2 || isUpgrade
      ? "upgrade"
      : answer === 1 || first === 204 || first === 304 || Number(first) < 200
        ? "nothing"
        : "body";
  }

  /** Returns how many bytes it took, or the error. */
  execute(chunk: ArrayBufferView, start = 0, length = chunk.byteLength - start): number | Error {
    this.#unparsed = 0;
    return this.#parser!.execute(asBuffer(chunk).subarray(start, start + length)) ?? length - this.#unparsed;
  }

  finish(): Error | undefined {
    return this.#parser?.finish();
  }

  close(): void {
    this.#parser?.stop();
  }

  free(): void {
    this.close();
  }
}

export default {
  _checkInvalidHeaderChar: hasInvalidCharacter,
  _checkIsHttpToken: isToken,
  chunkExpression: CHUNKED,
  CRLF: "\r\n",
  HTTPParser,
  methods: METHODS,
};
