import { dateField, zoneName } from "binding:intl";
import {
  clockOf,
  type Components,
  defaultHourCycle,
  HOUR_CYCLES,
  type HourCycle,
  patternForComponents,
  patternForStyles,
  type Token,
} from "internal/intl/date_pattern";
import { Numerals } from "internal/intl/digits";
import { resolveLocale } from "internal/intl/negotiation";
import { defined, joinParts, OptionReader, type Part, WIDTHS } from "internal/intl/options";
import { localTimeZone, type TimeZone, timeZoneNamed } from "internal/intl/time_zone";

/** Which fields the caller of the constructor needs, and adds if the options name none. */
export type Defaults = { required: "date" | "time" | "any"; added: "date" | "time" | "all" };

const NUMERIC = ["numeric", "2-digit"];
const STYLES = ["full", "long", "medium", "short"];
const COMPONENT_CHOICES = {
  weekday: WIDTHS,
  era: WIDTHS,
  year: NUMERIC,
  month: [...NUMERIC, ...WIDTHS],
  day: NUMERIC,
  dayPeriod: WIDTHS,
  hour: NUMERIC,
  minute: NUMERIC,
  second: NUMERIC,
  fractionalSecondDigits: undefined,
  timeZoneName: ["short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"],
};
const DATE_FIELDS = ["weekday", "year", "month", "day"];
const TIME_FIELDS = ["dayPeriod", "hour", "minute", "second", "fractionalSecondDigits"];
const LATEST_TIME = 8.64e15;

const NativeDate = Date;

/** Set for the constructor's benefit by `Date`'s methods, whose defaults differ from its own. */
let pendingDefaults: Defaults | undefined;

function readComponents(read: OptionReader): Components {
  const entries = Object.entries(COMPONENT_CHOICES);
  return defined(
    Object.fromEntries(
      entries.map(([name, choices]) => [
        name,
        choices ? read.choice(name, choices) : read.integer(name, 1, 3)?.toString(),
      ]),
    ),
  );
}

function withDefaults(components: Components, { required, added }: Defaults): Components {
  const relevant = [...(required === "time" ? [] : DATE_FIELDS), ...(required === "date" ? [] : TIME_FIELDS)];
  if (relevant.some((name) => name in components)) return components;
  const names = [
    ...(added === "time" ? [] : ["year", "month", "day"]),
    ...(added === "date" ? [] : ["hour", "minute", "second"]),
  ];
  return { ...components, ...Object.fromEntries(names.map((name) => [name, "numeric"])) };
}

function timeValue(date: unknown): number {
  const time = date === undefined ? Date.now() : +(date as number);
  if (!(Math.abs(time) <= LATEST_TIME)) throw new RangeError("Invalid time value");
  return Math.trunc(time);
}

function numberFor(field: string, local: Date): number {
  switch (field[0]) {
    case "y": {
      const year = local.getUTCFullYear();
      return (year > 0 ? year : 1 - year) % (field.length === 2 ? 100 : Infinity);
    }
    case "M":
    case "L":
      return local.getUTCMonth() + 1;
    case "d":
      return local.getUTCDate();
    case "K":
      return local.getUTCHours() % 12;
    case "h":
      return local.getUTCHours() % 12 || 12;
    case "k":
      return local.getUTCHours() || 24;
    case "m":
      return local.getUTCMinutes();
    case "s":
      return local.getUTCSeconds();
    case "S":
      return Math.floor(local.getUTCMilliseconds() / 10 ** (3 - field.length));
    default:
      return local.getUTCHours();
  }
}

/** The year, month, day and hour of a moment at which a named field reads as it does at `local`. */
function sampleFor({ type, text }: Token, local: Date): [number, number, number, number] | undefined {
  if (type === "era") return [local.getUTCFullYear() > 0 ? 1 : 0, 1, 1, 0];
  // The seventh of January 2024 was a Sunday.
  if (type === "weekday") return [2024, 1, 7 + local.getUTCDay(), 0];
  if (type === "dayPeriod") return [2024, 1, 1, local.getUTCHours()];
  return type === "month" && text.length > 2 ? [2024, local.getUTCMonth() + 1, 1, 0] : undefined;
}

export class DateTimeFormat {
  readonly #locale: string;
  readonly #tag: string;
  readonly #zone: TimeZone;
  readonly #hourCycle: HourCycle;
  readonly #styles: Components;
  readonly #zoneStyle: string | undefined;
  readonly #tokens: Token[];
  readonly #numerals: Numerals;
  readonly #isLatin: boolean;
  readonly #names = new Map<string, string>();
  #format: ((date?: unknown) => string) | undefined;

