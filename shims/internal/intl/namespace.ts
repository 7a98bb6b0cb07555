// The `Intl` object.

import { currencyName, zoneNames } from "binding:intl";
import { defineHidden, named } from "internal/define";
import { DateTimeFormat } from "internal/intl/date_time_format";
import { NUMBERING_SYSTEMS } from "internal/intl/digits";
import { DurationFormat } from "internal/intl/duration_format";
import { Locale } from "internal/intl/locale";
import { addLocaleMethods } from "internal/intl/methods";
import { getCanonicalLocales, supportedLocalesOf } from "internal/intl/negotiation";
import { NumberFormat } from "internal/intl/number_format";
import { Collator, ListFormat, Segmenter } from "internal/intl/text";
import { UNITS } from "internal/intl/units";
import { DisplayNames, PluralRules, RelativeTimeFormat } from "internal/intl/words";

const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];

const SUPPORTED_VALUES: Record<string, () => readonly unknown[]> = {
  calendar: () => ["gregory"],
  collation: () => [
    "compat",
    "dict",
    "emoji",
    "eor",
    "phonebk",
    "phonetic",
    "pinyin",
    "stroke",
    "trad",
    "unihan",
    "zhuyin",
  ],
  currency: () =>
    LETTERS.flatMap((a) => LETTERS.flatMap((b) => LETTERS.map((c) => a + b + c))).filter((code) =>
      currencyName("en", code),
    ),
  numberingSystem: () => Object.values(NUMBERING_SYSTEMS),
  timeZone: () =>
    zoneNames().filter((name) =>
      /^(?:Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Europe|Indian|Pacific)\//.test(name),
    ),
  unit: () => UNITS,
};

function supportedValuesOf(key: string): unknown[] {
  if (!Object.hasOwn(SUPPORTED_VALUES, key)) throw new RangeError(`Invalid key : ${key}`);
  return SUPPORTED_VALUES[key]().toSorted();
}

function standIn(Type: Function, constructor: Function): Function {
  constructor.prototype = Type.prototype;
  defineHidden(Type.prototype, { constructor });
  return named(Type.name, constructor);
}

/** The three oldest constructors also work without `new`. */
function callable(Type: new (...args: unknown[]) => object): Function {
  const constructor = function (...args: unknown[]): object {
    return Reflect.construct(Type, args, new.target ?? constructor);
  };
  return standIn(Type, constructor);
}

const kFormatter = Symbol("IntlLegacyConstructedSymbol");

/** Two of them can also be a parent in the old style, `Parent.call(this)`, which hides a formatter in `this`. */
function inheritable(Type: new (...args: unknown[]) => object): Function {
  const { prototype } = Type;
  const constructor = function (this: unknown, ...args: unknown[]): unknown {
    const formatter = Reflect.construct(Type, args, new.target ?? constructor);
    if (new.target || !(this instanceof constructor)) return formatter;
    return Object.defineProperty(this, kFormatter, { value: formatter });
  };
  const unwrap = (self: { [kFormatter]?: object } | undefined): unknown => self?.[kFormatter] ?? self;
  const getFormat = Object.getOwnPropertyDescriptor(prototype, "format")?.get as () => unknown;
  const { resolvedOptions } = prototype;
  Object.defineProperty(prototype, "format", {
    get() {
      return getFormat.call(unwrap(this));
    },
  });
  defineHidden(prototype, {
    resolvedOptions() {
      return resolvedOptions.call(unwrap(this as object));
    },
  });
  return standIn(Type, constructor);
}

const services = {
  Collator: callable(Collator),
  DateTimeFormat: inheritable(DateTimeFormat),
  NumberFormat: inheritable(NumberFormat),
  DisplayNames,
  DurationFormat,
  ListFormat,
  PluralRules,
  RelativeTimeFormat,
  Segmenter,
};

for (const service of Object.values(services)) defineHidden(service, { supportedLocalesOf });
for (const { name, prototype } of [...Object.values(services), Locale]) {
  Object.defineProperty(prototype, Symbol.toStringTag, { value: `Intl.${name}`, configurable: true });
}

/** Gives a new realm `Intl`, and the methods that depend on a locale. */
export function installIntl(realm: typeof globalThis): void {
  const Intl = Object.create(realm.Object.prototype, { [Symbol.toStringTag]: { value: "Intl", configurable: true } });
  defineHidden(Intl, { getCanonicalLocales, supportedValuesOf, Locale, ...services });
  defineHidden(realm, { Intl });
  addLocaleMethods(realm);
}
