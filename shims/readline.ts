import { Interface } from "internal/readline/interface";
import { emitKeypressEvents } from "internal/readline/keypress";
import type { Arguments } from "internal/readline/options";
import { clearLine, clearScreenDown, cursorTo, moveCursor } from "internal/tty/cursor";
import promises from "readline/promises";

function createInterface(...args: Arguments): Interface {
  return new Interface(...args);
}

export default {
  Interface,
  clearLine,
  clearScreenDown,
  createInterface,
  cursorTo,
  emitKeypressEvents,
  moveCursor,
  promises,
};
