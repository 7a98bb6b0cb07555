// Cuts a stream that is not a terminal into lines.

import { StringDecoder } from "internal/buffer/string_decoder";
import { elapsed } from "internal/process/clock";
import type { Chunk } from "internal/readline/streams";

export const LINE_ENDING = /\r\n|[\n\r\u2028\u2029]/;
const RARE_ENDINGS = ["\r", "\u2028", "\u2029"];

/** Tells the LF of a CR LF that arrives in two parts from a line break of its own. */
export class ReturnTracker {
  #seenAt: number | undefined;

  note(): void {
    this.#seenAt = elapsed();
  }

  /** Whether a CR came last, no more than `delay` milliseconds ago. Forgets it. */
  take(delay: number): boolean {
    const seenAt = this.#seenAt;
    this.#seenAt = undefined;
    return seenAt !== undefined && elapsed() - seenAt <= delay;
  }
}

export class LineSplitter {
  readonly #decoder = new StringDecoder("utf8");
  readonly #returns = new ReturnTracker();
  #unfinished = "";

  /** The lines that `chunk` completes. */
  split(chunk: Chunk, crlfDelay: number): string[] {
    let text = this.#decoder.write(chunk);
    if (text === "") return [];
    if (this.#returns.take(crlfDelay) && text[0] === "\n") text = text.slice(1);
    if (text.endsWith("\r")) this.#returns.note();
    // Splitting at a string is far quicker than at an expression.
    const lines = RARE_ENDINGS.some((ending) => text.includes(ending)) ? text.split(LINE_ENDING) : text.split("\n");
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop()!;
    return lines;
  }

  /** What came after the last line break. */
  takeRest(): string {
    const rest = this.#unfinished;
    this.#unfinished = "";
    return rest;
  }
}
