// The shortest edit between two sequences, by Myers's greedy algorithm.

import { assertString, assertStringArray } from "internal/validate";

/** 1: only in `actual`. -1: only in `expected`. 0: in both. */
export type Edit = [operation: 1 | 0 | -1, value: string];

/** Time and memory grow with the square of the distance. Past this, whatever remains counts as replaced. */
const LONGEST_SEARCH = 2000;

/** `frontier[(k + d) / 2]` is how far into `actual` a path of `d` edits gets on diagonal `k`. */
function comesFromAbove(previous: number[], slot: number): boolean {
  return slot === 0 || (slot < previous.length && previous[slot - 1] < previous[slot]);
}

export function shortestEdit(
  actual: ArrayLike<string>,
  expected: ArrayLike<string>,
  isSame: (a: string, b: string) => boolean = Object.is,
): Edit[] {
  const frontiers: number[][] = [];
  let best = { distance: 0, slot: 0, progress: -1 };
  const total = actual.length + expected.length;
  for (let distance = 0; distance <= LONGEST_SEARCH && best.progress < total; distance++) {
    const previous = frontiers.at(-1) ?? [0];
    const frontier: number[] = [];
    frontiers.push(frontier);
    for (let slot = 0; slot <= distance && best.progress < total; slot++) {
      let x = comesFromAbove(previous, slot) ? previous[slot] : previous[slot - 1] + 1;
      let y = x - (2 * slot - distance);
      while (x < actual.length && y < expected.length && isSame(actual[x], expected[y])) [x, y] = [x + 1, y + 1];
      frontier.push(x);
      if (x <= actual.length && y <= expected.length && x + y > best.progress)
        best = { distance, slot, progress: x + y };
    }
  }

  let { distance, slot } = best;
  let x = frontiers[distance][slot];
  let y = best.progress - x;
  const edits: Edit[] = [];
  for (let index = expected.length - 1; index >= y; index--) edits.push([-1, expected[index]]);
  for (let index = actual.length - 1; index >= x; index--) edits.push([1, actual[index]]);
  for (; distance >= 0; distance--) {
    const previous = frontiers[distance - 1] ?? [0];
    const isRemoval = comesFromAbove(previous, slot);
    const runStart = isRemoval ? previous[slot] : previous[--slot] + 1;
    // Two lines that count as the same can differ by a closing comma, which is kept.
    for (; x > runStart; x--, y--) edits.push([0, actual[x - 1].endsWith(",") ? actual[x - 1] : expected[y - 1]]);
    if (distance > 0) edits.push(isRemoval ? [-1, expected[--y]] : [1, actual[--x]]);
  }
  return edits.reverse();
}

export function diff(actual: string | string[], expected: string | string[]): Edit[] {
  if (actual === expected) return [];
  for (const [name, value] of Object.entries({ actual, expected })) {
    if (Array.isArray(value)) assertStringArray(value, name);
    else assertString(value, name);
  }
  return shortestEdit(actual, expected);
}
