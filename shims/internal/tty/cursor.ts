// The ANSI sequences that move the cursor and erase, for `tty` and `readline`.

import { defineError, ERR_INVALID_ARG_VALUE } from "internal/errors";
import { nextTick } from "internal/ticks";
import { assertFunction } from "internal/validate";

const ERR_INVALID_CURSOR_POS = defineError(
  "ERR_INVALID_CURSOR_POS",
  TypeError,
  "Cannot set cursor row without setting its column",
);

export type Output = { write(text: string, callback?: () => void): boolean } | null | undefined;

export const CLEAR_SCREEN_DOWN = "\x1b[0J";

export const placeSequence = (x: number, y?: unknown): string =>
  typeof y === "number" ? `\x1b[${y + 1};${x + 1}H` : `\x1b[${x + 1}G`;
export const clearLineSequence = (direction: number): string => `\x1b[${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`;

export function moveSequence(dx: number, dy: number): string {
  const along = (steps: number, back: string, forth: string): string =>
    steps ? `\x1b[${Math.abs(steps)}${steps < 0 ? back : forth}` : "";
  return along(dx, "D", "C") + along(dy, "A", "B");
}

function emit(output: Output, sequence: string, callback: unknown): boolean {
  if (callback !== undefined) assertFunction(callback, "callback");
  if (output && sequence) return output.write(sequence, callback);
  if (callback) nextTick(callback, null);
  return true;
}

export function cursorTo(output: Output, x: unknown, y?: unknown, callback?: unknown): boolean {
  if (callback !== undefined) assertFunction(callback, "callback");
  if (typeof y === "function") return cursorTo(output, x, undefined, y);
  for (const [name, value] of Object.entries({ x, y }))
    if (Number.isNaN(value)) throw new ERR_INVALID_ARG_VALUE(name, value);
  if (output && typeof x !== "number" && typeof y === "number") throw new ERR_INVALID_CURSOR_POS();
  return emit(output, typeof x === "number" ? placeSequence(x, y) : "", callback);
}

export function moveCursor(output: Output, dx: number, dy: number, callback?: unknown): boolean {
  return emit(output, moveSequence(dx, dy), callback);
}

export function clearLine(output: Output, direction: number, callback?: unknown): boolean {
  return emit(output, clearLineSequence(direction), callback);
}

export function clearScreenDown(output: Output, callback?: unknown): boolean {
  return emit(output, CLEAR_SCREEN_DOWN, callback);
}
