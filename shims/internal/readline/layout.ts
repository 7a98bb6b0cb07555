// Where text ends up on a terminal.

import { stripEscapes } from "internal/util/ansi";
import { getStringWidth } from "internal/util/width";

export interface Position {
  cols: number;
  rows: number;
}

/** Where the cursor is after `text`, from where it started at the left edge. */
export function positionAfter(text: string, columns: number, tabSize: number): Position {
  let rows = 0;
  let offset = 0;
  for (const [piece, narrow] of stripEscapes(text).matchAll(/([ -~]+)|[^]/gu)) {
    if (narrow !== undefined) {
      offset += narrow.length;
    } else if (piece === "\n") {
      rows += Math.ceil(offset / columns) || 1;
      offset = 0;
    } else if (piece === "\t") {
      offset += tabSize - (offset % tabSize);
    } else {
      const width = getStringWidth(piece, false);
      // A wide character does not start in the last column.
      offset += width === 2 && (offset + 1) % columns === 0 ? 3 : width;
    }
  }
  return { cols: offset % columns, rows: rows + Math.floor(offset / columns) };
}

/** Lists `choices` across the screen. An empty one starts a new group. */
export function tabulate(choices: string[], columns: number): string {
  const widths = choices.map((choice) => getStringWidth(choice));
  const cellWidth = widths.reduce((widest, width) => Math.max(widest, width), 0) + 2;
  const perRow = (Number.isFinite(columns) && Math.floor(columns / cellWidth)) || 1;
  let text = "\r\n";
  let inRow = 0;
  choices.forEach((choice, index) => {
    if (choice === "" || inRow === perRow) {
      text += choice === "" ? "\r\n\r\n" : "\r\n";
      inRow = 0;
    }
    if (choice === "") return;
    text += inRow++ === 0 ? choice : " ".repeat(cellWidth - widths[index - 1]) + choice;
  });
  return inRow === 0 ? text : `${text}\r\n\r\n`;
}

export function commonPrefix(texts: string[]): string {
  let [prefix = ""] = texts;
  for (const text of texts) while (!text.startsWith(prefix)) prefix = prefix.slice(0, -1);
  return prefix;
}
