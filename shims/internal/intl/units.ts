// The units that `Intl.NumberFormat` takes.

import { unitLayout } from "binding:intl";

const WITH_LOCALE_DATA =
  `acre centimeter day fluid-ounce foot gallon gram hectare hour inch kilogram kilometer liter meter
  microsecond mile mile-scandinavian milliliter millimeter millisecond minute month nanosecond ounce pound second stone
  week yard year`.split(/\s+/);

/** ICU4X has no names for these, so they are English everywhere: singular, plural, then the short and narrow layouts. */
const IN_ENGLISH: Record<string, string[] | undefined> = {
  celsius: ["degree Celsius", "degrees Celsius", "{0}°C", "{0}°C"],
  fahrenheit: ["degree Fahrenheit", "degrees Fahrenheit", "{0}°F", "{0}°"],
  degree: ["degree", "degrees", "{0} deg", "{0}°"],
  percent: ["percent", "percent", "{0}%", "{0}%"],
  bit: ["bit", "bits", "{0} bit", "{0}bit"],
  byte: ["byte", "bytes", "{0} byte", "{0}B"],
};
for (const [prefix, letter] of Object.entries({ kilo: "k", mega: "M", giga: "G", tera: "T", peta: "P" })) {
  for (const [unit, symbol] of Object.entries(prefix === "peta" ? { byte: "B" } : { bit: "b", byte: "B" })) {
    IN_ENGLISH[prefix + unit] = [prefix + unit, `${prefix}${unit}s`, `{0} ${letter}${symbol}`, `{0}${letter}${symbol}`];
  }
}

export const UNITS: readonly string[] = [...WITH_LOCALE_DATA, ...Object.keys(IN_ENGLISH)].sort();

export function isUnit(name: string): boolean {
  const units = name.split("-per-");
  return units.length <= 2 && units.every((unit) => UNITS.includes(unit));
}

function simpleLayout(tag: string, unit: string, width: string, digits: string): string {
  const english = IN_ENGLISH[unit];
  if (!english) return unitLayout(tag, unit, width, digits) ?? `{0} ${unit}`;
  return width === "long" ? `{0} ${english[digits === "1" ? 0 : 1]}` : english[width === "short" ? 2 : 3];
}

export function layoutForUnit(tag: string, name: string, width: string, digits: string): string {
  const [unit, divisor] = name.split("-per-");
  const layout = simpleLayout(tag, unit, width, digits);
  if (!divisor) return layout;
  const isSpelledOut = width === "long" && tag.startsWith("en");
  if (name === "mile-per-hour" && !isSpelledOut && tag.startsWith("en"))
    return width === "short" ? "{0} mph" : "{0}mph";
  const divisorName = simpleLayout(isSpelledOut ? tag : "en", divisor, isSpelledOut ? "long" : "narrow", "1")
    .replace("{0}", "")
    .trim();
  return layout + (isSpelledOut ? " per " : "/") + divisorName;
}
