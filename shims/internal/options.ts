// The flags of this process, from its command line and `NODE_OPTIONS`.

import { aliases, commandLineOnly, flags, V8_FAMILY, type Value } from "internal/cli/flags";

export type Options = Map<string, Value>;

/** Ends the process with status 9. Its message follows the program's name. */
export class UsageError extends Error {}

let chosen: Options = new Map();

/** A flag's value, or its default. `--no-NAME` is the opposite of the switch `--NAME`. */
export function getOption(name: string): Value | undefined {
  const value = chosen.get(name) ?? flags.get(name)?.initial;
  if (value !== undefined) return value;
  return name.startsWith("--no-") ? !getOption(`--${name.slice(5)}`) : undefined;
}

export const getListOption = (name: string): readonly string[] => getOption(name) as string[];

/** Whether the flag was given at all. */
export const hasOption = (name: string): boolean => chosen.has(name);

export function setOptions(options: Options): void {
  chosen = options;
}

/** Flags that take a value only after `=`. */
const OPTIONAL_VALUE = /^--(?:inspect|experimental-specifier-resolution|http-parser)/;

/** Reads the flag at `words[at]` into `options`, and returns the index after it. */
function readFlag(words: readonly string[], at: number, options: Options, isFromEnvironment: boolean): number {
  const word = words[at++];
  const equals = word.startsWith("--") ? word.indexOf("=") : -1;
  const typed = equals < 0 ? word : word.slice(0, equals + 1);
  const attached = equals < 0 ? undefined : word.slice(equals + 1);
  const spelled = (equals < 0 ? word : word.slice(0, equals)).replaceAll("_", "-");
  const isNegated = spelled.startsWith("--no-");
  const positive = isNegated ? `--${spelled.slice(5)}` : spelled;
  let name = word === "-pe" ? "--print" : (aliases.get(positive) ?? positive);
  let flag = flags.get(name);

  if (isFromEnvironment && (flag === undefined || commandLineOnly.has(name))) {
    throw new UsageError(`${typed} is not allowed in NODE_OPTIONS`);
  }
  if (flag === undefined && !V8_FAMILY.test(spelled)) throw new UsageError(`bad option: ${word}`);
  if (name === "--print" && (word === "-pe" || attached !== undefined || /^(?!-)./s.test(words[at] ?? ""))) {
    options.set(name, true);
    flag = flags.get((name = "--eval"));
  }
  if (flag === undefined || flag.kind === "engine" || flag.kind === "switch") {
    const keepsValue = flag?.kind !== "switch" || OPTIONAL_VALUE.test(name);
    options.set(name, (keepsValue && attached) || !isNegated);
    return at;
  }
  if (isNegated) throw new UsageError(`${typed} is an invalid negation because it is not a boolean option`);

  let value = attached ?? words[at++];
  if (attached === undefined ? value === undefined || value.startsWith("-") : value === "") {
    throw new UsageError(`${typed} requires an argument`);
  }
  if (attached === undefined && value.startsWith("\\-")) value = value.slice(1);
  if (flag.kind === "list") options.set(name, [...((options.get(name) as string[] | undefined) ?? []), value]);
  else options.set(name, flag.kind === "number" ? Number.parseInt(value, 10) || 0 : value);
  return at;
}

/** Adds the leading flags of `words` to `options`. What follows them is the program and its arguments. */
export function parseCommandLine(words: readonly string[], options: Options): { execArgv: string[]; rest: string[] } {
  let at = 0;
  while (at < words.length && words[at].length > 1 && words[at][0] === "-" && words[at] !== "--") {
    at = readFlag(words, at, options, false);
  }
  return { execArgv: words.slice(0, at), rest: words.slice(words[at] === "--" ? at + 1 : at) };
}

/** Splits at spaces outside double quotes, in which a backslash escapes. */
function splitWords(text: string): string[] {
  const QUOTED = /"((?:[^"\\]|\\.)*)"/gs;
  if (text.replace(QUOTED, "").includes('"'))
    throw new UsageError("invalid value for NODE_OPTIONS (unterminated string)");
  const words = text.match(/(?:[^ "]|"(?:[^"\\]|\\.)*")+/gs) ?? [];
  return words.map((word) => word.replace(QUOTED, (_, inside: string) => inside.replace(/\\(.)/gs, "$1")));
}

export function parseNodeOptions(text: string, options: Options): void {
  const words = splitWords(text);
  for (let at = 0; at < words.length && /^-./.test(words[at]);) at = readFlag(words, at, options, true);
}

const EXCLUSIVE = [
  ["--check", "--eval"],
  ["--test", "--check"],
  ["--test", "--eval"],
  ["--test", "--interactive"],
  ["--watch", "--check"],
  ["--watch", "--eval"],
  ["--watch", "--interactive"],
  ["--tls-min-v1.3", "--tls-max-v1.2"],
  ["--use-openssl-ca", "--use-bundled-ca"],
];

const CHOICES = [
  ["--unhandled-rejections", "warn-with-error-code", "throw", "strict", "warn", "none"],
  ["--dns-result-order", "verbatim", "ipv4first", "ipv6first"],
  ["--test-isolation", "process", "none"],
  ["--use-largepages", "off", "on", "silent"],
  ["--disable-proto", "delete", "throw"],
  ["--trace-require-module", "all", "no-node-modules"],
];

const INPUT_TYPES = ["commonjs", "module", "commonjs-typescript", "module-typescript"];

export function checkOptions(options: Options): void {
  const isOn = (name: string): boolean => options.has(name) && options.get(name) !== false;
  for (const [first, second] of EXCLUSIVE) {
    if (isOn(first) && isOn(second)) throw new UsageError(`either ${first} or ${second} can be used, not both`);
  }
  for (const choices of CHOICES) {
    const value = options.get(choices[0]);
    if (value !== undefined && choices.indexOf(value as string) < 1)
      throw new UsageError(`invalid value for ${choices[0]}`);
  }
  if (options.has("--input-type") && !INPUT_TYPES.includes(options.get("--input-type") as string)) {
    throw new UsageError('--input-type must be "module","commonjs", "module-typescript" or "commonjs-typescript"');
  }
}
