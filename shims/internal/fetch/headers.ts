import { shapeAsWebInterface } from "internal/define";
import { kInspect, makePairIterable, requireArguments, toByteString } from "internal/fetch/idl";
import { isToken } from "internal/http/fields";
import { inspect } from "internal/util/inspect";

type Pair = readonly [name: string, value: string];

/** A list of headers, without the checks of its public face. */
export class HeaderList {
  /** By name in lower case. Only Set-Cookie keeps more than one value. */
  readonly entries = new Map<string, { name: string; values: string[] }>();
  isImmutable = false;
  #sorted: Pair[] | undefined;

  get(key: string): string | null {
    return this.entries.get(key)?.values.join(", ") ?? null;
  }

  set(name: string, value: string): void {
    this.#sorted = undefined;
    this.entries.set(name.toLowerCase(), { name, values: [value] });
  }

  append(name: string, value: string): void {
    const key = name.toLowerCase();
    const values = this.entries.get(key)?.values;
    this.#sorted = undefined;
    if (!values) this.entries.set(key, { name, values: [value] });
    else if (key === "set-cookie") values.push(value);
    else values[0] += (key === "cookie" ? "; " : ", ") + value;
  }

  delete(key: string): void {
    this.#sorted = undefined;
    this.entries.delete(key);
  }

  appendAll(other: HeaderList): this {
    for (const { name, values } of other.entries.values()) for (const value of values) this.append(name, value);
    return this;
  }

  get sorted(): Pair[] {
    return (this.#sorted ??= [...this.entries.keys()]
      .sort()
      .flatMap((key) => this.entries.get(key)!.values.map((value): Pair => [key, value])));
  }
}

const OUTER_WHITESPACE = /^[\t\n\r ]+|[\t\n\r ]+$/g;
const IS_PLAIN = /^[!-~](?:[ -~]*[!-~])?$/;

function toName(given: unknown, method: string): string {
  const name = `${given}`;
  if (!isToken(name)) throw new TypeError(`Headers.${method}: "${toByteString(name)}" is an invalid header name.`);
  return name;
}

function toValue(given: unknown, method: string): string {
  const text = `${given}`;
  if (IS_PLAIN.test(text)) return text;
  const value = toByteString(text).replace(OUTER_WHITESPACE, "");
  if (/[\0\r\n]/.test(value)) throw new TypeError(`Headers.${method}: "${value}" is an invalid header value.`);
  return value;
}

let listOf: (headers: object) => HeaderList | undefined;
let adopted: HeaderList | undefined;

/** Appends a `HeadersInit`. */
export function fillHeaders(list: HeaderList, init: unknown): HeaderList {
  if (typeof init !== "object" || init === null) {
    throw new TypeError(
      "Headers constructor: Argument 1 could not be converted to one of: sequence<sequence<ByteString>>, record<ByteString, ByteString>.",
    );
  }
  const other = listOf(init);
  if (other) return list.appendAll(other);
  const pairs =
    Symbol.iterator in init
      ? Array.from(init as Iterable<Iterable<unknown>>, (pair) => (typeof pair === "string" ? [pair] : [...pair]))
      : Object.entries(init);
  for (const pair of pairs) {
    if (pair.length !== 2)
      throw new TypeError(`Headers constructor: expected name/value pair to be length 2, found ${pair.length}.`);
    list.append(toName(pair[0], "append"), toValue(pair[1], "append"));
  }
  return list;
}

export class Headers {
  readonly #list: HeaderList;

  static {
    listOf = (headers) => (#list in headers ? headers.#list : undefined);
    makePairIterable(Headers, (headers) => headers.#list.sorted);
  }

  constructor(init: unknown = undefined) {
    this.#list = adopted ?? new HeaderList();
    adopted = undefined;
    if (init !== undefined) fillHeaders(this.#list, init);
  }

  get #changeable(): HeaderList {
    if (this.#list.isImmutable) throw new TypeError("immutable");
    return this.#list;
  }

  append(name: unknown, value: unknown): void {
    requireArguments(arguments.length, 2, "Headers.append");
    this.#changeable.append(toName(name, "append"), toValue(value, "append"));
  }

  delete(name: unknown): void {
    requireArguments(arguments.length, 1, "Headers.delete");
    this.#changeable.delete(toName(name, "delete").toLowerCase());
  }

  get(name: unknown): string | null {
    requireArguments(arguments.length, 1, "Headers.get");
    return this.#list.get(toName(name, "get").toLowerCase());
  }

  has(name: unknown): boolean {
    requireArguments(arguments.length, 1, "Headers.has");
    return this.#list.entries.has(toName(name, "has").toLowerCase());
  }

  set(name: unknown, value: unknown): void {
    requireArguments(arguments.length, 2, "Headers.set");
    this.#changeable.set(toName(name, "set"), toValue(value, "set"));
  }

  getSetCookie(): string[] {
    return [...(this.#list.entries.get("set-cookie")?.values ?? [])];
  }

  [kInspect](_depth: number, options: object): string {
    const shown = Array.from(this.#list.entries.values(), ({ name, values }) => [name, values.join(", ")]);
    return `Headers ${inspect(Object.fromEntries(shown), options)}`;
  }
}

shapeAsWebInterface(Headers);

/** A `Headers` that shows and changes `list`. */
export function headersFor(list: HeaderList): Headers {
  adopted = list;
  return new Headers();
}
