// The generated messages of failed comparisons.

import { process } from "internal/process/object";
import { shouldColorize } from "internal/util/colorize";
import { type Edit, shortestEdit } from "internal/util/diff";
import { inspect } from "internal/util/inspect";
import { isErrorLike } from "internal/util/inspect/error";

export interface Mismatch {
  actual: unknown;
  expected: unknown;
  operator: string | undefined;
  /** Whether to show long values whole. */
  isFull: boolean;
}

const HEADINGS: Record<string, string | undefined> = {
  strictEqual: "Expected values to be strictly equal:",
  deepStrictEqual: "Expected values to be strictly deep-equal:",
  partialDeepStrictEqual: "Expected values to be partially and strictly deep-equal:",
};
const LONGEST_SHORT_PAIR = 12;
const LINES_OF_CONTEXT = 5;
const MOST_LINES = 50;
const LONGEST_VALUE = 512;

const NO_COLORS = { added: "", removed: "", note: "", plain: "" };
const COLORS = { added: "\x1b[32m", removed: "\x1b[31m", note: "\x1b[34m", plain: "\x1b[39m" };
type Palette = typeof COLORS;

export const hasDiff = (operator: string | undefined): boolean => Object.hasOwn(HEADINGS, operator ?? "");

const isReference = (value: unknown): boolean => Object(value) === value;

function show(value: unknown): string {
  return inspect(value, {
    compact: false,
    customInspect: false,
    depth: 1000,
    maxArrayLength: Infinity,
    showHidden: false,
    showProxy: false,
    sorted: true,
    getters: true,
  });
}

/** Two errors' stacks always differ, which would bury the difference that matters. */
function withoutStack(error: Error): object {
  const copy = Object.create(Object.getPrototypeOf(error));
  for (const key of Object.keys(error))
    Object.defineProperty(copy, key, { value: Reflect.get(error, key), enumerable: true, configurable: true });
  if (Object.hasOwn(error, "cause")) {
    Object.defineProperty(copy, "cause", { value: isErrorLike(error.cause) ? withoutStack(error.cause) : error.cause });
  }
  return Object.defineProperty(copy, "message", { value: error.message });
}

function shownPair({ actual, expected }: Mismatch): string[] {
  const hasStack = (value: unknown): value is Error => isErrorLike(value) && "stack" in value;
  return (hasStack(actual) && hasStack(expected) ? [actual, expected].map(withoutStack) : [actual, expected]).map(show);
}

function lineDiff(edits: Edit[], { added, removed, plain }: Palette): { text: string; hasGap: boolean } {
  const lines: string[] = [];
  let unchanged: string[] = [];
  let hasGap = false;
  for (const [operation, line] of edits) {
    if (operation === 0) {
      unchanged.push(`${plain}  ${line}`);
      continue;
    }
    if (unchanged.length > LINES_OF_CONTEXT + 2) {
      unchanged.splice(
        LINES_OF_CONTEXT,
        unchanged.length - LINES_OF_CONTEXT - 1,
        plain ? `${COLORS.note}...${plain}` : "...",
      );
      hasGap = true;
    }
    lines.push(...unchanged, operation > 0 ? `${added}+${plain} ${line}` : `${removed}-${plain} ${line}`);
    unchanged = [];
  }
  return { text: [...lines, ...unchanged.slice(0, LINES_OF_CONTEXT)].join("\n").trimEnd(), hasGap };
}

/** One value over the other, with a caret under the first difference if that is hard to spot. */
function stacked(actual: string, expected: string, { added, removed, plain }: Palette): string {
  const text = `${added}+${plain} ${actual}\n${removed}-${plain} ${expected}`;
  const width = (process.stderr.isTTY && process.stderr.columns) || 80;
  if (actual.length + expected.length > width) return text;
  const at = actual.split("").findIndex((character, index) => character !== expected[index]);
  return at > 2 ? `${text}\n${" ".repeat(at + 2)}^` : text;
}

