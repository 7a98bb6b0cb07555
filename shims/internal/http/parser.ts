// Cuts the bytes of an HTTP/1 connection into heads, bodies and trailers.

import { type Head, parseChunkLine, parseHead, parseTrailers } from "binding:http";
import { Buffer } from "internal/buffer";
import { getOption } from "internal/options";

export const IS_HTTP_1_1 = 1;
export const KEEP_ALIVE = 2;
export const UPGRADE = 4;
export const HAS_HOST = 8;
export const HAS_EXPECT = 16;

/** What follows a head: what the head says, no body whatever it says, or another protocol. */
export type Sequel = "body" | "nothing" | "upgrade";

export interface Sink {
  onHead(head: Head): Sequel;
  onBody(chunk: Buffer): void;
  onEnd(rawTrailers: string[] | undefined): void;
  /** `rest` is the first of the other protocol's bytes. */
  onUpgrade(rest: Buffer): void;
}

export type ParseError = Error & { code: string; reason: string; bytesParsed?: number; rawPacket?: Buffer };

type State = "head" | "body" | "chunkLine" | "chunk" | "chunkEnd" | "trailers" | "stopped";

const CR = 13;
const LF = 10;

export function defaultMaxHeaderSize(): number {
  return Number(getOption("--max-http-header-size")) || 16 * 1024;
}

export function parseError(refusal: string): ParseError {
  const space = refusal.indexOf(" ");
  const reason = refusal.slice(space + 1);
  return Object.assign(new Error(`Parse Error: ${reason}`), { code: refusal.slice(0, space), reason });
}

export class Parser {
  private readonly sink: Sink;
  private readonly isRequest: boolean;
  private readonly maxSize: number;
  private readonly lenient: boolean;
  private state: State = "head";
  /** What is left of the body or chunk. */
  private remaining = 0;
  /** The start of a line or head whose end has not come. */
  private partial: Buffer | undefined;
  private isBusy = false;
  private readonly reentered: Buffer[] = [];

  constructor(sink: Sink, isRequest: boolean, maxSize: number | undefined, lenient: boolean | undefined) {
    this.sink = sink;
    this.isRequest = isRequest;
    this.maxSize = maxSize || defaultMaxHeaderSize();
    this.lenient = lenient ?? Boolean(getOption("--insecure-http-parser"));
  }

  get isBetweenMessages(): boolean {
    return this.state === "head" && this.partial === undefined;
  }

  get isInHead(): boolean {
    return this.state === "head";
  }

  /** Ignores all later input. */
  stop(): void {
    this.state = "stopped";
  }

  execute(chunk: Buffer): ParseError | undefined {
    // A stream that is not a socket can deliver more from inside one of our own callbacks.
    if (this.isBusy) return void this.reentered.push(chunk);
    this.isBusy = true;
    try {
      let error = this.consume(chunk);
      while (!error && this.reentered.length > 0) error = this.consume(this.reentered.shift()!);
      return error;
    } finally {
      this.isBusy = false;
    }
  }

  private consume(chunk: Buffer): ParseError | undefined {
    const input = this.partial === undefined ? chunk : Buffer.concat([this.partial, chunk]);
    this.partial = undefined;
    for (let at = 0; at < input.length && this.state !== "stopped";) {
      const next = this.step(input, at);
      if (typeof next === "string") {
        this.stop();
        return Object.assign(parseError(next), { bytesParsed: at, rawPacket: chunk });
      }
      if (next === undefined) {
        // Blank lines between messages are not the start of one.
        while (this.state === "head" && (input[at] === CR || input[at] === LF)) at++;
        if (at < input.length) this.partial = input.subarray(at);
        break;
      }
      at = next;
    }
    return undefined;
  }

  /** The connection has ended, which is how some bodies do. */
  finish(): ParseError | undefined {
    if (this.state === "body" && this.remaining === Infinity) this.endMessage(undefined);
    const isClean = this.isBetweenMessages || this.state === "stopped";
    this.stop();
    return isClean ? undefined : parseError("HPE_INVALID_EOF_STATE Invalid EOF state");
  }

  /** Returns where the next part starts, `undefined` to ask for more, or a refusal. */
  private step(input: Buffer, at: number): number | undefined | string {
    const state = this.state;
    if (state === "head") return this.readHead(input, at);
    if (state === "body" || state === "chunk") return this.readData(input, at);
    if (state === "chunkEnd") {
      if (input[at] !== CR || (input[at + 1] ?? LF) !== LF) return "HPE_STRICT Expected LF after chunk data";
      if (at + 1 === input.length) return undefined;
      this.state = "chunkLine";
      return at + 2;
    }
    if (state === "chunkLine") {
      const line = parseChunkLine(input, at);
      if (typeof line !== "object") return line;
      this.remaining = line[1];
      this.state = line[1] === 0 ? "trailers" : "chunk";
      return at + line[0];
    }
    const block = parseTrailers(input, at, this.maxSize, this.lenient);
    if (typeof block !== "object") return block;
    this.endMessage(block[1]);
    return at + block[0];
  }

  private readHead(input: Buffer, at: number): number | undefined | string {
    const head = parseHead(input, at, this.isRequest, this.maxSize, this.lenient);
    if (typeof head !== "object") return head;
    this.remaining = head[4];
    this.state = head[4] < 0 ? "chunkLine" : "body";
    const sequel = this.sink.onHead(head);
    if (sequel === "upgrade") {
      this.stop();
      this.sink.onUpgrade(input.subarray(at + head[0]));
    } else if (sequel === "nothing" || head[4] === 0) {
      this.endMessage(undefined);
    }
    return at + head[0];
  }

  private readData(input: Buffer, at: number): number {
    const end = Math.min(input.length, at + this.remaining);
    const isChunk = this.state === "chunk";
    this.remaining -= end - at;
    if (isChunk && this.remaining === 0) this.state = "chunkEnd";
    this.sink.onBody(input.subarray(at, end));
    if (!isChunk && this.remaining === 0) this.endMessage(undefined);
    return end;
  }

  private endMessage(rawTrailers: string[] | undefined): void {
    if (this.state !== "stopped") this.state = "head";
    this.sink.onEnd(rawTrailers);
  }
}
