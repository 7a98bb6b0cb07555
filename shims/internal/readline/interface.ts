// `readline.Interface`. The members with a leading underscore are not documented, but prompt
// libraries call and replace them.

import { named } from "internal/define";
import { AbortError, defineError } from "internal/errors";
import { es5Class } from "internal/es5_class";
import { addAbortListener } from "internal/events/abort";
import { EventEmitter, type Listener } from "internal/events/emitter";
import { kFirstEventParam, on } from "internal/events/waiting";
import { process } from "internal/process/object";
import { Keyboard } from "internal/readline/keyboard";
import { emitKeypressEvents } from "internal/readline/keypress";
import type { Key } from "internal/readline/keys";
import { type Position, positionAfter } from "internal/readline/layout";
import { type Arguments, readOptions } from "internal/readline/options";
import { LineSplitter } from "internal/readline/splitter";
import type { Chunk, Input, Output } from "internal/readline/streams";
import { nextTick } from "internal/ticks";
import { kCustomPromisify } from "internal/util/promisify";
import { assertAbortSignal, assertString, type SignalLike } from "internal/validate";

const ERR_USE_AFTER_CLOSE = defineError("ERR_USE_AFTER_CLOSE", Error, (name: string) => `${name} was closed`);

/** How many unread lines make an iterator pause its input. */
const MOST_QUEUED_LINES = 1024;

export type Completions = [choices: string[], typed?: string];
export type CompletionCallback = (error: unknown, result?: Completions) => void;
export type Completer = (line: string, callback: CompletionCallback) => unknown;

interface Question {
  answer(line: string): void;
  /** The user pressed Ctrl+C or Ctrl+D. */
  abandon?(error: Error): void;
  outerPrompt: string;
}

interface State {
  keyboard: Keyboard;
  splitter: LineSplitter;
  question?: Question;
  iterator?: AsyncIterableIterator<string>;
}

const kState = Symbol("state");

function assertOpen(rl: Interface): void {
  if (rl.closed) throw new ERR_USE_AFTER_CLOSE("readline");
}

function endQuestion(rl: Interface): Question | undefined {
  const { question } = rl[kState];
  rl[kState].question = undefined;
  if (question) rl.setPrompt(question.outerPrompt);
  return question;
}

/** Asks unless a question is open already. If `signal` withdraws it, `handlers.abandon` is told. */
function ask(rl: Interface, query: string, signal: unknown, handlers: Omit<Question, "outerPrompt">): void {
  assertAbortSignal(signal, "options.signal");
  const aborted = (): unknown => handlers.abandon?.(new AbortError(undefined, { cause: signal?.reason }));
  if (signal?.aborted) return void aborted();
  assertOpen(rl);
  const listening =
    signal &&
    addAbortListener(signal, function onAbort() {
      if (endQuestion(rl)) rl.clearLine();
      aborted();
    });
  if (rl[kState].question === undefined) {
    const answer = (line: string): void => {
      listening?.[Symbol.dispose]();
      handlers.answer(line);
    };
    rl[kState].question = { ...handlers, answer, outerPrompt: rl._prompt };
    rl.setPrompt(query);
  }
  rl.prompt();
}

export function askForPromise(this: Interface, query: string, options?: { signal?: SignalLike }): Promise<string> {
  return new Promise((answer, abandon) => ask(this, query, options?.signal, { answer, abandon }));
}

class Members extends EventEmitter {
  declare input: Input;
  declare output: Output | null | undefined;
  declare completer: Completer | undefined;
  declare terminal: boolean;
  declare history: string[];
  declare historyIndex: number;
  declare historySize: number;
  declare removeHistoryDuplicates: boolean;
  declare crlfDelay: number;
  declare escapeCodeTimeout: number;
  declare tabSize: number;
  declare line: string;
  declare cursor: number;
  /** How many rows the cursor is below the start of the prompt. */
  declare prevRows: number | undefined;
  declare paused: boolean | undefined;
  declare closed: boolean | undefined;
  declare _prompt: string;
  declare [kState]: State;

