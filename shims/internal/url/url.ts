// The WHATWG `URL`. It keeps the serialized URL, and cuts components out of it on demand.

import { parse, type Part, type Parts, serializeForm, update } from "binding:url";
import { shapeAsWebInterface } from "internal/define";
import { ERR_MISSING_ARGS } from "internal/errors";
import { invalidUrl } from "internal/url/errors";
import { parseQuery, type Query, queryOf, URLSearchParams } from "internal/url/search_params";
import { inspect, type InspectOptions } from "internal/util/inspect";
import { className } from "internal/util/inspect/naming";

const HREF = 0;
const SCHEME_END = 1;
const USERNAME_START = 2;
const USERNAME_END = 3;
const HOST_START = 4;
const HOST_END = 5;
const PORT_END = 6;
const PATH_START = 7;
const PATH_END = 8;
const QUERY_END = 9;

const SCHEMES_WITH_ORIGIN = ["http:", "https:", "ws:", "wss:", "ftp:"];
const SHOWN = "href origin protocol username password host hostname port pathname search searchParams hash".split(" ");

/** Hands `URL.parse`'s result to the constructor. */
let parsedAlready: Parts | undefined;

const tryParse = (input: unknown, base: unknown): Parts | undefined =>
  parse(`${input}`, base === undefined ? undefined : `${base}`);

/** A lone "?" or "#" reads as nothing. */
const unlessBare = (text: string): string => (text.length > 1 ? text : "");

export class URL {
  #parts: Parts;
  #searchParams: URLSearchParams | undefined;
  #query: Query | undefined;

  constructor(input: string | URL, base: string | URL | undefined = undefined) {
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("url");
    const parts = parsedAlready ?? tryParse(input, base);
    parsedAlready = undefined;
    if (!parts) throw invalidUrl(`${input}`, base === undefined ? undefined : `${base}`);
    this.#parts = parts;
  }

  static parse(input: string | URL, base: string | URL | undefined = undefined): URL | null {
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("url");
    parsedAlready = tryParse(input, base);
    return parsedAlready ? new URL("") : null;
  }

  static canParse(input: string | URL, base: string | URL | undefined = undefined): boolean {
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("url");
    return tryParse(input, base) !== undefined;
  }

  /** The parts, with any change to `searchParams` applied. */
  #current(): Parts {
    const query = this.#query;
    if (query?.isChanged) {
      query.isChanged = false;
      this.#parts = update(this.#parts[HREF], "search", serializeForm(query.list)) ?? this.#parts;
    }
    return this.#parts;
  }

  static #set(url: URL, part: Part, value: unknown): void {
    const text = `${value}`;
    const [href] = url.#query ? url.#current() : url.#parts;
    url.#parts = update(href, part, text) ?? url.#parts;
  }

  #search(): string {
    const parts = this.#current();
    return unlessBare(parts[HREF].slice(parts[PATH_END], parts[QUERY_END]));
  }

  #reloadQuery(): void {
    if (!this.#query) return;
    this.#query.isChanged = false;
    this.#query.list = parseQuery(this.#search());
  }

  toString(): string {
    return this.#current()[HREF];
  }

  get href(): string {
    return this.#current()[HREF];
  }

  set href(value: string) {
    const text = `${value}`;
    const parts = parse(text, undefined);
    this.#parts = parts ?? this.#parts;
    if (!parts) throw invalidUrl(text);
    this.#reloadQuery();
  }

  get origin(): string {
    const parts = this.#parts;
    const protocol = parts[HREF].slice(0, parts[SCHEME_END] + 1);
    if (SCHEMES_WITH_ORIGIN.includes(protocol))
      return `${protocol}//${parts[HREF].slice(parts[HOST_START], parts[PORT_END])}`;
    const inner = protocol === "blob:" ? URL.parse(this.pathname) : null;
    return inner?.protocol.startsWith("http") ? inner.origin : "null";
  }

  get protocol(): string {
    return this.#parts[HREF].slice(0, this.#parts[SCHEME_END] + 1);
  }

  set protocol(value: string) {
    URL.#set(this, "protocol", value);
  }

  get username(): string {
    const parts = this.#parts;
    return parts[HREF].slice(parts[USERNAME_START], parts[USERNAME_END]);
  }

  set username(value: string) {
    URL.#set(this, "username", value);
  }

  get password(): string {
    const parts = this.#parts;
    return parts[HREF].slice(parts[USERNAME_END] + 1, parts[HOST_START] - 1);
  }

  set password(value: string) {
    URL.#set(this, "password", value);
  }

  get host(): string {
    const parts = this.#parts;
    return parts[HREF].slice(parts[HOST_START], parts[PORT_END]);
  }

  set host(value: string) {
    URL.#set(this, "host", value);
  }

  get hostname(): string {
    const parts = this.#parts;
    return parts[HREF].slice(parts[HOST_START], parts[HOST_END]);
  }

  set hostname(value: string) {
    URL.#set(this, "hostname", value);
  }

  get port(): string {
    const parts = this.#parts;
    return parts[HREF].slice(parts[HOST_END] + 1, parts[PORT_END]);
  }

  set port(value: string) {
    URL.#set(this, "port", value);
  }

  get pathname(): string {
    const parts = this.#parts;
    return parts[HREF].slice(parts[PATH_START], parts[PATH_END]);
  }

  set pathname(value: string) {
    URL.#set(this, "pathname", value);
  }

  get search(): string {
    return this.#search();
  }

  set search(value: string) {
    URL.#set(this, "search", value);
    this.#reloadQuery();
  }

  get searchParams(): URLSearchParams {
    if (!this.#searchParams) {
      this.#searchParams = new URLSearchParams(this.#search());
      this.#query = queryOf(this.#searchParams);
    }
    return this.#searchParams;
  }

  get hash(): string {
    return unlessBare(this.#parts[HREF].slice(this.#parts[QUERY_END]));
  }

  set hash(value: string) {
    URL.#set(this, "hash", value);
  }

  toJSON(): string {
    return this.#current()[HREF];
  }

  [inspect.custom](depth: number, options: InspectOptions): unknown {
    if (depth < 0) return this;
    const fields = Object.fromEntries(SHOWN.map((name) => [name, Reflect.get(this, name)]));
    return `${className(this) ?? "URL"} ${inspect(fields, options)}`;
  }
}

shapeAsWebInterface(URL);
for (const name of ["parse", "canParse"]) Object.defineProperty(URL, name, { enumerable: true });

/** Whether the value passes for a WHATWG URL, of any implementation. A legacy `Url` does not. */
export function isURL(value: unknown): value is URL {
  const url = value as Record<string, unknown> | null | undefined;
  return Boolean(url?.href && url.protocol && url.auth === undefined && url.path === undefined);
}