function diffBody(mismatch: Mismatch, actual: string, expected: string, isOneLine: boolean): string {
  const palette = shouldColorize(process.stderr) ? COLORS : NO_COLORS;
  const { added, removed, plain } = palette;
  const legend = `${added}+ actual${plain} ${removed}- expected${plain}`;
  if (!isOneLine) {
    const ignoresCommas = typeof mismatch.actual === "object" && mismatch.actual !== null;
    const isSame = (a: string, b: string): boolean => a === b || (ignoresCommas && (a === `${b},` || `${a},` === b));
    const { text, hasGap } = lineDiff(shortestEdit(actual.split("\n"), expected.split("\n"), isSame), palette);
    return `${legend}${hasGap ? "\n... Skipped lines" : ""}\n\n${text}`;
  }
  const stringCount = [mismatch.actual, mismatch.expected].filter((value) => typeof value === "string").length;
  // "0 !== -0" would be a false statement.
  const isShort =
    actual.length + expected.length - 2 * stringCount <= LONGEST_SHORT_PAIR && mismatch.actual !== mismatch.expected;
  if (isShort) return `\n${actual} !== ${expected}`;
  if (stringCount < 2 || palette === NO_COLORS) return `${legend}\n\n${stacked(actual, expected, palette)}`;
  const characters = shortestEdit(actual, expected).map(
    ([operation, text]) => [removed, plain, added][operation + 1] + text + plain,
  );
  return `${added}actual${plain} ${removed}expected${plain}\n\n${characters.join("")}`;
}

export function diffMessage(mismatch: Mismatch, customHeading?: string): string {
  const [actual, expected] = shownPair(mismatch);
  const isObject = (value: unknown): boolean => typeof value === "object" && value !== null;
  const isOneLine =
    !`${actual}${expected}`.includes("\n") && !(isObject(mismatch.actual) && isObject(mismatch.expected));
  if (!isOneLine && actual === expected) {
    const lines = actual.split("\n");
    const isCut = lines.length > MOST_LINES && !mismatch.isFull;
    const body = isCut ? `\n... Skipped lines\n${lines.slice(0, MOST_LINES).join("\n")}\n...}` : `\n${actual}`;
    return `${customHeading || "Values have same structure but are not reference-equal:"}\n${body}\n`;
  }
  const isByReference =
    mismatch.operator === "strictEqual" &&
    isReference(mismatch.actual) &&
    typeof mismatch.actual === typeof mismatch.expected &&
    mismatch.expected !== null;
  const heading = isByReference
    ? 'Expected "actual" to be reference-equal to "expected":'
    : HEADINGS[mismatch.operator ?? ""];
  return `${customHeading || heading}\n${diffBody(mismatch, actual, expected, isOneLine)}\n`;
}

function samenessMessage(mismatch: Mismatch): string {
  let heading = 'Expected "actual" not to be strictly deep-equal to:';
  if (mismatch.operator === "notStrictEqual") {
    heading = isReference(mismatch.actual)
      ? 'Expected "actual" not to be reference-equal to "expected":'
      : 'Expected "actual" to be strictly unequal to:';
  }
  const lines = shownPair(mismatch)[0].split("\n");
  if (lines.length === 1) return heading + (lines[0].length > 5 ? "\n\n" : " ") + lines[0];
  if (lines.length > MOST_LINES && !mismatch.isFull) lines.splice(MOST_LINES - 4, Infinity, "...");
  return `${heading}\n\n${lines.join("\n")}\n`;
}

export function generatedMessage(mismatch: Mismatch): string {
  const { operator, isFull } = mismatch;
  if (hasDiff(operator)) return diffMessage(mismatch);
  if (operator === "notStrictEqual" || operator === "notDeepStrictEqual") return samenessMessage(mismatch);
  const cut = (text: string, limit = LONGEST_VALUE): string =>
    text.length > limit && !isFull ? `${text.slice(0, limit - 3)}...` : text;
  const [actual, expected] = shownPair(mismatch);
  if (operator === "deepEqual") {
    return `Expected values to be loosely deep-equal:\n\n${cut(actual)}\n\nshould loosely deep-equal\n\n${cut(expected)}`;
  }
  if (operator !== "notDeepEqual") return `${cut(actual)} ${operator} ${cut(expected)}`;
  if (actual === expected)
    return cut(`Expected "actual" not to be loosely deep-equal to:\n\n${actual}`, 2 * LONGEST_VALUE);
  return `Expected values not to be loosely deep-equal:\n\n${cut(actual)}\n\nshould not loosely deep-equal\n\n${cut(expected)}`;
}
