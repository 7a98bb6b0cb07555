// `util.format`: printf-like placeholders, then the remaining arguments.

import { proxyParts } from "binding:types";
import { inspect, type InspectOptions } from "internal/util/inspect";
import { builtInNames } from "internal/util/inspect/naming";
import { numberText } from "internal/util/inspect/primitives";
import { defaultOptions } from "internal/util/inspect/state";
import { isProxy } from "internal/util/types";
import { ERR_INVALID_ARG_TYPE } from "internal/errors";

type Options = InspectOptions | undefined;

/** Whether the object's way of becoming a string was written by the user. */
function hasOwnConversion(value: object): boolean {
  const target = isProxy(value) ? proxyParts(value)?.[0] : value;
  if (!target) return false;
  const methods = (["toString", Symbol.toPrimitive] as const).filter(
    (key) => typeof Reflect.get(target, key) === "function",
  );
  for (let holder: object | null = target; holder !== null; holder = Object.getPrototypeOf(holder)) {
    if (!methods.some((key) => Object.hasOwn(holder as object, key))) continue;
    const type: unknown = Object.getOwnPropertyDescriptor(holder, "constructor")?.value;
    return holder === target || typeof type !== "function" || !builtInNames.has(type.name);
  }
  return false;
}

function asNumber(value: number | bigint, options: Options): string {
  return numberText(value, options?.numericSeparator ?? defaultOptions.numericSeparator);
}

function asString(value: unknown, options: Options): string {
  if (typeof value === "string") return value;
  if (typeof value === "number" || typeof value === "bigint") return asNumber(value, options);
  if (typeof value !== "object" || value === null || hasOwnConversion(value)) return String(value);
  return inspect(value, { ...options, depth: 0, colors: false, compact: 3 });
}

function asJson(value: unknown): string {
  try {
    return `${JSON.stringify(value)}`;
  } catch (error) {
    if (error instanceof TypeError && /^(?:Converting )?circular/.test(error.message)) return "[Circular]";
    throw error;
  }
}

function substitute(placeholder: string, value: unknown, options: Options): string | undefined {
  switch (placeholder) {
    case "s":
      return asString(value, options);
    case "d":
      if (typeof value === "symbol") return "NaN";
      return asNumber(typeof value === "bigint" ? value : Number(value), options);
    case "i":
      if (typeof value === "symbol") return "NaN";
      return asNumber(typeof value === "bigint" ? value : Number.parseInt(value as string), options);
    case "f":
      return typeof value === "symbol" ? "NaN" : asNumber(Number.parseFloat(value as string), options);
    case "j":
      return asJson(value);
    case "o":
      return inspect(value, { ...options, showHidden: true, showProxy: true, depth: 4 });
    case "O":
      return inspect(value, options);
    case "c":
      return "";
    default:
      return undefined;
  }
}

/** `format` for callers that already hold the arguments in an array. */
export function formatValues(values: readonly unknown[], options?: InspectOptions): string {
  const template = values[0];
  let text = "";
  let next = 0;
  if (typeof template === "string") {
    if (values.length === 1) return template;
    next = 1;
    let copied = 0;
    for (let at = template.indexOf("%"); at >= 0; at = template.indexOf("%", at + 2)) {
      const placeholder = template.charAt(at + 1);
      const isEscape = placeholder === "%";
      const piece = isEscape ? "%" : next < values.length ? substitute(placeholder, values[next], options) : undefined;
      if (piece === undefined) continue;
      if (!isEscape) next++;
      text += template.slice(copied, at) + piece;
      copied = at + 2;
    }
    text += copied === 0 ? template : template.slice(copied);
  }
  for (; next < values.length; next++) {
    const value = values[next];
    if (next > 0) text += " ";
    if (typeof value === "string") text += value;
    else if (typeof value === "number" && !options && !defaultOptions.colors) text += asNumber(value, options);
    else text += inspect(value, options);
  }
  return text;
}

export function format(...values: unknown[]): string {
  return formatValues(values);
}

export function formatWithOptions(options: InspectOptions, ...values: unknown[]): string {
  if (typeof options !== "object" || options === null)
    throw new ERR_INVALID_ARG_TYPE("inspectOptions", "object", options);
  return formatValues(values, options);
}
