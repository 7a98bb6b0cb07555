// Puts the rendered entries of one object on one line, in columns, or one to a line.

import type { Outline } from "internal/util/inspect/outline";
import type { State } from "internal/util/inspect/state";
import { getStringWidth } from "internal/util/width";

const COLOR_CODE = /\x1b\[\d\d?m/g;
const SEPARATOR = ", ";
const MOST_COLUMNS = 15;
/** A character cell is about this many times as tall as it is wide. */
const CELL_ASPECT = 2.5;

export const visibleLength = (state: State, text: string): number =>
  (state.colors ? text.replace(COLOR_CODE, "") : text).length;

function fitsOnLine(state: State, entries: string[], taken: number): boolean {
  let room = state.breakLength - taken - entries.length;
  for (let index = 0; index < entries.length && room >= 0; index++) room -= visibleLength(state, entries[index]);
  return !(room < 0);
}

/** Aims at a block that looks square. Gives 1 for items that are too wide, or too unlike in width. */
function countColumns(state: State, widths: number[], entryCount: number): number {
  let widest = 0;
  let total = 0;
  for (const width of widths) {
    total += width + SEPARATOR.length;
    if (width > widest) widest = width;
  }
  const cell = widest + SEPARATOR.length;
  if (cell * 3 + state.indent >= state.breakLength || (widest > 6 && total / cell <= 5)) return 1;
  const slack = Math.sqrt(cell - total / entryCount);
  const effective = Math.max(cell - 3 - slack, 1);
  const square = Math.round(Math.sqrt(CELL_ASPECT * effective * widths.length) / effective);
  const fitting = Math.floor((state.breakLength - state.indent) / cell);
  return Math.min(square, fitting, Number(state.compact) * 4, MOST_COLUMNS);
}

function isAllNumbers(list: ArrayLike<unknown>, count: number): boolean {
  for (let index = 0; index < count; index++) {
    if (typeof list[index] !== "number" && typeof list[index] !== "bigint") return false;
  }
  return true;
}

function arrangeInRows(state: State, entries: string[], list: ArrayLike<unknown>): string[] {
  // The closing "... more items" keeps a row to itself.
  const items = entries.length > state.maxArrayLength ? entries.slice(0, -1) : entries;
  const widths = items.map((item) => getStringWidth(item, state.colors));
  const columns = countColumns(state, widths, entries.length);
  if (!(columns > 1)) return entries;

  const columnWidths = widths.slice(0, columns);
  for (let index = columns; index < items.length; index++) {
    if (widths[index] > columnWidths[index % columns]) columnWidths[index % columns] = widths[index];
  }
  const alignRight = isAllNumbers(list, entries.length);
  const rows: string[] = [];
  for (let first = 0; first < items.length; first += columns) {
    const last = Math.min(first + columns, items.length) - 1;
    let row = "";
    for (let index = first; index <= last; index++) {
      const padding = " ".repeat(columnWidths[index - first] - widths[index]);
      if (alignRight) row += padding + items[index] + (index < last ? SEPARATOR : "");
      else row += items[index] + (index < last ? SEPARATOR + padding : "");
    }
    rows.push(row);
  }
  return items === entries ? rows : [...rows, entries[items.length]];
}

/** `compact: true`, in which the first and last entries share their lines with the brackets. */
function layOutTightly(state: State, entries: string[], { lead, open, close }: Outline): string {
  const head = lead ? `${open} ${lead}` : open;
  if (fitsOnLine(state, entries, 0) && !lead.includes("\n")) return `${head} ${entries.join(SEPARATOR)} ${close}`;
  const newline = `\n${" ".repeat(state.indent + 2)}`;
  return `${head}${head.length === 1 ? " " : newline}${entries.join(`,${newline}`)} ${close}`;
}

export function layOut(state: State, entries: string[], outline: Outline, level: number): string {
  const { compact } = state;
  if (compact === true) return layOutTightly(state, entries, outline);

  const { lead, open, close, list } = outline;
  const head = lead ? `${lead} ${open}` : open;
  let rows = entries;
  if (typeof compact === "number" && compact >= 1) {
    if (list && entries.length > 6) rows = arrangeInRows(state, entries, list);
    // Only the innermost `compact` levels may share a line.
    if (rows.length === entries.length && state.lastLevel - level < compact) {
      const taken = entries.length + state.indent + open.length + lead.length + 10;
      if (fitsOnLine(state, entries, taken)) {
        const line = entries.join(SEPARATOR);
        if (!line.includes("\n") && !lead.includes("\n")) return `${head} ${line} ${close}`;
      }
    }
  }
  const newline = `\n${" ".repeat(state.indent)}`;
  return `${head}${newline}  ${rows.join(`,${newline}  `)}${newline}${close}`;
}
