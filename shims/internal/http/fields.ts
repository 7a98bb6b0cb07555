// The rules for header names and values, and how repeated ones combine.

import { classifyValue } from "binding:http";
import { ERR_HTTP_INVALID_HEADER_VALUE, ERR_INVALID_CHAR, ERR_INVALID_HTTP_TOKEN } from "internal/http/errors";

export type Fields = Record<string, string | string[]>;

const TOKEN = /^[\^_`a-zA-Z\-0-9!#$%&'*+.|~]+$/;
const MOST_REMEMBERED = 500;

/** Programs set the same few names over and over. */
const lowerCaseOfValid = new Map<unknown, string>();

export const isToken = (text: string): boolean => TOKEN.test(text);
export const hasInvalidCharacter = (value: unknown): boolean => classifyValue(`${value}`) === 2;

/** Returns the name in lower case. */
export function checkName(name: unknown, label?: string): string {
  let lower = lowerCaseOfValid.get(name);
  if (lower !== undefined) return lower;
  if (typeof name !== "string" || !isToken(name)) throw new ERR_INVALID_HTTP_TOKEN(label || "Header name", name);
  lower = name.toLowerCase();
  if (lowerCaseOfValid.size < MOST_REMEMBERED) lowerCaseOfValid.set(name, lower);
  return lower;
}

/** Returns whether the value is more than ASCII. */
export function checkValue(name: string, value: unknown): boolean {
  if (typeof value === "number") return false;
  if (value === undefined) throw new ERR_HTTP_INVALID_HEADER_VALUE(value, name);
  const kind = classifyValue(`${value}`);
  if (kind === 2) throw new ERR_INVALID_CHAR("header content", name);
  return kind === 1;
}

/** Of these, only the first counts. */
const SINGLE_VALUED = new Set(
  `age authorization content-length content-type etag expires from host if-modified-since if-unmodified-since
  last-modified location max-forwards proxy-authorization referer retry-after server user-agent`.split(/\s+/),
);

export function addField(fields: Fields, name: string, value: string, joinsDuplicates: boolean): void {
  const key = name.toLowerCase();
  const earlier = fields[key];
  if (key === "set-cookie") {
    if (earlier === undefined) fields[key] = [value];
    else (earlier as string[]).push(value);
  } else if (typeof earlier !== "string") {
    fields[key] = value;
  } else if (joinsDuplicates || !SINGLE_VALUED.has(key)) {
    fields[key] = earlier + (key === "cookie" ? "; " : ", ") + value;
  }
}

export function distinctFields(raw: readonly string[]): Record<string, string[]> {
  const fields: Record<string, string[]> = Object.create(null);
  for (let i = 0; i < raw.length; i += 2) (fields[raw[i].toLowerCase()] ??= []).push(raw[i + 1]);
  return fields;
}

let date = "";
let dateSecond = 0;

export function currentDate(): string {
  const second = Math.floor(Date.now() / 1000);
  if (second !== dateSecond) date = new Date((dateSecond = second) * 1000).toUTCString();
  return date;
}
