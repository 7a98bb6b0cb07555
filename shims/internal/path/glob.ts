// Glob patterns, as `path.matchesGlob` and `fs.glob` read them: braces, `**`, `*`, `?`, classes and
// `@(a|b)` groups. A backslash separates, and never escapes. Wildcards skip names that start with a dot.

import { ERR_INVALID_ARG_VALUE } from "internal/errors";

export const GLOBSTAR: unique symbol = Symbol("**");
/** One level of a pattern. A string matches itself; an empty one stands for a leading or trailing `/`. */
export type Segment = string | RegExp | typeof GLOBSTAR;

const MAX_ALTERNATIVES = 100_000;

/** The parts between the bracket at `open` and its partner, and where that is. */
function splitGroup(text: string, open: number, closer: string, separator: string) {
  const parts: string[] = [];
  for (let index = open + 1, start = index, depth = 0; index < text.length; index++) {
    const char = text[index];
    if (depth === 0 && (char === separator || char === closer)) {
      parts.push(text.slice(start, index));
      start = index + 1;
      if (char === closer) return { parts, close: index };
    } else if (char === text[open]) depth++;
    else if (char === closer) depth--;
  }
  return undefined;
}

function* expandRange(text: string): Generator<string> {
  const [, first, last, step] = /^(-?\d+|[a-z])\.\.(-?\d+|[a-z])(?:\.\.(-?\d+))?$/i.exec(text) ?? [];
  if (!first || /\d/.test(first) !== /\d/.test(last)) return;
  const isNumeric = /\d/.test(first);
  const [from, to] = [first, last].map((end) => (isNumeric ? Number(end) : end.charCodeAt(0)));
  const width = /^-?0\d/.test(first) || /^-?0\d/.test(last) ? Math.max(first.length, last.length) : 0;
  const stride = (Math.abs(Number(step)) || 1) * (from <= to ? 1 : -1);
  for (let value = from; stride > 0 ? value <= to : value >= to; value += stride) {
    yield isNumeric ? String(value).padStart(width, "0") : String.fromCharCode(value);
  }
}

function* expandBraces(pattern: string): Generator<string> {
  for (let open = pattern.indexOf("{"); open >= 0; open = pattern.indexOf("{", open + 1)) {
    const group = pattern[open - 1] === "$" ? undefined : splitGroup(pattern, open, "}", ",");
    if (!group) continue;
    let isExpanded = false;
    for (const choice of group.parts.length > 1 ? group.parts : expandRange(group.parts[0])) {
      isExpanded = true;
      yield* expandBraces(pattern.slice(0, open) + choice + pattern.slice(group.close + 1));
    }
    if (isExpanded) return;
  }
  yield pattern;
}

const NAMED_CLASSES: Record<string, string> = {
  alnum: "\\p{L}\\p{Nl}\\p{Nd}",
  alpha: "\\p{L}\\p{Nl}",
  ascii: "\\x00-\\x7f",
  blank: "\\p{Zs}\\t",
  cntrl: "\\p{Cc}",
  digit: "\\p{Nd}",
  graph: "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}",
  lower: "\\p{Ll}",
  print: "\\P{C}",
  punct: "\\p{P}",
  space: "\\p{Z}\\t\\r\\n\\v\\f",
  upper: "\\p{Lu}",
  word: "\\p{L}\\p{Nl}\\p{Nd}\\p{Pc}",
  xdigit: "A-Fa-f0-9",
};
const CLASS = /\[([!^]?)((?:\[:[a-z]+:\]|[^])(?:\[:[a-z]+:\]|[^\]])*)\]/uy;
const CLASS_ITEM = /\[:([a-z]+):\]|([^])(?:-([^]))?/gu;

const quote = (char: string): string => `\\u{${char.codePointAt(0)!.toString(16)}}`;

function classSource(items: string): string {
  return items.replace(CLASS_ITEM, (_item, name?: string, low?: string, high?: string) => {
    if (name) return Object.hasOwn(NAMED_CLASSES, name) ? NAMED_CLASSES[name] : "";
    if (high === undefined) return quote(low!);
    return high < low! ? "" : `${quote(low!)}-${quote(high)}`;
  });
}

