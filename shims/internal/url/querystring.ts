// The `querystring` module. Its `escape` and `unescape` can be replaced, and the other functions then use those.

import { percentDecode } from "binding:url";
import { asBuffer, type Buffer } from "internal/buffer";
import { ERR_INVALID_URI } from "internal/url/errors";

export type ParsedQuery = Record<string, string | string[]>;

interface Options {
  maxKeys?: number;
  decodeURIComponent?: (text: string) => string;
  encodeURIComponent?: (text: string) => string;
}

const DEFAULT_MAX_KEYS = 1000;

function unescapeBuffer(text: string, plusIsSpace?: boolean): Buffer {
  return asBuffer(percentDecode(plusIsSpace ? text.replaceAll("+", " ") : text));
}

function unescape(text: string, plusIsSpace?: boolean): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return querystring.unescapeBuffer(text, plusIsSpace).toString();
  }
}

/** Node takes whatever follows a lone surrogate as the other half of a pair. */
function joinSurrogate(pair: string): string {
  if (pair.length < 2) throw new ERR_INVALID_URI();
  return String.fromCodePoint(0x10000 + (((pair.charCodeAt(0) & 0x3ff) << 10) | (pair.charCodeAt(1) & 0x3ff)));
}

function escape(value: unknown): string {
  const text = typeof value === "object" ? String(value) : (value as string) + "";
  return encodeURIComponent(text.isWellFormed() ? text : text.replace(/[\ud800-\udfff][^]?/g, joinSurrogate));
}

function primitiveText(value: unknown): string {
  if (typeof value === "string") return value;
  return Number.isFinite(value) || typeof value === "bigint" || typeof value === "boolean" ? `${value}` : "";
}

function stringify(object: unknown, separator?: string | null, equals?: string | null, options?: Options): string {
  if (typeof object !== "object" || object === null) return "";
  const encode = typeof options?.encodeURIComponent === "function" ? options.encodeURIComponent : querystring.escape;
  const fields: string[] = [];
  for (const [key, value] of Object.entries(object)) {
    const prefix = encode(key) + (equals || "=");
    if (!Array.isArray(value)) fields.push(prefix + encode(primitiveText(value)));
    else for (const item of value) fields.push(prefix + encode(primitiveText(item)));
  }
  return fields.join(separator || "&");
}

function decodeField(field: string, decode: (text: string) => string): string {
  const isCustom = decode !== unescape;
  const text = field.includes("+") ? field.replaceAll("+", isCustom ? "%20" : " ") : field;
  if (isCustom ? text === "" : !text.includes("%")) return text;
  try {
    return decode(text);
  } catch {
    return unescape(text, true);
  }
}

function parse(query: unknown, separator?: string | null, equals?: string | null, options?: Options): ParsedQuery {
  const result: ParsedQuery = Object.create(null);
  if (typeof query !== "string") return result;
  const maxKeys = typeof options?.maxKeys === "number" ? options.maxKeys : DEFAULT_MAX_KEYS;
  const decode = typeof options?.decodeURIComponent === "function" ? options.decodeURIComponent : querystring.unescape;
  const between = equals ? String(equals) : "=";
  const fieldEnd = separator ? String(separator) : "&";
  const fields =
    fieldEnd === "" ? [query] : query.split(fieldEnd, maxKeys > 0 && maxKeys < 2 ** 32 ? maxKeys : undefined);
  for (const field of fields) {
    if (field === "") continue;
    const at = field.indexOf(between);
    const key = decodeField(at < 0 ? field : field.slice(0, at), decode);
    const value = at < 0 ? "" : decodeField(field.slice(at + between.length), decode);
    const earlier = result[key];
    if (earlier === undefined) result[key] = value;
    else if (Array.isArray(earlier)) earlier.push(value);
    else result[key] = [earlier, value];
  }
  return result;
}

export const querystring = { unescapeBuffer, unescape, escape, stringify, encode: stringify, parse, decode: parse };
