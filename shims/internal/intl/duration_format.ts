import { Numerals } from "internal/intl/digits";
import { resolveLocale } from "internal/intl/negotiation";
import { NumberFormat } from "internal/intl/number_format";
import { defined, joinParts, OptionReader, type Part, WIDTHS } from "internal/intl/options";
import { ListFormat } from "internal/intl/text";

const FIELDS = "years months weeks days hours minutes seconds milliseconds microseconds nanoseconds".split(" ");
const [HOURS, SECONDS] = [FIELDS.indexOf("hours"), FIELDS.indexOf("seconds")];

interface FieldOptions {
  style: string;
  display: string;
}

const isOnClock = (style: string | undefined): boolean => style === "numeric" || style === "2-digit";

function readFields(read: OptionReader, baseStyle: string): FieldOptions[] {
  const fields: FieldOptions[] = [];
  for (const [index, name] of FIELDS.entries()) {
    const given = read.choice(name, index < HOURS ? WIDTHS : [...WIDTHS, "numeric", "2-digit"]);
    const followsClock = isOnClock(fields.at(-1)?.style);
    let style = given ?? (followsClock || (baseStyle === "digital" && index >= HOURS) ? "numeric" : baseStyle);
    if (style === "digital") style = "short";
    if (followsClock && !isOnClock(style)) throw new RangeError(`Invalid ${name} : ${style}`);
    if (followsClock && index <= SECONDS) style = "2-digit";
    const isAlwaysShown = isOnClock(style) ? index <= SECONDS : given !== undefined;
    fields.push({
      style,
      display: read.choice(`${name}Display`, ["auto", "always"]) ?? (isAlwaysShown ? "always" : "auto"),
    });
  }
  return fields;
}

function readAmounts(duration: Record<string, unknown>): number[] {
  if (Object(duration) !== duration || FIELDS.every((name) => duration[name] === undefined))
    throw new TypeError("Invalid duration");
  const amounts = FIELDS.map((name) => Number(duration[name] ?? 0));
  if (
    !amounts.every(Number.isInteger) ||
    (amounts.some((amount) => amount < 0) && amounts.some((amount) => amount > 0))
  ) {
    throw new RangeError("Invalid duration");
  }
  return amounts;
}

export class DurationFormat {
  readonly #locale: string;
  readonly #tag: string;
  readonly #style: string;
  readonly #fields: FieldOptions[];
  readonly #fractionalDigits: number | undefined;

  constructor(locales: unknown = undefined, options: unknown = undefined) {
    const read = new OptionReader(options, "DurationFormat");
    ({ locale: this.#locale, tag: this.#tag } = resolveLocale(locales, { nu: read.keyword("numberingSystem") }));
    this.#style = read.choice("style", [...WIDTHS, "digital"]) ?? "short";
    this.#fields = readFields(read, this.#style);
    this.#fractionalDigits = read.integer("fractionalDigits", 0, 9);
  }

  /** One list item for each field that is shown, except that those on the clock share one. */
  #items(amounts: number[]): Part[][] {
    const items: Part[][] = [];
    const isNegative = amounts.some((amount) => amount < 0);
    let clock: Part[] | undefined;
    for (const [index, { style, display }] of this.#fields.entries()) {
      // Numeric fields below a second become the fraction of the field before them.
      const isLast = index >= SECONDS && isOnClock(this.#fields[index + 1]?.style);
      const smaller = amounts.slice(index, isLast ? undefined : index + 1);
      const amount =
        Math.abs(smaller.reduce((sum, each, step) => sum * (step ? 1000 : 1) + each)) / 1000 ** (smaller.length - 1);
      if (amount !== 0 || display === "always") {
        const unit = FIELDS[index].slice(0, -1);
        const look = isOnClock(style)
          ? { useGrouping: false, minimumIntegerDigits: style === "2-digit" ? 2 : 1 }
          : { style: "unit", unit, unitDisplay: style };
        const digits = this.#fractionalDigits;
        const fraction = isLast && {
          minimumFractionDigits: digits,
          maximumFractionDigits: digits ?? 9,
          roundingMode: "trunc",
        };
        const format = new NumberFormat(this.#tag, { ...look, ...fraction });
        const parts = format
          .formatToParts(isNegative && items.length === 0 ? -amount : amount)
          .map((part) => ({ ...part, unit }));
        if (clock) clock.push({ type: "literal", value: ":" }, ...parts);
        else items.push(isOnClock(style) ? (clock = parts) : parts);
      }
      if (isLast) break;
    }
    return items;
  }

  formatToParts(duration: Record<string, unknown>): Part[] {
    const items = this.#items(readAmounts(duration));
    const list = new ListFormat(this.#locale, {
      type: "unit",
      style: this.#style === "digital" ? "short" : this.#style,
    });
    return list
      .formatToParts(items.map(joinParts))
      .flatMap((part) => (part.type === "element" ? (items.shift() ?? []) : part));
  }

  format(duration: Record<string, unknown>): string {
    return joinParts(this.formatToParts(duration));
  }

  resolvedOptions(): object {
    const fields = this.#fields.flatMap(({ style, display }, index) => [
      [FIELDS[index], style],
      [`${FIELDS[index]}Display`, display],
    ]);
    const general = { locale: this.#locale, numberingSystem: new Numerals(this.#tag).system, style: this.#style };
    return defined({ ...general, ...Object.fromEntries(fields), fractionalDigits: this.#fractionalDigits });
  }
}
