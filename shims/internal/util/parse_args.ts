// `util.parseArgs`.

import { defineError, ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE } from "internal/errors";
import { process } from "internal/process/object";
import { assertArray, assertBoolean, assertObject, assertString } from "internal/validate";

const ERR_PARSE_ARGS_INVALID_OPTION_VALUE = defineError(
  "ERR_PARSE_ARGS_INVALID_OPTION_VALUE",
  TypeError,
  (text: string) => text,
);
const ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL = defineError(
  "ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL",
  TypeError,
  (argument: string) => `Unexpected argument '${argument}'. This command does not take positional arguments`,
);
const ERR_PARSE_ARGS_UNKNOWN_OPTION = defineError(
  "ERR_PARSE_ARGS_UNKNOWN_OPTION",
  TypeError,
  (option: string, hints: boolean) => {
    const hint = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- ${JSON.stringify(option)}`;
    return `Unknown option '${option}'${hints ? hint : ""}`;
  },
);

interface Option {
  type: "string" | "boolean";
  short?: string;
  multiple?: boolean;
  default?: unknown;
}

interface OptionToken {
  kind: "option";
  name: string;
  rawName: string;
  index: number;
  value: string | undefined;
  inlineValue: boolean | undefined;
}

type Token =
  | OptionToken
  | { kind: "positional"; index: number; value: string }
  | { kind: "option-terminator"; index: number };
type Options = Map<string, Option>;

/** Only own properties count, so that a polluted `Object.prototype` changes nothing. */
const ownProperties = (object: object): Record<string, unknown> => Object.assign(Object.create(null), object);

function readOption(given: unknown, path: string): Option {
  assertObject(given, path);
  const option = ownProperties(given);
  const { type, short, multiple, default: fallback } = option;
  if (type !== "string" && type !== "boolean")
    throw new ERR_INVALID_ARG_TYPE(`${path}.type`, "('string|boolean')", type);
  if ("short" in option) {
    assertString(short, `${path}.short`);
    if (short.length !== 1) throw new ERR_INVALID_ARG_VALUE(`${path}.short`, short, "must be a single character");
  }
  if ("multiple" in option) assertBoolean(multiple, `${path}.multiple`);
  const check: (value: unknown, name: string) => void = type === "string" ? assertString : assertBoolean;
  if (fallback !== undefined && multiple) {
    assertArray(fallback, `${path}.default`);
    for (const [index, item] of fallback.entries()) check(item, `${path}.default[${index}]`);
  } else if (fallback !== undefined) check(fallback, `${path}.default`);
  return option as unknown as Option;
}

function tokenize(args: string[], options: Options): Token[] {
  const tokens: Token[] = [];
  let index = 0;
  /** With no inline value, an option that wants one takes the next argument. */
  const addOption = (name: string, rawName: string, inline: string | undefined): void => {
    const token: OptionToken = { kind: "option", name, rawName, index, value: inline, inlineValue: undefined };
    if (inline === undefined && options.get(name)?.type === "string" && index + 1 < args.length)
      token.value = args[++index];
    if (token.value !== undefined) token.inlineValue = inline !== undefined;
    tokens.push(token);
  };
  for (; index < args.length && args[index] !== "--"; index++) {
    const argument = args[index];
    if (argument.length < 2 || argument[0] !== "-") tokens.push({ kind: "positional", index, value: argument });
    else if (argument[1] === "-") {
      const equals = argument.indexOf("=", 3);
      const rawName = equals < 0 ? argument : argument.slice(0, equals);
      addOption(rawName.slice(2), rawName, equals < 0 ? undefined : argument.slice(equals + 1));
    } else {
      for (let at = 1; at < argument.length; at++) {
        const name = options.keys().find((long) => options.get(long)?.short === argument[at]) ?? argument[at];
        const rest = options.get(name)?.type === "string" ? argument.slice(at + 1) : "";
        addOption(name, `-${argument[at]}`, rest || undefined);
        at += rest.length;
      }
    }
  }
  if (index < args.length) tokens.push({ kind: "option-terminator", index });
  while (++index < args.length) tokens.push({ kind: "positional", index, value: args[index] });
  return tokens;
}

function checkUsage({ name, rawName, value, inlineValue }: OptionToken, option: Option): void {
  const names = option.short ? `-${option.short}, --${name}` : `--${name}`;
  let problem: string | undefined;
  if (option.type === "boolean") {
    if (value !== undefined) problem = `Option '${names}' does not take an argument`;
  } else if (typeof value !== "string") problem = `Option '${names} <value>' argument missing`;
  else if (!inlineValue && value.length > 1 && value.startsWith("-")) {
    const example = rawName.startsWith("--") ? `'${rawName}=-XYZ'` : `'--${name}=-XYZ' or '${rawName}-XYZ'`;
    problem =
      `Option '${rawName}' argument is ambiguous.\nDid you forget to specify the option argument for '${rawName}'?\n` +
      `To specify an option argument starting with a dash use ${example}.`;
  }
  if (problem) throw new ERR_PARSE_ARGS_INVALID_OPTION_VALUE(problem);
}

/** With `node -e`, no script's name comes before the arguments. */
function ownArguments(): string[] {
  const isEvaluating = process.execArgv.some((flag) => /^(?:-e|-p|-pe|--eval|--print)(?:=|$)/.test(flag));
  return process.argv.slice(isEvaluating ? 1 : 2);
}

export function parseArgs(given: object = {}): object {
  const config = ownProperties(given);
  const args = config.args ?? ownArguments();
  assertArray(args, "args");
  const flag = (name: string, fallback: boolean): boolean => {
    const value = config[name] ?? fallback;
    assertBoolean(value, name);
    return value;
  };
  const strict = flag("strict", true);
  const [allowPositionals, wantsTokens, allowNegative] = [
    flag("allowPositionals", !strict),
    flag("tokens", false),
    flag("allowNegative", false),
  ];
  const described = config.options ?? {};
  assertObject(described, "options");
  const options: Options = new Map(
    Object.entries(described).map(([name, option]) => [name, readOption(option, `options.${name}`)]),
  );

  const tokens = tokenize(args as string[], options);
  const values: Record<string, unknown> = Object.create(null);
  const positionals: string[] = [];
  for (const token of tokens) {
    if (token.kind === "positional") {
      if (!allowPositionals) throw new ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL(token.value);
      positionals.push(token.value);
    }
    if (token.kind !== "option") continue;
    const isNegated = allowNegative && token.name.startsWith("no-") && token.value === undefined;
    if (strict) {
      const negated = allowNegative && token.name.startsWith("no-") ? options.get(token.name.slice(3)) : undefined;
      const option = options.get(token.name) ?? (negated?.type === "boolean" ? negated : undefined);
      if (!option) throw new ERR_PARSE_ARGS_UNKNOWN_OPTION(token.rawName, allowPositionals);
      checkUsage(token, option);
    }
    if (isNegated) token.name = token.name.slice(3);
    if (token.name === "__proto__") continue;
    const value = token.value ?? !isNegated;
    if (options.get(token.name)?.multiple) ((values[token.name] ??= []) as unknown[]).push(value);
    else values[token.name] = value;
  }
  for (const [name, option] of options) {
    if (option.default !== undefined && name !== "__proto__") values[name] ??= option.default;
  }
  return wantsTokens ? { values, positionals, tokens } : { values, positionals };
}
