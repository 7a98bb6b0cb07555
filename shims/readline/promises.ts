import { ERR_INVALID_ARG_TYPE } from "internal/errors";
import {
  askForPromise,
  Interface as CallbackInterface,
  type CompletionCallback,
  type Completions,
} from "internal/readline/interface";
import type { Arguments, Options } from "internal/readline/options";
import type { Output } from "internal/readline/streams";
import { nextTick } from "internal/ticks";
import { CLEAR_SCREEN_DOWN, clearLineSequence, moveSequence, placeSequence } from "internal/tty/cursor";
import { assertBoolean, assertInteger, type SignalLike } from "internal/validate";

class Interface extends CallbackInterface {
  constructor(...args: Arguments) {
    super(...args);
    this.completer = (args[0] as Options).completer ?? args[2];
  }

  override question(query: string, options?: { signal?: SignalLike }): Promise<string> {
    return askForPromise.call(this, query, options);
  }

  override _requestCompletions(line: string, callback: CompletionCallback): void {
    const complete = this.completer as (line: string) => Completions | Promise<Completions>;
    Promise.try(() => complete.call(this, line)).then((result) => callback(null, result), callback);
  }
}

/** Collects cursor movements, to be written together. */
class Readline {
  readonly #stream: Output;
  readonly #autoCommit: boolean;
  #pending = "";

  constructor(stream: Output, options?: { autoCommit?: unknown }) {
    if (typeof stream?.write !== "function") throw new ERR_INVALID_ARG_TYPE("stream", "Writable", stream);
    const autoCommit = options?.autoCommit ?? false;
    assertBoolean(autoCommit, "options.autoCommit");
    this.#stream = stream;
    this.#autoCommit = autoCommit;
  }

  #add(sequence: string): this {
    if (!this.#autoCommit) this.#pending += sequence;
    else if (sequence) nextTick(() => this.#stream.write(sequence));
    return this;
  }

  cursorTo(x: unknown, y?: unknown): this {
    assertInteger(x, "x");
    if (y !== undefined && y !== null) assertInteger(y, "y");
    return this.#add(placeSequence(x, y));
  }

  moveCursor(dx: unknown, dy: unknown): this {
    if (!dx && !dy) return this;
    assertInteger(dx, "dx");
    assertInteger(dy, "dy");
    return this.#add(moveSequence(dx, dy));
  }

  clearLine(direction: unknown): this {
    assertInteger(direction, "dir", -1, 1);
    return this.#add(clearLineSequence(direction));
  }

  clearScreenDown(): this {
    return this.#add(CLEAR_SCREEN_DOWN);
  }

  commit(): Promise<void> {
    const pending = this.#pending;
    this.#pending = "";
    return new Promise((resolve) => void this.#stream.write(pending, resolve));
  }

  rollback(): this {
    this.#pending = "";
    return this;
  }
}

function createInterface(...args: Arguments): Interface {
  return new Interface(...args);
}

export default { Interface, Readline, createInterface };
