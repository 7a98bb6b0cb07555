// How strings, numbers and the other primitives are shown.

import { more, type State, type Stylize } from "internal/util/inspect/state";

const SHORT_ESCAPES: Record<string, string | undefined> = {
  "\b": "\\b",
  "\t": "\\t",
  "\n": "\\n",
  "\f": "\\f",
  "\r": "\\r",
  "'": "\\'",
  "\\": "\\\\",
};
// With the `u` flag, only a lone surrogate matches the last range.
const UNPRINTABLE = /[\x00-\x1f\\\x7f-\x9f\ud800-\udfff]/gu;
const UNPRINTABLE_OR_QUOTE = /[\x00-\x1f'\\\x7f-\x9f\ud800-\udfff]/gu;
const NEEDS_NO_CARE = /^[ -&(-[\]-~]*$/;

function escapeCharacter(character: string): string {
  const code = character.charCodeAt(0);
  if (code > 0xff) return `\\u${code.toString(16)}`;
  return SHORT_ESCAPES[character] ?? `\\x${code.toString(16).toUpperCase().padStart(2, "0")}`;
}

export const escapeText = (text: string): string => text.replace(UNPRINTABLE_OR_QUOTE, escapeCharacter);

/** Picks the first kind of quotation mark that the text lets go unescaped. */
export function quote(text: string): string {
  if (NEEDS_NO_CARE.test(text)) return `'${text}'`;
  if (text.includes("'")) {
    const mark = text.includes('"') ? (text.includes("`") || text.includes("${") ? "" : "`") : '"';
    if (mark) return mark + text.replace(UNPRINTABLE, escapeCharacter) + mark;
  }
  return `'${escapeText(text)}'`;
}

function groupDigits(number: string): string {
  if (/[eIN]/.test(number)) return number;
  const [whole, fraction] = number.split(".");
  const sign = whole.startsWith("-") ? 1 : 0;
  const head = sign + ((whole.length - sign) % 3 || 3);
  const grouped = whole.slice(0, head) + whole.slice(head).replace(/\d{3}/g, "_$&");
  return fraction === undefined ? grouped : `${grouped}.${fraction.replace(/\d{3}(?=\d)/g, "$&_")}`;
}

export function numberText(value: number | bigint, withSeparators: boolean | undefined): string {
  const digits = value === 0 && 1 / value < 0 ? "-0" : `${value}`;
  const text = withSeparators ? groupDigits(digits) : digits;
  return typeof value === "bigint" ? `${text}n` : text;
}

/** Shorter strings stay on one line however little room there is. */
const SHORTEST_SPLIT = 17;

function renderString(state: State, whole: string, stylize: Stylize): string {
  const excess = whole.length - state.maxStringLength;
  const text = excess > 0 ? whole.slice(0, state.maxStringLength) : whole;
  const isLong = text.length >= SHORTEST_SPLIT && text.length > state.breakLength - state.indent - 4;
  const lines = isLong && state.compact !== true && text.includes("\n") && text.match(/[^\n]*\n|[^\n]+/g);
  const shown = lines
    ? lines.map((line) => stylize(quote(line), "string")).join(` +\n${" ".repeat(state.indent + 2)}`)
    : stylize(quote(text), "string");
  return excess > 0 ? shown + more(excess, "character") : shown;
}

export function renderPrimitive(state: State, value: unknown, stylize = state.stylize): string {
  if (typeof value === "string") return renderString(state, value, stylize);
  if (typeof value === "number" || typeof value === "bigint") {
    return stylize(numberText(value, state.numericSeparator), typeof value);
  }
  return stylize(String(value), value === null ? "null" : typeof value);
}
