// The `Console` class, and the making of the global console.

import { now } from "binding:kernel";
import { type ConsoleStream, Output, type OutputSettings } from "internal/console/output";
import { tableText } from "internal/console/table";
import { defineHidden, named } from "internal/define";
import { type Channel, channel } from "internal/diagnostics/channel";
import { defineError, ERR_INCOMPATIBLE_OPTION_PAIR } from "internal/errors";
import { process } from "internal/process/object";
import { captureStack } from "internal/util/call_sites";
import { inspect, type InspectOptions } from "internal/util/inspect";
import { isMap } from "internal/util/types";
import { assertArray, assertInteger, assertObject, assertOneOf } from "internal/validate";
import { emitWarning } from "internal/warnings";

const ERR_CONSOLE_WRITABLE_STREAM = defineError(
  "ERR_CONSOLE_WRITABLE_STREAM",
  TypeError,
  (name: string) => `Console expects a writable stream instance for ${name}`,
);

interface State {
  out: Output;
  err: Output;
  indentation: string;
  indentStep: number;
  counts: Map<string, number>;
  times: Map<string, number>;
}

const kState = Symbol("kState");
const MOST_INDENTATION = 1000;
const [onLog, onInfo, onDebug, onWarn, onError] = ["log", "info", "debug", "warn", "error"].map((name) =>
  channel(`console.${name}`),
);

function print({ indentation }: State, output: Output, text: string): void {
  output.write(indentation === "" ? `${text}\n` : `${indentation}${text.replaceAll("\n", `\n${indentation}`)}\n`);
}

function report(state: State, output: Output, listeners: Channel, values: unknown[]): void {
  if (listeners.hasSubscribers) listeners.publish(values);
  print(state, output, output.format(values));
}

