// `MIMEType` and `MIMEParams`, after the WHATWG MIME Sniffing standard.

import { defineError } from "internal/errors";

const ERR_INVALID_MIME_SYNTAX = defineError(
  "ERR_INVALID_MIME_SYNTAX",
  TypeError,
  (part: string, text: string, at: number) =>
    `The MIME syntax for a ${part} in "${text}" is invalid${at < 0 ? "" : ` at ${at}`}`,
);

const NOT_TOKEN = /[^\w!#$%&'*+.^`|~-]/;
const NOT_QUOTABLE = /[^\t -~\x80-\xff]/;
const PARAMETER = /;[\t\n\r ]*([^;=]*)(?:=(?:"((?:\\.?|[^"\\])*)"?[^;]*|([^;]*)))?/gs;

const isToken = (text: string): boolean => text !== "" && !NOT_TOKEN.test(text);

function trimEnd(text: string): string {
  let end = text.length;
  while (end > 0 && "\t\n\r ".includes(text[end - 1])) end--;
  return text.slice(0, end);
}

/** `whole` is what the error quotes. */
function requireToken(text: string, part: string, whole = text): string {
  if (!isToken(text)) throw new ERR_INVALID_MIME_SYNTAX(part, whole, text.search(NOT_TOKEN));
  return text;
}

export class MIMEParams {
  readonly #values = new Map<string, string>();
  declare [Symbol.iterator]: () => IterableIterator<[string, string]>;

  delete(name: string): void {
    this.#values.delete(name);
  }

  get(name: string): string | null {
    return this.#values.get(name) ?? null;
  }

  has(name: string): boolean {
    return this.#values.has(name);
  }

  set(name: string, value: string): void {
    const [key, text] = [requireToken(`${name}`, "parameter name"), `${value}`];
    if (NOT_QUOTABLE.test(text)) throw new ERR_INVALID_MIME_SYNTAX("parameter value", text, text.search(NOT_QUOTABLE));
    this.#values.set(key, text);
  }

  *entries(): IterableIterator<[string, string]> {
    yield* this.#values;
  }

  *keys(): IterableIterator<string> {
    yield* this.#values.keys();
  }

  *values(): IterableIterator<string> {
    yield* this.#values.values();
  }

  toString(): string {
    const quoted = (value: string): string => (isToken(value) ? value : `"${value.replace(/["\\]/g, "\\$&")}"`);
    return Array.from(this.#values, ([name, value]) => `${name}=${quoted(value)}`).join(";");
  }

  toJSON(): string {
    return this.toString();
  }
}

Object.defineProperty(MIMEParams.prototype, Symbol.iterator, {
  value: MIMEParams.prototype.entries,
  writable: true,
  configurable: true,
});

export class MIMEType {
  #type: string;
  #subtype: string;
  readonly #params = new MIMEParams();

  constructor(input: string) {
    const whole = `${input}`;
    const [, type, subtype, parameters] = /^[\t\n\r ]*([^/]*)\/([^;]*)(.*)$/s.exec(trimEnd(whole)) ?? [];
    this.#type = requireToken(type ?? "", "type", whole).toLowerCase();
    this.#subtype = requireToken(trimEnd(subtype), "subtype", whole).toLowerCase();
    for (const [, name, quoted, bare] of parameters.matchAll(PARAMETER)) {
      const value = quoted?.replace(/\\(.)/gs, "$1") ?? (trimEnd(bare ?? "") || undefined);
      const key = name.toLowerCase();
      if (value !== undefined && isToken(name) && !NOT_QUOTABLE.test(value) && !this.#params.has(key))
        this.#params.set(key, value);
    }
  }

  get type(): string {
    return this.#type;
  }

  set type(value: string) {
    this.#type = requireToken(`${value}`, "type").toLowerCase();
  }

  get subtype(): string {
    return this.#subtype;
  }

  set subtype(value: string) {
    this.#subtype = requireToken(`${value}`, "subtype").toLowerCase();
  }

  get essence(): string {
    return `${this.#type}/${this.#subtype}`;
  }

  get params(): MIMEParams {
    return this.#params;
  }

  toString(): string {
    const parameters = this.#params.toString();
    return parameters ? `${this.essence};${parameters}` : this.essence;
  }

  toJSON(): string {
    return this.toString();
  }
}
