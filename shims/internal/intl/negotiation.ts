// Choosing a locale from those that a caller asks for.

import { canonicalize, dateField } from "binding:intl";
import { defaultLocale } from "internal/intl/default_locale";
import { OptionReader } from "internal/intl/options";

export type Keywords = Record<string, string | undefined>;

export interface Resolution {
  /** What `resolvedOptions` reports. */
  locale: string;
  /** What the binding is given: the keywords that options set are in it too. */
  tag: string;
  keywords: Keywords;
}

/** BCP 47 allows such a language, and ICU4X does not. None has data, but packages pass "generic" and "default". */
const LONG_LANGUAGE = /^[a-z]{5,8}(?=-|$)/i;

export function canonicalTag(text: string): string {
  const long = LONG_LANGUAGE.exec(text)?.[0];
  if (long !== undefined) return canonicalTag(text.replace(long, "qaa")).replace("qaa", long.toLowerCase());
  // ICU4X also takes underscores, which BCP 47 does not.
  const tag = text.includes("_") ? undefined : canonicalize(text);
  if (tag === undefined) throw new RangeError("Incorrect locale information provided");
  return tag;
}

export function splitTag(tag: string): { base: string; keywords: Keywords } {
  const extension = /-u((?:-\w{2,8})+)/.exec(tag.split("-x-")[0])?.[1] ?? "";
  const pairs = Array.from(extension.matchAll(/-(\w\w)((?:-\w{3,8})*)(?=-|$)/g), ([, key, value]) => [
    key,
    value.slice(1) || "true",
  ]);
  return { base: tag.replace(/-\w-.*/, ""), keywords: Object.fromEntries(pairs) };
}

export function joinTag(base: string, keywords: Keywords): string {
  const pairs = Object.keys(keywords)
    .sort()
    .filter((key) => keywords[key] !== undefined);
  return pairs.length === 0
    ? base
    : `${base}-u-${pairs.map((key) => (keywords[key] === "true" ? key : `${key}-${keywords[key]}`)).join("-")}`;
}

export function getCanonicalLocales(locales: unknown): string[] {
  if (locales === undefined) return [];
  if (locales === null) throw new TypeError("Incorrect locale information provided");
  const isSingle = typeof locales === "string" || Reflect.get(Object(locales), Symbol.toStringTag) === "Intl.Locale";
  const tags = (isSingle ? [locales] : Array.from(locales as ArrayLike<unknown>)).map((item) => {
    if (typeof item !== "string" && Object(item) !== item)
      throw new TypeError("Language ID should be string or object.");
    return canonicalTag(`${item}`);
  });
  return [...new Set(tags)];
}

/** A language that CLDR does not cover gets the root's names, in which January is "M01". */
const isSupported = (tag: string): boolean =>
  tag.startsWith("en-") || (!LONG_LANGUAGE.test(tag) && dateField(splitTag(tag).base, "MMMM", 2024, 1, 1, 0) !== "M01");

/** `overrides` has each keyword that matters to the caller, with its option's value if that was given. */
export function resolveLocale(locales: unknown, overrides: Keywords = {}): Resolution {
  const { base, keywords: requested } = splitTag(getCanonicalLocales(locales).find(isSupported) ?? defaultLocale());
  const kept: Keywords = {};
  const keywords: Keywords = {};
  for (const [key, option] of Object.entries(overrides)) {
    keywords[key] = option ?? requested[key];
    if (keywords[key] === requested[key]) kept[key] = requested[key];
  }
  return { locale: joinTag(base, kept), tag: joinTag(base, keywords), keywords };
}

export function supportedLocalesOf(locales: unknown, options: unknown = undefined): string[] {
  void new OptionReader(options, "supportedLocalesOf");
  return getCanonicalLocales(locales).filter(isSupported);
}