function durationText(milliseconds: number): string {
  if (milliseconds < 1000) return `${Number(milliseconds.toFixed(3))}ms`;
  if (milliseconds < 60_000) return `${(milliseconds / 1000).toFixed(3)}s`;
  const seconds = ((milliseconds % 60_000) / 1000).toFixed(3).padStart(6, "0");
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 60) return `${minutes}:${seconds} (m:ss.mmm)`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${seconds} (h:mm:ss.mmm)`;
}

function logTime(console: Methods, label: string, method: string, values: unknown[]): void {
  const start = console[kState].times.get(label);
  if (start === undefined) emitWarning(`No such label '${label}' for console.${method}()`);
  else console.log("%s: %s", label, durationText(now() - start), ...values);
}

// Methods call each other through `this`, so that replacing `log` or `warn` catches the rest.
class Methods {
  declare [kState]: State;

  log(...values: unknown[]): void {
    report(this[kState], this[kState].out, onLog, values);
  }

  info(...values: unknown[]): void {
    report(this[kState], this[kState].out, onInfo, values);
  }

  debug(...values: unknown[]): void {
    report(this[kState], this[kState].out, onDebug, values);
  }

  warn(...values: unknown[]): void {
    report(this[kState], this[kState].err, onWarn, values);
  }

  error(...values: unknown[]): void {
    report(this[kState], this[kState].err, onError, values);
  }

  dir(value: unknown, options?: InspectOptions): void {
    const { out } = this[kState];
    print(this[kState], out, inspect(value, { customInspect: false, ...out.inspectOptions(), ...options }));
  }

  time(label: string = "default"): void {
    const name = `${label}`;
    if (this[kState].times.has(name)) emitWarning(`Label '${name}' already exists for console.time()`);
    else this[kState].times.set(name, now());
  }

  timeEnd(label: string = "default"): void {
    logTime(this, `${label}`, "timeEnd", []);
    this[kState].times.delete(`${label}`);
  }

  timeLog(label: string = "default", ...values: unknown[]): void {
    logTime(this, `${label}`, "timeLog", values);
  }

  trace(...values: unknown[]): void {
    const holder = { name: "Trace", message: this[kState].err.format(values), stack: "" };
    captureStack(holder, Methods.prototype.trace);
    this.error(holder.stack);
  }

  assert(condition?: unknown, ...values: unknown[]): void {
    if (condition) return;
    if (typeof values[0] === "string") this.warn(`Assertion failed: ${values[0]}`, ...values.slice(1));
    else this.warn("Assertion failed", ...values);
  }

  clear(): void {
    const { stream } = this[kState].out;
    if (!stream.isTTY || process.env.TERM === "dumb") return;
    stream.write("\x1b[1;1H");
    stream.write("\x1b[0J");
  }

  count(label: string = "default"): void {
    const name = `${label}`;
    const count = (this[kState].counts.get(name) ?? 0) + 1;
    this[kState].counts.set(name, count);
    this.log(`${name}: ${count}`);
  }

  countReset(label: string = "default"): void {
    if (!this[kState].counts.delete(`${label}`)) emitWarning(`Count for '${label}' does not exist`);
  }

  group(...values: unknown[]): void {
    if (values.length > 0) this.log(...values);
    this[kState].indentation += " ".repeat(this[kState].indentStep);
  }

  groupEnd(): void {
    this[kState].indentation = this[kState].indentation.slice(this[kState].indentStep);
  }

  table(data: unknown, properties?: string[]): void {
    if (properties !== undefined) assertArray(properties, "properties");
    const isTabular = typeof data === "object" && data !== null;
    this.log(isTabular ? tableText(data, properties, this[kState].out.inspectOptions()) : data);
  }
}

const { prototype } = Methods;
const methods = Object.fromEntries(
  Object.getOwnPropertyNames(prototype)
    .slice(1)
    .map((name) => [name, Reflect.get(prototype, name)]),
);
Object.assign(methods, { dirxml: prototype.log, groupCollapsed: prototype.group });

/** Each method is bound, so that it can be passed around; `source` is where overriding ones are found. */
function setUp(console: object, source: object, out: Output, err: Output, indentStep: number): void {
  for (const name of Object.keys(methods)) {
    const bound = (Reflect.get(source, name) as Function).bind(console);
    Reflect.set(console, name, named(name, bound));
  }
  const state: State = { out, err, indentation: "", indentStep, counts: new Map(), times: new Map() };
  defineHidden(console, { [kState]: state, _times: state.times });
  for (const [name, output] of Object.entries({ _stdout: out, _stderr: err })) {
    const set = (stream: ConsoleStream): void => void (output.stream = stream);
    Object.defineProperty(console, name, { get: () => output.stream, set, configurable: true });
  }
}

interface ConsoleOptions {
  stdout: ConsoleStream;
  stderr?: ConsoleStream;
  ignoreErrors?: boolean;
  colorMode?: boolean | "auto";
  inspectOptions?: InspectOptions | Map<ConsoleStream, InspectOptions>;
  groupIndentation?: number;
}

function outputFor(stream: ConsoleStream, options: ConsoleOptions): Output {
  const { ignoreErrors = true, colorMode = "auto", inspectOptions: given } = options;
  const inspectOptions = (isMap(given) ? given.get(stream) : given) as InspectOptions | undefined;
  if (inspectOptions?.colors !== undefined && options.colorMode !== undefined) {
    throw new ERR_INCOMPATIBLE_OPTION_PAIR("options.inspectOptions.color", "colorMode");
  }
  return new Output(stream, { ignoreErrors: Boolean(ignoreErrors), colorMode, inspectOptions });
}

export type Console = Methods;

export const Console = function Console(this: object, first: ConsoleOptions | ConsoleStream, ...rest: unknown[]) {
  if (!(this instanceof Console)) return Reflect.construct(Console, [first, ...rest]);
  const isPositional = !first || typeof (first as ConsoleStream).write === "function";
  const options = (isPositional ? { stdout: first, stderr: rest[0], ignoreErrors: rest[1] } : first) as ConsoleOptions;
  const { stdout, stderr = stdout, colorMode = "auto", inspectOptions, groupIndentation = 2 } = options;
  if (typeof stdout?.write !== "function") throw new ERR_CONSOLE_WRITABLE_STREAM("stdout");
  if (typeof stderr?.write !== "function") throw new ERR_CONSOLE_WRITABLE_STREAM("stderr");
  assertOneOf(colorMode, "colorMode", ["auto", true, false]);
  assertInteger(groupIndentation, "groupIndentation", 0, MOST_INDENTATION);
  if (inspectOptions !== undefined) assertObject(inspectOptions, "options.inspectOptions");
  setUp(this, this, outputFor(stdout, options), outputFor(stderr, options), groupIndentation);
  return this;
} as unknown as new (options: ConsoleOptions | ConsoleStream, stderr?: ConsoleStream) => Console;

Object.assign(Console.prototype, methods);
Object.defineProperty(Console, Symbol.hasInstance, {
  value(this: Function, value: object | undefined): boolean {
    return (
      (this === Console && Object(value) === value && kState in (value as object)) ||
      Function.prototype[Symbol.hasInstance].call(this, value)
    );
  },
});

/** The global console is a namespace object, with no class of its own. */
export function createGlobalConsole(): Console {
  const console = Object.create({});
  const settings: OutputSettings = { ignoreErrors: true, colorMode: "auto", inspectOptions: undefined };
  setUp(console, methods, new Output(1, settings), new Output(2, settings), 2);
  Object.defineProperty(console, Symbol.toStringTag, { value: "console", configurable: true });
  return Object.assign(console, { Console });
}
