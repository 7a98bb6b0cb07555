// HTTP/2's rules for header fields, going out and coming in.

import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE } from "internal/errors";
import { ERR_INVALID_HTTP_TOKEN } from "internal/http/errors";
import { hasInvalidCharacter, isToken } from "internal/http/fields";
import { http2Error } from "internal/http2/errors";
import { assertStringArray } from "internal/validate";

export type Headers = Record<string | symbol, unknown>;
/** Names and values in turn, and the names that no table along the way may keep. */
export type FieldList = string[] & { sensitive?: string[] };
type Pair = [name: string, value: unknown];

const listedOrders = new WeakMap<Headers, Pair[]>();

export const sensitiveHeaders: unique symbol = Symbol.for("nodejs.http2.sensitiveHeaders");

export const REQUEST_PSEUDO = [":method", ":authority", ":scheme", ":path", ":protocol"];
export const RESPONSE_PSEUDO = [":status"];

const SINGLE_VALUED = new Set(
  `access-control-allow-credentials access-control-max-age access-control-request-method age authorization content-encoding
  content-language content-length content-location content-md5 content-range content-type date dnt etag expires from host
  if-match if-modified-since if-none-match if-range if-unmodified-since last-modified location max-forwards
  proxy-authorization range referer retry-after tk upgrade-insecure-requests user-agent x-content-type-options`.split(
    /\s+/,
  ),
);
const CONNECTION_SPECIFIC = [
  "connection",
  "upgrade",
  "http2-settings",
  "transfer-encoding",
  "keep-alive",
  "proxy-connection",
];

const isForHttp1 = (name: string, value: string): boolean =>
  CONNECTION_SPECIFIC.includes(name) || (name === "te" && value !== "trailers");

/** A copy of an object of headers, or of a flat list of them. */
export function copyHeaders(given: unknown): Headers {
  const headers: Headers = Object.create(null);
  if (given === undefined) return headers;
  if (typeof given !== "object" || given === null)
    throw new ERR_INVALID_ARG_TYPE("headers", ["Object", "Array"], given);
  if (!Array.isArray(given)) return Object.assign(headers, given);
  if (given.length % 2 !== 0) throw new ERR_INVALID_ARG_VALUE("headers", given);
  const pairs = Array.from({ length: given.length / 2 }, (_, at): Pair => [given[2 * at], given[2 * at + 1]]);
  for (const [name, value] of pairs) headers[name] = name in headers ? [headers[name], value].flat() : value;
  if (sensitiveHeaders in given) headers[sensitiveHeaders] = given[sensitiveHeaders];
  listedOrders.set(headers, pairs);
  return headers;
}

/** In the order of the list that they came from, if they did, with what has been added since. */
function pairsOf(headers: Headers): Pair[] {
  const listed = listedOrders.get(headers);
  if (!listed) return Object.entries(headers);
  const names = new Set(listed.map(([name]) => name));
  const added = Object.entries(headers).filter(([name]) => !names.has(name));
  return [...added.filter(([name]) => name[0] === ":"), ...listed, ...added.filter(([name]) => name[0] !== ":")];
}

/** The pseudo-headers come first. */
export function toFieldList(headers: Headers, allowedPseudo: readonly string[]): FieldList {
  const [pseudo, regular] = [[], []] as string[][];
  const seen = new Set<string>();
  for (const [key, value] of pairsOf(headers)) {
    if (value === undefined || key === "") continue;
    const name = key.toLowerCase();
    const isPseudo = name.startsWith(":");
    if (isPseudo && !allowedPseudo.includes(name)) throw http2Error("INVALID_PSEUDOHEADER", name);
    if (!isPseudo && !isToken(name)) throw new ERR_INVALID_HTTP_TOKEN("Header name", name);
    for (const item of [value].flat().map(String)) {
      if (seen.has(name) && (isPseudo || SINGLE_VALUED.has(name))) throw http2Error("HEADER_SINGLE_VALUE", name);
      if (isForHttp1(name, item)) throw http2Error("INVALID_CONNECTION_HEADERS", name);
      seen.add(name);
      (isPseudo ? pseudo : regular).push(name, item);
    }
  }
  const marked = headers[sensitiveHeaders] ?? [];
  assertStringArray(marked, "headers[http2.sensitiveHeaders]");
  return Object.assign([...pseudo, ...regular], { sensitive: marked.map((name) => name.toLowerCase()) });
}

/** `undefined` for a malformed list. Fields that hold what no field may are dropped. */
export function fromFieldList(
  fields: string[],
  allowedPseudo: readonly string[],
  isStrict: boolean,
): Headers | undefined {
  const headers: Headers = Object.create(null);
  let hasRegular = false;
  for (let i = 0; i < fields.length; i += 2) {
    const [name, value] = [fields[i], fields[i + 1]];
    const earlier = headers[name];
    if (name.startsWith(":")) {
      if (hasRegular || earlier !== undefined || !allowedPseudo.includes(name) || hasInvalidCharacter(value))
        return undefined;
      headers[name] = name === ":status" ? Number(value) : value;
      continue;
    }
    hasRegular = true;
    if (name !== name.toLowerCase() || isForHttp1(name, value)) return undefined;
    if (!isToken(name) || hasInvalidCharacter(value) || (isStrict && /^[ \t]|[ \t]$/.test(value))) continue;
    if (name === "set-cookie") ((headers[name] ??= []) as string[]).push(value);
    else if (earlier === undefined) headers[name] = value;
    else if (!SINGLE_VALUED.has(name)) headers[name] = `${earlier}${name === "cookie" ? "; " : ", "}${value}`;
  }
  return headers;
}
