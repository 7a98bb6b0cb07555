// Reading an options bag as ECMA-402 does, and the shape that its constructors share.

export interface Part {
  type: string;
  value: string;
}

export const WIDTHS = ["long", "short", "narrow"] as const;

export const joinParts = (parts: Part[]): string => parts.reduce((text, part) => text + part.value, "");

/** The same fields, without those that are `undefined`. */
export function defined<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}

export class OptionReader {
  readonly #options: Record<string, unknown>;
  readonly #owner: string;

  constructor(options: unknown, owner: string) {
    if (options === null) throw new TypeError(`Intl.${owner} called on null or undefined`);
    this.#options = options === undefined ? Object.create(null) : Object(options);
    this.#owner = owner;
    this.choice("localeMatcher", ["lookup", "best fit"]);
  }

  raw(name: string): unknown {
    return this.#options[name];
  }

  text(name: string): string | undefined {
    const value = this.#options[name];
    return value === undefined ? undefined : `${value}`;
  }

  flag(name: string): boolean | undefined {
    const value = this.#options[name];
    return value === undefined ? undefined : Boolean(value);
  }

  choice<const T extends string>(name: string, choices: readonly T[]): T | undefined {
    const value = this.text(name) as T | undefined;
    if (value === undefined || choices.includes(value)) return value;
    throw new RangeError(`Value ${value} out of range for Intl.${this.#owner} options property ${name}`);
  }

  integer(name: string, min: number, max: number): number | undefined {
    const given = this.#options[name];
    if (given === undefined) return undefined;
    const value = +(given as number);
    if (!(value >= min && value <= max)) throw new RangeError(`${name} value is out of range.`);
    return Math.floor(value);
  }

  /** The value of a Unicode extension keyword, such as "latn" or "islamic-civil". */
  keyword(name: string): string | undefined {
    const value = this.text(name);
    if (value !== undefined && !/^[a-z\d]{3,8}(?:-[a-z\d]{3,8})*$/i.test(value))
      throw new RangeError(`Invalid ${name} : ${value}`);
    return value?.toLowerCase();
  }
}

/** Splits a layout at its gaps. Of the text between, spaces are literals and the rest has the type `wordType`. */
export function fillLayout(layout: string, gaps: Part[][], wordType = "literal"): Part[] {
  return layout.split(/\{(\d)\}/).flatMap((piece, index) => {
    if (index % 2 === 1) return gaps[Number(piece)];
    const word = wordType === "literal" ? piece : piece.trim();
    const at = piece.indexOf(word);
    const texts = [piece.slice(0, at), word, piece.slice(at + word.length)];
    return texts
      .map((value, side) => ({ type: side === 1 ? wordType : "literal", value }))
      .filter(({ value }) => value !== "");
  });
}
