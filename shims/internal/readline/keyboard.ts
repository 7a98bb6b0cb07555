// What each key does to an interface at a terminal.

import { process } from "internal/process/object";
import { Editor } from "internal/readline/editor";
import type { Interface } from "internal/readline/interface";
import { isMidPaste } from "internal/readline/keypress";
import type { Key } from "internal/readline/keys";
import { LINE_ENDING, ReturnTracker } from "internal/readline/splitter";
import { clearScreenDown, cursorTo } from "internal/tty/cursor";

type Action = (rl: Interface, editor: Editor) => unknown;

const ACTIONS = new Map<string, Action>();

function bind(chords: string, action: Action): void {
  for (const chord of chords.split(" ")) ACTIONS.set(chord, action);
}

bind("left ctrl+b", (rl, editor) => rl._moveCursor(editor.characterLeft - rl.cursor));
bind("right ctrl+f", (rl, editor) => rl._moveCursor(editor.characterRight - rl.cursor));
bind("home ctrl+a", (rl) => rl._moveCursor(-Infinity));
bind("end ctrl+e", (rl) => rl._moveCursor(Infinity));
bind("ctrl+left meta+b", (rl) => rl._wordLeft());
bind("ctrl+right meta+f", (rl) => rl._wordRight());
bind("up ctrl+p", (rl) => rl._historyPrev());
bind("down ctrl+n", (rl) => rl._historyNext());
bind("backspace ctrl+h", (rl) => rl._deleteLeft());
bind("delete", (rl) => rl._deleteRight());
bind("ctrl+w ctrl+backspace meta+backspace", (rl) => rl._deleteWordLeft());
bind("ctrl+delete meta+d meta+delete", (rl) => rl._deleteWordRight());
bind("ctrl+u ctrl+shift+backspace", (rl) => rl._deleteLineLeft());
bind("ctrl+k ctrl+shift+delete", (rl) => rl._deleteLineRight());
bind("ctrl+y", (_, editor) => editor.yank());
bind("meta+y", (_, editor) => editor.yankOlder());
bind("\x1f", (_, editor) => editor.undo());
bind("\x1e", (_, editor) => editor.redo());
bind("ctrl+c", (rl) => rl.emit("SIGINT") || rl._abandon("Ctrl+C"));
bind("ctrl+d", (rl) => (rl.line === "" ? rl._abandon("Ctrl+D") : rl._deleteRight()));
// A sandbox has no stopped jobs, so there is nothing to do unless the program listens.
bind("ctrl+z", (rl) => rl.emit("SIGTSTP"));
bind("ctrl+l", (rl) => {
  cursorTo(rl.output, 0, 0);
  clearScreenDown(rl.output);
  rl._refreshLine();
});

function chordOf({ ctrl, meta, shift, name, sequence }: Key): string {
  if (sequence === "\x1f" || sequence === "\x1e") return sequence;
  return (ctrl ? (shift ? "ctrl+shift+" : "ctrl+") : meta ? "meta+" : "") + name;
}

export class Keyboard {
  readonly editor: Editor;
  readonly #rl: Interface;
  readonly #returns = new ReturnTracker();
  #previous = "";

  constructor(rl: Interface) {
    this.#rl = rl;
    this.editor = new Editor(rl);
  }

  press(text: unknown, key: Key): void {
    const rl = this.#rl;
    const chord = chordOf(key);
    const repeats = chord === this.#previous;
    const followsReturn = this.#returns.take(rl.crlfDelay);
    this.#previous = chord;
    this.#endSearchAndYank(chord, key);
    if (chord === "return") this.#returns.note();
    if (chord === "return" || chord === "enter") {
      if (chord === "return" || !followsReturn) rl._line();
    } else if (process.env.TERM === "dumb" && chord !== "ctrl+c" && chord !== "ctrl+d") {
      if (typeof text === "string" && text !== "") rl._insertString(text);
    } else if (chord === "tab" && rl.completer && !isMidPaste(rl.input)) {
      rl._tabComplete(repeats);
    } else if (ACTIONS.has(chord)) {
      ACTIONS.get(chord)!(rl, this.editor);
    } else if (typeof text === "string" && !key.ctrl && !key.meta && key.name !== "escape") {
      this.#type(text);
    }
  }

  #endSearchAndYank(chord: string, key: Key): void {
    const rl = this.#rl;
    const { editor } = this;
    if (chord !== "meta+y") editor.yanked = undefined;
    if ((chord === "up" || chord === "down") && !key.shift) {
      editor.searchPrefix ??= rl.line.slice(0, rl.cursor);
    } else if (editor.searchPrefix !== undefined) {
      editor.searchPrefix = undefined;
      if (rl.historyIndex === rl.history.length) rl.historyIndex = -1;
    }
  }

  #type(text: string): void {
    text.split(LINE_ENDING).forEach((line, index) => {
      if (index > 0) this.#rl._line();
      if (line !== "") this.#rl._insertString(line);
    });
  }
}
