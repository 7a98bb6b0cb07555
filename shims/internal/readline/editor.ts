// Edits an interface's `line` at a terminal. Programs change `line` and `cursor` themselves and
// replace methods such as `_writeToOutput`, so all of that is reached through the interface.

import type { Completions, Interface } from "internal/readline/interface";
import { isMidPaste } from "internal/readline/keypress";
import { commonPrefix, tabulate } from "internal/readline/layout";
import { clearScreenDown, cursorTo, moveCursor } from "internal/tty/cursor";
import { inspect } from "internal/util/inspect";

const MOST_UNDO_STEPS = 2048;
const MOST_KILLS = 32;

type State = { line: string; cursor: number };

const isSpace = (character: string): boolean => /\s/.test(character);
const isWordPart = (character: string): boolean => /\w/.test(character);

export class Editor {
  readonly #rl: Interface;
  readonly #undone: State[] = [];
  readonly #done: State[] = [];
  /** Newest first. */
  readonly #killed: string[] = [];
  /** The entry of `#killed` that the previous key put in. */
  yanked: number | undefined;
  /** What the entries that Up and Down step through start with. */
  searchPrefix: string | undefined;
  /** Pasted text has been taken in without the screen keeping up. */
  #isBehind = false;

  constructor(rl: Interface) {
    this.#rl = rl;
  }

  get characterLeft(): number {
    const { line, cursor } = this.#rl;
    return Math.max(0, cursor - (line.codePointAt(cursor - 2)! > 0xffff ? 2 : 1));
  }

  get characterRight(): number {
    const { line, cursor } = this.#rl;
    return Math.min(line.length, cursor + (line.codePointAt(cursor)! > 0xffff ? 2 : 1));
  }

  get wordLeft(): number {
    const { line } = this.#rl;
    let at = this.#rl.cursor;
    while (at > 0 && isSpace(line[at - 1])) at--;
    const inWord = at > 0 && isWordPart(line[at - 1]);
    while (at > 0 && !isSpace(line[at - 1]) && isWordPart(line[at - 1]) === inWord) at--;
    return at;
  }

  get wordRight(): number {
    const { line, cursor } = this.#rl;
    return cursor + /^(?:\w+|[^\w\s]+|)\s*/.exec(line.slice(cursor))![0].length;
  }

  redraw(): void {
    const rl = this.#rl;
    const text = rl._prompt + rl.line;
    const end = rl._getDisplayPos(text);
    const cursor = rl.getCursorPos();
    this.#isBehind = false;
    moveCursor(rl.output, 0, -(rl.prevRows ?? 0));
    cursorTo(rl.output, 0);
    clearScreenDown(rl.output);
    rl._writeToOutput(text);
    // A terminal does not start a new row until there is something to put on it.
    if (end.cols === 0) rl._writeToOutput(" ");
    cursorTo(rl.output, cursor.cols);
    moveCursor(rl.output, 0, cursor.rows - end.rows);
    rl.prevRows = cursor.rows;
  }

  moveTo(target: number): void {
    const rl = this.#rl;
    if (target === rl.cursor && !this.#isBehind) return;
    const from = rl.getCursorPos();
    rl.cursor = Math.max(0, Math.min(target, rl.line.length));
    const to = rl.getCursorPos();
    if (from.rows === to.rows && !this.#isBehind) moveCursor(rl.output, to.cols - from.cols, 0);
    else rl._refreshLine();
  }

  #splice(from: number, to: number, text: string): void {
    const rl = this.#rl;
    const { line, cursor } = rl;
    if (this.#done.push({ line, cursor }) > MOST_UNDO_STEPS) this.#done.shift();
    rl.line = from === line.length ? line + text : line.slice(0, from) + text + line.slice(to);
    rl.cursor = from + text.length;
  }

  insert(text: string): void {
    const rl = this.#rl;
    const isAtEnd = rl.cursor >= rl.line.length;
    this.#splice(rl.cursor, rl.cursor, text);
    if (isMidPaste(rl.input)) {
      if (isAtEnd) rl._writeToOutput(text);
      else this.#isBehind = true;
      return;
    }
    const { cols, rows } = rl.getCursorPos();
    if (!isAtEnd || (cols === 0 && rows > 0)) return rl._refreshLine();
    rl._writeToOutput(text);
    rl.prevRows = rows;
  }

  /** Removes what lies between the cursor and `target`, and returns it. */
  eraseTo(target: number): string {
    const { line, cursor } = this.#rl;
    const [from, to] = target < cursor ? [target, cursor] : [cursor, target];
    if (from === to) return "";
    this.#splice(from, to, "");
    this.#rl._refreshLine();
    return line.slice(from, to);
  }

  killTo(target: number): void {
    const text = this.eraseTo(target);
    if (text !== "" && text !== this.#killed[0] && this.#killed.unshift(text) > MOST_KILLS) this.#killed.pop();
  }

  yank(): void {
    if (this.#killed.length === 0) return;
    this.yanked = 0;
    this.#rl._insertString(this.#killed[0]);
  }

  /** Swaps what was just yanked for what was killed before it. */
  yankOlder(): void {
    if (this.yanked === undefined) return;
    const { cursor } = this.#rl;
    const start = cursor - this.#killed[this.yanked].length;
    this.yanked = (this.yanked + 1) % this.#killed.length;
    this.#splice(start, cursor, this.#killed[this.yanked]);
    this.#rl._refreshLine();
  }

  undo(): void {
    this.#restore(this.#done, this.#undone);
  }

  redo(): void {
    this.#restore(this.#undone, this.#done);
  }

  #restore(from: State[], to: State[]): void {
    const rl = this.#rl;
    if (from.length === 0) return;
    to.push({ line: rl.line, cursor: rl.cursor });
    Object.assign(rl, from.pop());
    rl._refreshLine();
  }

  /** Shows the next older entry of the history for a `step` of 1, or the next newer for -1. */
  recall(step: 1 | -1): void {
    const rl = this.#rl;
    const { history } = rl;
    const prefix = this.searchPrefix ?? "";
    let index = rl.historyIndex + step;
    if (index < -1 || index > history.length || history.length === 0) return;
    while (index in history && (!history[index].startsWith(prefix) || history[index] === rl.line)) index += step;
    rl.historyIndex = index;
    this.#splice(0, rl.line.length, history[index] ?? prefix);
    rl._refreshLine();
  }

  submit(): void {
    const line = this.#rl._addHistory();
    this.#done.length = this.#undone.length = 0;
    this.#rl.clearLine();
    this.#rl._onLine(line);
  }

  /** Puts in what all completions share. If that is nothing and it `mayList`, shows them. */
  complete(mayList: boolean): void {
    const rl = this.#rl;
    rl.pause();
    rl._requestCompletions(rl.line.slice(0, rl.cursor), (error, result) => {
      if (rl.closed) return;
      rl.resume();
      if (error) rl._writeToOutput(`Tab completion error: ${inspect(error)}`);
      else if (result?.[0]?.length) this.#offer(result, mayList);
    });
  }

  #offer([choices, typed = ""]: Completions, mayList: boolean): void {
    const rl = this.#rl;
    const shared = commonPrefix(choices.filter((choice) => choice !== ""));
    if (shared.startsWith(typed) && shared !== typed) return rl._insertString(shared.slice(typed.length));
    if (!typed.startsWith(shared)) this.#splice(Math.max(0, rl.cursor - typed.length), rl.cursor, shared);
    else if (mayList) rl._writeToOutput(tabulate(choices, rl.columns));
    else return;
    rl._refreshLine();
  }
}
