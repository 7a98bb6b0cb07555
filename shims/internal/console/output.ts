// Where a console's text goes.

import { windowSize } from "binding:terminal";
import { standardStreams, writeStandard } from "internal/process/stdio";
import { type MaybeTerminal, shouldColorize } from "internal/util/colorize";
import { formatValues } from "internal/util/format";
import type { InspectOptions } from "internal/util/inspect";
import { isStackOverflow } from "internal/util/inspect/render";
import { unbind } from "internal/util/intrinsics";
import process from "process";

export interface ConsoleStream extends MaybeTerminal {
  write(text: string, callback?: (error?: Error | null) => void): unknown;
  once?(event: string, listener: () => void): unknown;
  removeListener?(event: string, listener: () => void): unknown;
  listenerCount?(event: string): number;
  _writableState?: { errorEmitted?: boolean };
}

export interface OutputSettings {
  ignoreErrors: boolean;
  colorMode: boolean | "auto";
  inspectOptions: InspectOptions | undefined;
}

const COLORED: InspectOptions = { colors: true };

const STANDARD_NAMES = ["stdin", "stdout", "stderr"] as const;

const getterOf = unbind<[key: string], unknown>(Reflect.get(Object.prototype, "__lookupGetter__"));
const standardGetters = STANDARD_NAMES.map((name) => getterOf(process, name));

function ignore(): void {}

export class Output {
  /** A stream, or the descriptor of a standard one that has not been needed yet. */
  #target: ConsoleStream | 1 | 2;
  #settings: OutputSettings;
  /** Whether the descriptor is a terminal, once that is known. */
  #isTerminal: boolean | undefined;

  constructor(target: ConsoleStream | 1 | 2, settings: OutputSettings) {
    this.#target = target;
    this.#settings = settings;
  }

  get stream(): ConsoleStream {
    if (typeof this.#target === "number") this.#target = process[STANDARD_NAMES[this.#target]] as ConsoleStream;
    return this.#target;
  }

  set stream(stream: ConsoleStream) {
    this.#target = stream;
  }

  /** The descriptor to write to directly, so long as nobody could have tampered with its stream. */
  get #descriptor(): number | undefined {
    const target = this.#target;
    if (typeof target !== "number" || standardStreams[target]) return undefined;
    return getterOf(process, STANDARD_NAMES[target]) === standardGetters[target] ? target : undefined;
  }

  #wantsColor(): boolean {
    const { colorMode } = this.#settings;
    if (colorMode !== "auto") return colorMode;
    const fd = this.#descriptor;
    return shouldColorize(
      fd === undefined || (this.#isTerminal ??= typeof windowSize(fd) !== "number") ? this.stream : undefined,
    );
  }

  inspectOptions(): InspectOptions | undefined {
    const given = this.#settings.inspectOptions;
    if (!this.#wantsColor() || given?.colors !== undefined) return given;
    return given ? { ...given, colors: true } : COLORED;
  }

  format(values: readonly unknown[]): string {
    const first = values[0];
    return values.length === 1 && typeof first === "string" ? first : formatValues(values, this.inspectOptions());
  }

  write(text: string): void {
    const fd = this.#descriptor;
    if (fd !== undefined) writeStandard(fd, text);
    else if (this.#settings.ignoreErrors) writeQuietly(this.stream, text);
    else this.stream.write(text);
  }
}

/** A stream can fail at once or later, by an event that would otherwise end the process. */
function writeQuietly(stream: ConsoleStream, text: string): void {
  const afterWrite = (error?: Error | null): void => {
    if (error && !stream._writableState?.errorEmitted && stream.listenerCount?.("error") === 0)
      stream.once?.("error", ignore);
  };
  try {
    stream.write(text, afterWrite);
  } catch (error) {
    if (isStackOverflow(error)) throw error;
  }
}