/** `following` is the pattern after `glob` in its segment, which a negated group has to look at. */
function sourceOf(glob: string, isAtStart: boolean, following: string): string {
  let source = "";
  for (let index = 0; index < glob.length;) {
    const char = String.fromCodePoint(glob.codePointAt(index)!);
    const noDot = isAtStart && index === 0 ? "(?!\\.)" : "";
    const group = glob[index + 1] === "(" && "?*+@!".includes(char) && splitGroup(glob, index + 1, ")", "|");
    CLASS.lastIndex = index;
    const bracket = char === "[" && CLASS.exec(glob);
    if (group) {
      const rest = glob.slice(group.close + 1) + following;
      const choices = `(?:${group.parts.map((part) => sourceOf(part, noDot !== "", rest)).join("|")})`;
      if (char === "!") source += `(?!${choices}${sourceOf(rest, false, "")}$)${noDot}[^]*?`;
      else source += char === "@" ? choices : choices + char;
      index = group.close + 1;
    } else if (bracket) {
      source += `${bracket[0] === "[.]" ? "" : noDot}[${bracket[1] ? "^" : ""}${classSource(bracket[2])}]`;
      index += bracket[0].length;
    } else {
      if (char === "?") source += `${noDot}[^]`;
      else if (char !== "*") source += quote(char);
      else if (!source.endsWith("[^]*")) source += `${noDot}[^]*`;
      index += char.length;
    }
  }
  return source;
}

function compileSegment(glob: string, ignoreCase: boolean): Segment {
  if (glob === "**") return GLOBSTAR;
  if (!/[*?[(]/.test(glob)) return glob;
  return new RegExp(`^(?!\\.{0,2}$)${sourceOf(glob, true, "")}$`, ignoreCase ? "iu" : "u");
}

/** Splits at separators, leaving out inner `.` segments and applying the `..` that can be applied. */
function splitPath(path: string): string[] {
  const kept: string[] = [];
  const parts = path.split(/\/+/);
  for (const [index, part] of parts.entries()) {
    const previous = kept.at(-1);
    if (part === "." && index > 0 && index < parts.length - 1) continue;
    if (part === ".." && previous && !["..", ".", "**"].includes(previous)) kept.pop();
    else kept.push(part);
  }
  return kept.length > 0 ? kept : ["."];
}

/** The lists of segments that `pattern` stands for, one for each choice in its braces. */
export function compileGlob(pattern: string, ignoreCase = false): Segment[][] {
  const choices = new Set<string>();
  let count = 0;
  for (const choice of expandBraces(pattern.replaceAll("\\", "/"))) {
    if (++count > MAX_ALTERNATIVES) throw new ERR_INVALID_ARG_VALUE("pattern", pattern, "has too many alternatives");
    choices.add(choice);
  }
  return Array.from(choices, (choice) =>
    splitPath(choice)
      .filter((part, index, parts) => part !== "**" || parts[index - 1] !== "**")
      .map((part) => compileSegment(part, ignoreCase)),
  );
}

export function matchesSegment(segment: Segment, name: string): boolean {
  if (segment === GLOBSTAR) return name[0] !== ".";
  return typeof segment === "string" ? segment === name : segment.test(name);
}

function matchesNames(segments: Segment[], names: string[]): boolean {
  // The positions in `segments` that the names so far can lead to.
  let positions = new Set([0]);
  for (const [index, name] of names.entries()) {
    if (name === "" && index > 0 && positions.has(segments.length)) return true;
    const next = new Set<number>();
    for (const position of positions) {
      const segment = segments[position];
      if (segment === GLOBSTAR && position + 1 < segments.length) positions.add(position + 1);
      if (segment === undefined || !matchesSegment(segment, name)) continue;
      next.add(position + 1);
      if (segment === GLOBSTAR) next.add(position);
    }
    positions = next;
  }
  return positions.has(segments.length);
}

export function matchesCompiled(path: string, compiled: Segment[][]): boolean {
  const names = splitPath(path);
  return compiled.some((segments) => matchesNames(segments, names));
}
