// From `Intl.DateTimeFormat`'s options to a pattern. ICU4X offers a few layouts for each locale, so the nearest
// is taken, and its fields are then widened, narrowed or dropped.

import { datePattern } from "binding:intl";
import { joinTag, splitTag } from "internal/intl/negotiation";

export const HOUR_CYCLES = ["h11", "h12", "h23", "h24"] as const;
export type HourCycle = (typeof HOUR_CYCLES)[number];

/** The options that each ask for one field, such as `month: "long"`. */
export type Components = Record<string, string | undefined>;

/** Literal text, or a UTS 35 field such as "MMM". */
export interface Token {
  type: string;
  text: string;
}

const FIELD_TYPES: Record<string, string> = {
  G: "era",
  y: "year",
  M: "month",
  L: "month",
  d: "day",
  E: "weekday",
  c: "weekday",
  a: "dayPeriod",
  b: "dayPeriod",
  B: "dayPeriod",
  K: "hour",
  h: "hour",
  H: "hour",
  k: "hour",
  m: "minute",
  s: "second",
};
const HOUR_LETTERS = { h11: "K", h12: "h", h23: "H", h24: "k" };
const FIELD_WIDTHS: Record<string, number> = { numeric: 1, "2-digit": 2, short: 3, long: 4, narrow: 5 };

/** Locales that pad a field in their short date style, and yet not when asked for "numeric". */
const UNPADDED: Record<string, RegExp | undefined> = {
  day: /^(?:cs|cy|da|de|en-I[EN]|es|et|he|id|is|ja|lv|n[blo]|pl|s[lqw]|ta|vi)\b/,
  month: /^(?:cs|cy|da|de|en-I[EN]|es|et|he|id|is|ja|ms|n[blo]|s[lqw]|ta|vi)\b/,
};

const literal = (text: string): Token => ({ type: "literal", text });

export const clockOf = (cycle: HourCycle): HourCycle => (cycle === "h11" || cycle === "h12" ? "h12" : "h23");

function tokenize(pattern: string): Token[] {
  return Array.from(pattern.matchAll(/([a-zA-Z])\1*|(?:'[^']*'|[^a-zA-Z'])+/g), ([text, letter]) =>
    letter ? { type: FIELD_TYPES[letter], text } : literal(text.replace(/'('?)/g, "$1")),
  );
}

export function defaultHourCycle(tag: string): HourCycle {
  const letter = tokenize(datePattern(tag, "", "hm", "short", "") ?? "").find(({ type }) => type === "hour")?.text[0];
  return HOUR_CYCLES.find((cycle) => HOUR_LETTERS[cycle] === letter) ?? "h23";
}

interface Request {
  date: string;
  time: string;
  length: string;
  year: string;
  hourCycle: HourCycle;
  hasZone: boolean;
}

function nearestPattern(given: string, { date, time, length, year, hourCycle, hasZone }: Request): Token[] {
  const { base, keywords } = splitTag(given);
  const tag = joinTag(base, {
    ...keywords,
    hc: clockOf(hourCycle) === clockOf(defaultHourCycle(base)) ? undefined : clockOf(hourCycle),
  });
  const [datePart, timePart] = [
    date && datePattern(tag, date, "", length, year),
    time && datePattern(tag, "", time, length, ""),
  ];
  const whole =
    datePart && timePart
      ? (datePattern(tag, date, time, length, year) ?? `${datePart}, ${timePart}`)
      : datePart || timePart || "";
  const zoned = timePart ? whole.replace(timePart, base.startsWith("zh") ? "z $&" : "$& z") : `${whole}, z`;
  return tokenize(hasZone ? zoned : whole).map((token) => {
    if (token.type === "hour") return { ...token, text: HOUR_LETTERS[hourCycle].repeat(token.text.length) };
    return token.text === "z" && token.type !== "literal" ? { type: "timeZoneName", text: "z" } : token;
  });
}