  get columns(): number {
    return this.output?.columns || Infinity;
  }

  setPrompt(prompt: string): void {
    this._prompt = prompt;
  }

  getPrompt(): string {
    return this._prompt;
  }

  prompt(preserveCursor?: boolean): void {
    if (this.paused) this.resume();
    if (!this.terminal || process.env.TERM === "dumb") return this._writeToOutput(this._prompt);
    if (!preserveCursor) this.cursor = 0;
    this._refreshLine();
  }

  question(query: string, options?: unknown, callback?: unknown): void {
    const answer = typeof options === "function" ? options : callback;
    if (typeof answer !== "function") return;
    ask(this, query, (options as { signal?: unknown } | undefined)?.signal, { answer: (line) => answer(line) });
  }

  write(data: Chunk | null | undefined, key?: Key): void {
    assertOpen(this);
    if (this.paused) this.resume();
    if (this.terminal) this._ttyWrite(data, key);
    else this._normalWrite(data);
  }

  pause(): this | undefined {
    assertOpen(this);
    if (this.paused) return undefined;
    this.input.pause();
    this.paused = true;
    this.emit("pause");
    return this;
  }

  resume(): this | undefined {
    assertOpen(this);
    if (!this.paused) return undefined;
    this.input.resume();
    this.paused = false;
    this.emit("resume");
    return this;
  }

  close(): void {
    if (this.closed) return;
    this.pause();
    if (this.terminal) this._setRawMode(false);
    this.closed = true;
    this.emit("close");
  }

