// Shortens and colours the frames of a stack.

import type { State } from "internal/util/inspect/state";

const FEWEST_SHARED = 4;
const FEWEST_COLLAPSED = 3;
const LONGEST_UNCOLLAPSED = 10;

function matchLength(a: string[], aStart: number, b: string[], bStart: number): number {
  let length = 0;
  while (aStart + length < a.length && a[aStart + length] === b[bStart + length]) length++;
  return length;
}

/** Of the first long run of frames that the cause has too, keeps only the ends. */
export function elideShared(state: State, frames: string[], causeFrames: string[]): void {
  for (let start = 0; start + FEWEST_SHARED <= frames.length; start++) {
    const causeStart = causeFrames.indexOf(frames[start]);
    const length = causeStart < 0 ? 0 : matchLength(frames, start, causeFrames, causeStart);
    if (length < FEWEST_SHARED) continue;
    const note = `    ... ${length - 2} lines matching cause stack trace ...`;
    frames.splice(start + 1, length - 2, state.stylize(note, "undefined"));
    return;
  }
}

/** The block at `start` whose immediate repeats cover the most lines. */
function bestRepeat(frames: string[], start: number): { size: number; repeats: number } {
  const best = { size: 1, repeats: 0 };
  for (let next = frames.indexOf(frames[start], start + 1); next >= 0; next = frames.indexOf(frames[start], next + 1)) {
    const size = next - start;
    const repeats = Math.floor(matchLength(frames, next, frames, start) / size);
    if (size * repeats > best.size * best.repeats) Object.assign(best, { size, repeats });
    if (start + best.size * (best.repeats + 2) > frames.length) break;
  }
  return best;
}

/** Recursion's blocks of identical frames are shown once. */
export function collapseRepeats(state: State, frames: string[]): string[] {
  if (frames.length <= LONGEST_UNCOLLAPSED) return frames;
  const shown: string[] = [];
  for (let start = 0; start < frames.length;) {
    const { size, repeats } = bestRepeat(frames, start);
    if (size * repeats < FEWEST_COLLAPSED) {
      shown.push(frames[start++]);
      continue;
    }
    const what = repeats > 1 ? `${size} lines ${repeats} times...` : "lines ...";
    const note = `    ... collapsed ${size * repeats} duplicate lines matching above ${what}`;
    shown.push(...frames.slice(start, start + size), state.stylize(note, "undefined"));
    start += size * (repeats + 1);
  }
  return shown;
}

function workingDirectory(): string | undefined {
  try {
    // Through the global, since `process` is built on top of this module.
    return (globalThis as { process?: { cwd(): string } }).process?.cwd();
  } catch {
    return undefined;
  }
}

/** Dims Node's own frames and the working directory, and underlines the names of packages. */
export function colorFrame({ stylize }: State, frame: string): string {
  if (/^ {4}at (?:[^/\\(]+ \(|)node:.+:\d+:\d+\)?$/.test(frame)) return stylize(frame, "undefined");
  const line = frame.replace(/(?<=[/\\]node_modules[/\\])(?:@[^/\\]+[/\\])?[^/\\]+/g, (name) =>
    stylize(name, "module"),
  );
  const folder = workingDirectory();
  const prefix = folder && [`file://${encodeURI(folder)}/`, `${folder}/`].find((form) => line.includes(form));
  if (!prefix) return line;
  const at = line.indexOf(prefix);
  const rest = line.slice(at + prefix.length);
  if (line[at - 1] !== "(" || !rest.endsWith(")")) return line.slice(0, at) + stylize(prefix, "undefined") + rest;
  return line.slice(0, at - 1) + stylize(`(${prefix}`, "undefined") + rest.slice(0, -1) + stylize(")", "undefined");
}