export function patternForStyles(tag: string, hourCycle: HourCycle, dateStyle?: string, timeStyle?: string): Token[] {
  return nearestPattern(tag, {
    date: dateStyle === "full" ? "YMDE" : dateStyle ? "YMD" : "",
    time: timeStyle === "short" ? "hm" : timeStyle ? "hms" : "",
    length: dateStyle === "full" ? "long" : (dateStyle ?? "short"),
    year: "auto",
    hourCycle,
    hasZone: timeStyle === "full" || timeStyle === "long",
  });
}

function dateFields({ era, year, month, day, weekday }: Components): string {
  const hasYear = Boolean(era || year);
  const hasDay = Boolean(day || (weekday && (month || hasYear)));
  return (hasYear ? "Y" : "") + (month || (hasYear && hasDay) ? "M" : "") + (hasDay ? "D" : "") + (weekday ? "E" : "");
}

/** A field goes with the text after it, or if it is last, the text before it. */
function dropUnwanted(tokens: Token[], isWanted: (token: Token) => boolean): Token[] {
  const kept = [...tokens];
  for (let at = 0; (at = kept.findIndex((token) => token.type !== "literal" && !isWanted(token))) >= 0;) {
    if (kept[at + 1]?.type === "literal") kept.splice(at, 2);
    else kept.splice(kept[at - 1]?.type === "literal" ? at - 1 : at, kept[at - 1]?.type === "literal" ? 2 : 1);
  }
  return kept;
}

function resize({ type, text }: Token, components: Components, tag: string): Token {
  const width = FIELD_WIDTHS[components[type] ?? ""];
  if (type === "literal" || type === "timeZoneName" || width === undefined) return { type, text };
  const sized = (count: number, letter = text[0]): Token => ({ type, text: letter.repeat(count) });
  if (type === "dayPeriod") return sized(width, "B");
  if (type === "minute" || type === "second")
    return sized(components.hour || (components.minute && components.second) ? 2 : 1);
  // Chinese and Japanese write a month's name as its number and a sign.
  if (type === "month" && width > 2 && text.length <= 2) return { type, text };
  const isNumericDate = FIELD_WIDTHS[components.month ?? ""] <= 2 && components.day !== undefined;
  // ICU keeps a locale's "08:05" for numeric minutes, and gives the hour just as asked beside two-digit ones.
  const keepsHour = (): boolean => components.minute !== "2-digit" || defaultHourCycle(splitTag(tag).base) === "h12";
  const keepsPadding = type === "hour" ? keepsHour() : isNumericDate && UNPADDED[type]?.test(tag) === false;
  return width === 1 && keepsPadding && text.length <= 2 ? { type, text } : sized(width);
}

export function patternForComponents(tag: string, hourCycle: HourCycle, components: Components): Token[] {
  const { era, month, dayPeriod, hour, minute, second, fractionalSecondDigits, timeZoneName } = components;
  const request = {
    date: dateFields(components),
    time: second || fractionalSecondDigits ? "hms" : minute ? "hm" : hour || dayPeriod ? "h" : "",
    length: month === "long" ? "long" : month === "short" || month === "narrow" ? "medium" : "short",
    year: era ? "era" : "full",
    hourCycle: dayPeriod && !hour ? "h12" : hourCycle,
    hasZone: timeZoneName !== undefined,
  } as const;
  let tokens = nearestPattern(tag, request);
  if (request.length === "medium" && !tokens.some(({ type, text }) => type === "month" && text.length > 2)) {
    // The medium style has no month name here, so the date is laid out as the long one is.
    const [medium, long] = ["medium", "long"].map((length) =>
      nearestPattern(tag, { ...request, length, time: "", hasZone: false }),
    );
    const start = tokens.findIndex(({ type }) => type === medium[0].type);
    tokens.splice(start, medium.length, ...long);
  }
  const isWanted = ({ type }: Token): boolean =>
    components[type] !== undefined || (type === "dayPeriod" && Boolean(hour)) || (type === "year" && Boolean(era));
  if (fractionalSecondDigits) {
    const fraction = { type: "fractionalSecondDigits", text: "S".repeat(Number(fractionalSecondDigits)) };
    tokens.splice(tokens.findIndex(({ type }) => type === "second") + 1, 0, literal("."), fraction);
  }
  tokens = dropUnwanted(tokens, isWanted);
  return tokens.map((token) => resize(token, components, tag));
}