  constructor(locales: unknown = undefined, options: unknown = undefined) {
    const defaults = pendingDefaults ?? { required: "any", added: "date" };
    pendingDefaults = undefined;
    const read = new OptionReader(options, "DateTimeFormat");
    read.keyword("calendar");
    const [nu, hour12, hourCycle] = [
      read.keyword("numberingSystem"),
      read.flag("hour12"),
      read.choice("hourCycle", HOUR_CYCLES),
    ];
    const { locale, tag, keywords } = resolveLocale(locales, {
      nu,
      hc: hour12 === undefined ? hourCycle : hour12 ? "h12" : "h23",
    });
    const zoneOption = read.text("timeZone");
    this.#zone = zoneOption === undefined ? localTimeZone() : timeZoneNamed(zoneOption);
    const components = readComponents(read);
    const [dateStyle, timeStyle] = ["dateStyle", "timeStyle"].map((name) => read.choice(name, STYLES));
    if (dateStyle || timeStyle) {
      const [clash] = Object.keys(components);
      if (clash) throw new TypeError(`Can't set option ${clash} when ${dateStyle ? "dateStyle" : "timeStyle"} is used`);
      if (defaults.required === "date" && timeStyle) throw new TypeError("Invalid option : timeStyle");
      if (defaults.required === "time" && dateStyle) throw new TypeError("Invalid option : dateStyle");
    }
    this.#locale = locale;
    this.#tag = tag;
    this.#hourCycle = HOUR_CYCLES.find((cycle) => cycle === keywords.hc) ?? defaultHourCycle(tag);
    this.#styles = defined({ dateStyle, timeStyle });
    this.#zoneStyle = components.timeZoneName ?? (timeStyle === "full" ? "long" : "short");
    this.#numerals = new Numerals(tag);
    this.#isLatin = this.#numerals.system === "latn";
    this.#tokens =
      dateStyle || timeStyle
        ? patternForStyles(tag, this.#hourCycle, dateStyle, timeStyle)
        : patternForComponents(tag, this.#hourCycle, withDefaults(components, defaults));
    const fractionAt = this.#tokens.findIndex(({ type }) => type === "fractionalSecondDigits");
    if (fractionAt > 0) this.#tokens[fractionAt - 1].text = this.#numerals.decimalSeparator;
  }

  #fieldText(token: Token, local: Date): string {
    const sample = sampleFor(token, local);
    if (!sample) {
      const digits = `${numberFor(token.text, local)}`.padStart(token.text.length, "0");
      return this.#isLatin ? digits : this.#numerals.write(digits);
    }
    const key = token.text + sample.join();
    if (!this.#names.has(key)) this.#names.set(key, dateField(this.#tag, token.text, ...sample) ?? "");
    return this.#names.get(key) ?? "";
  }

  #parts(date: unknown): Part[] {
    const time = timeValue(date);
    const seconds = Math.floor(time / 1000);
    const offset = this.#zone.offsetAt(seconds);
    const local = new NativeDate(Math.max(Math.min(time + offset * 1000, LATEST_TIME), -LATEST_TIME));
    return this.#tokens.map((token) => {
      const { type, text } = token;
      if (type === "literal") return { type, value: text };
      if (type === "timeZoneName")
        return { type, value: zoneName(this.#tag, this.#zone.name, seconds, offset, this.#zoneStyle ?? "short") };
      return {
        type: type === "fractionalSecondDigits" ? "fractionalSecond" : type,
        value: this.#fieldText(token, local),
      };
    });
  }

  get format(): (date?: unknown) => string {
    // As in V8, the narrow space before "PM" is an ordinary one here, since programs parse this text.
    return (this.#format ??= (date) => joinParts(this.#parts(date)).replaceAll("\u202f", " "));
  }

  formatToParts(date: unknown): Part[] {
    return this.#parts(date);
  }

  formatRange(start: unknown, end: unknown): string {
    return joinParts(this.formatRangeToParts(start, end));
  }

  /** Both ends in full: what they have in common is not merged. */
  formatRangeToParts(start: unknown, end: unknown): Part[] {
    if (start === undefined || end === undefined) throw new TypeError("Invalid time value");
    const [from, to] = [this.#parts(start), this.#parts(end)];
    const sourced = (parts: Part[], source: string): Part[] => parts.map((part) => ({ ...part, source }));
    if (joinParts(from) === joinParts(to)) return sourced(from, "shared");
    return [
      ...sourced(from, "startRange"),
      ...sourced([{ type: "literal", value: "\u2009–\u2009" }], "shared"),
      ...sourced(to, "endRange"),
    ];
  }

  #resolvedComponents(): object {
    const widthOf = ({ type, text }: Token): unknown => {
      if (type === "timeZoneName") return this.#zoneStyle;
      if (type === "fractionalSecondDigits") return text.length;
      if (type === "dayPeriod" && text[0] !== "B") return undefined;
      const isNamed = type === "era" || type === "weekday" || type === "dayPeriod";
      return ["numeric", "2-digit", "short", "long", "narrow"][Math.max(text.length, isNamed ? 3 : 1) - 1];
    };
    const widths = new Map(this.#tokens.map((token) => [token.type, widthOf(token)]));
    return Object.fromEntries(Object.keys(COMPONENT_CHOICES).map((name) => [name, widths.get(name)]));
  }

  resolvedOptions(): object {
    const hasHour = this.#tokens.some(({ type }) => type === "hour");
    return defined({
      locale: this.#locale,
      calendar: "gregory",
      numberingSystem: this.#numerals.system,
      timeZone: this.#zone.name,
      ...(hasHour && { hourCycle: this.#hourCycle, hour12: clockOf(this.#hourCycle) === "h12" }),
      ...(Object.keys(this.#styles).length > 0 ? this.#styles : this.#resolvedComponents()),
    });
  }
}

export function dateTimeFormatWith(defaults: Defaults, locales: unknown, options: unknown): DateTimeFormat {
  pendingDefaults = defaults;
  return new DateTimeFormat(locales, options);
}