  [Symbol.dispose](): void {
    this.close();
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<string> {
    // Lines that were queued before the end must not resume an input that is closed.
    const flow = {
      on: this.on.bind(this),
      removeListener: this.removeListener.bind(this),
      pause: () => this.closed || this.pause(),
      resume: () => this.closed || this.resume(),
    };
    const options = { close: ["close"], highWaterMark: MOST_QUEUED_LINES, [kFirstEventParam]: true };
    return (this[kState].iterator ??= on<string>(flow, "line", options));
  }

  getCursorPos(): Position {
    return this._getDisplayPos(this._prompt + this.line.slice(0, this.cursor));
  }

  /** Leaves the line on the screen, and starts an empty one below it. */
  clearLine(): void {
    this._moveCursor(Infinity);
    this._writeToOutput("\r\n");
    this.line = "";
    this.cursor = this.prevRows = 0;
  }

  _onLine(line: string): void {
    if (this[kState].question) endQuestion(this)!.answer(line);
    else this.emit("line", line);
  }

  _normalWrite(data: Chunk | null | undefined): void {
    if (data === undefined) return;
    const lines = this[kState].splitter.split(data!, this.crlfDelay);
    for (let index = 0; index < lines.length; index++) this._onLine(lines[index]);
  }

  _ttyWrite(text: unknown, key?: Key | null): void {
    this[kState].keyboard.press(text, key ?? {});
  }

  _writeToOutput(text: string): void {
    assertString(text, "stringToWrite");
    this.output?.write(text);
  }

  /** Returns whether the input was raw before. */
  _setRawMode(raw: boolean): boolean | undefined {
    const was = this.input.isRaw;
    this.input.setRawMode?.(raw);
    return was;
  }

  _abandon(keys: string): void {
    this.close();
    this[kState].question?.abandon?.(new AbortError(`Aborted with ${keys}`));
  }

  _addHistory(): string {
    const { line, history } = this;
    if (this.historySize === 0 || line.trim() === "") return line;
    if (history[0] !== line) {
      const earlier = this.removeHistoryDuplicates ? history.indexOf(line) : -1;
      if (earlier !== -1) history.splice(earlier, 1);
      if (history.unshift(line) > this.historySize) history.pop();
    }
    this.historyIndex = -1;
    this.emit("history", history);
    return line;
  }

  _requestCompletions(line: string, callback: CompletionCallback): void {
    this.completer!(line, callback);
  }

  _getDisplayPos(text: string): Position {
    return positionAfter(text, this.columns, this.tabSize);
  }

  _getCursorPos(): Position {
    return this.getCursorPos();
  }

  _refreshLine(): void {
    this[kState].keyboard.editor.redraw();
  }

  _insertString(text: string): void {
    this[kState].keyboard.editor.insert(text);
  }

  _moveCursor(distance: number): void {
    this[kState].keyboard.editor.moveTo(Math.min(this.cursor + distance, this.line.length));
  }

  _line(): void {
    this[kState].keyboard.editor.submit();
  }

  _tabComplete(mayList: boolean): void {
    this[kState].keyboard.editor.complete(mayList);
  }

  _historyPrev(): void {
    this[kState].keyboard.editor.recall(1);
  }

  _historyNext(): void {
    this[kState].keyboard.editor.recall(-1);
  }

  _wordLeft(): void {
    this._moveCursor(this[kState].keyboard.editor.wordLeft - this.cursor);
  }

  _wordRight(): void {
    this._moveCursor(this[kState].keyboard.editor.wordRight - this.cursor);
  }

  _deleteLeft(): void {
    const { editor } = this[kState].keyboard;
    editor.eraseTo(editor.characterLeft);
  }

  _deleteRight(): void {
    const { editor } = this[kState].keyboard;
    editor.eraseTo(editor.characterRight);
  }

  _deleteWordLeft(): void {
    const { editor } = this[kState].keyboard;
    editor.eraseTo(editor.wordLeft);
  }

  _deleteWordRight(): void {
    const { editor } = this[kState].keyboard;
    editor.eraseTo(editor.wordRight);
  }

  _deleteLineLeft(): void {
    this[kState].keyboard.editor.killTo(0);
  }

  _deleteLineRight(): void {
    this[kState].keyboard.editor.killTo(this.line.length);
  }
}

Object.assign(Members.prototype.question, {
  [kCustomPromisify]: named("question", askForPromise),
});

function attach(rl: Interface, signal: SignalLike | undefined): void {
  const listen = (source: EventEmitter | null | undefined, event: string, listener: Listener): void => {
    source?.on(event, listener);
    detachments.push(() => source?.removeListener(event, listener));
  };
  const detachments: (() => unknown)[] = [];
  const { input } = rl;
  listen(input, "error", (error: unknown) => rl.emit("error", error));
  listen(input, "end", () => {
    const rest = rl.terminal ? rl.line : rl[kState].splitter.takeRest();
    if (rest) rl.emit("line", rest);
    rl.close();
  });
  if (rl.terminal) {
    emitKeypressEvents(input, rl);
    listen(input, "keypress", (text: unknown, key?: Key) => rl._ttyWrite(text, key));
    listen(rl.output, "resize", () => rl._refreshLine());
    rl._setRawMode(true);
  } else {
    listen(input, "data", (chunk: Chunk) => rl._normalWrite(chunk));
  }
  if (signal?.aborted) {
    nextTick(() => rl.close());
  } else if (signal) {
    const listening = addAbortListener(signal, () => rl.close());
    detachments.push(() => listening[Symbol.dispose]());
  }
  rl.once("close", () => detachments.forEach((detach) => detach()));
  input.resume();
}

/** A completer that takes no callback returns its result. */
export function withCallback(completer: Completer | undefined): Completer | undefined {
  if (completer === undefined || completer.length === 2) return completer;
  return (line, callback) => callback(null, (completer as (line: string) => Completions)(line));
}

function setUp(rl: Interface, ...args: Arguments): void {
  const { prompt, signal, ...settings } = readOptions(...args);
  EventEmitter.call(rl);
  Object.assign(rl, settings, { line: "", cursor: 0, historyIndex: -1 });
  Object.defineProperty(rl, kState, { value: { keyboard: new Keyboard(rl), splitter: new LineSplitter() } });
  rl.setPrompt(prompt);
  attach(rl, signal);
}

export type Interface = Members;

export const Interface = es5Class(Members, function Interface(...args: Arguments) {
  const rl: Members = this instanceof Members ? this : Object.create(Members.prototype);
  setUp(rl, ...args);
  rl.completer = withCallback(rl.completer);
  return rl;
});
