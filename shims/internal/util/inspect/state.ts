// The options of one call to `inspect`, and how far it has got.

import { colors } from "internal/util/ansi";

export const kCustomInspect: unique symbol = Symbol.for("nodejs.util.inspect.custom");

export type Stylize = (text: string, style: string) => string;

interface Settings {
  showHidden: boolean;
  depth: number | null;
  colors: boolean;
  customInspect: boolean;
  showProxy: boolean;
  maxArrayLength: number | null;
  maxStringLength: number | null;
  breakLength: number;
  compact: number | boolean;
  sorted: boolean | ((a: string, b: string) => number);
  getters: boolean | "get" | "set";
  numericSeparator: boolean;
}

export type InspectOptions = Partial<Settings> & { stylize?: Stylize };

export interface State extends Settings {
  maxArrayLength: number;
  maxStringLength: number;
  stylize: Stylize;
  /** The caller's options, if some of them are meant for custom inspection methods. */
  extraOptions: object | undefined;
  indent: number;
  /** The objects being rendered, outermost first. */
  ancestors: object[];
  /** The number in each `<ref *1>` label. */
  labels: Map<object, number> | undefined;
  /** The level of the object that was opened last. */
  lastLevel: number;
  /** Characters produced so far at each indentation. */
  produced: number[];
}

export const defaultOptions: Settings = Object.seal({
  showHidden: false,
  depth: 2,
  colors: false,
  customInspect: true,
  showProxy: false,
  maxArrayLength: 100,
  maxStringLength: 10000,
  breakLength: 80,
  compact: 3,
  sorted: false,
  getters: false,
  numericSeparator: false,
});

export const styles: Record<string, string | undefined> = Object.assign(Object.create(null), {
  special: "cyan",
  number: "yellow",
  bigint: "yellow",
  boolean: "yellow",
  undefined: "grey",
  null: "bold",
  string: "green",
  symbol: "green",
  date: "magenta",
  regexp: "red",
  module: "underline",
});

export const unstyled: Stylize = (text) => text;

const colored: Stylize = (text, style) => {
  const codes = colors[styles[style] ?? ""];
  return codes ? `\x1b[${codes[0]}m${text}\x1b[${codes[1]}m` : text;
};

const { hasOwn, keys } = Object;

export function newState(options?: InspectOptions | boolean): State {
  const state = {
    ...defaultOptions,
    stylize: unstyled,
    extraOptions: undefined,
    indent: 0,
    ancestors: [],
    labels: undefined,
    lastLevel: 0,
    produced: [],
  } as State;
  if (typeof options === "boolean") state.showHidden = options;
  else if (options) {
    for (const key of keys(options) as (keyof InspectOptions)[]) {
      if (key === "stylize" || hasOwn(defaultOptions, key)) (state as Record<typeof key, unknown>)[key] = options[key];
      else state.extraOptions = options;
    }
  }
  if (state.colors) state.stylize = colored;
  if (state.maxArrayLength === null) state.maxArrayLength = Infinity;
  if (state.maxStringLength === null) state.maxStringLength = Infinity;
  return state;
}

/** The options to hand to a custom inspection method. One from another realm gets none of this realm's objects. */
export function publicOptions(state: State, isForeign: boolean): InspectOptions {
  const options: Record<string, unknown> = { stylize: state.stylize };
  for (const key of keys(defaultOptions) as (keyof Settings)[]) options[key] = state[key];
  Object.assign(options, state.extraOptions);
  if (!isForeign) return options;

  const stylize: Stylize = (text, style) => {
    try {
      return `${state.stylize(text, style)}`;
    } catch {
      return text;
    }
  };
  const primitives = Object.entries(options).filter(([, value]) => Object(value) !== value);
  return Object.assign(Object.create(null), Object.fromEntries(primitives), {
    stylize: Object.setPrototypeOf(stylize, null),
  });
}

export const isTooDeep = (state: State, level: number): boolean => state.depth !== null && level > state.depth;

/** "... 3 more items". */
export const more = (count: number, noun: string): string => `... ${count} more ${noun}${count > 1 ? "s" : ""}`;
