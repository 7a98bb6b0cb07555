// The options of `createInterface`.

import { ERR_INVALID_ARG_VALUE } from "internal/errors";
import type { Completer } from "internal/readline/interface";
import { ESCAPE_CODE_TIMEOUT } from "internal/readline/keypress";
import type { Input, Output } from "internal/readline/streams";
import { assertAbortSignal, assertArray, assertNumber, assertUint32, type SignalLike } from "internal/validate";

const LEAST_CRLF_DELAY = 100;

export interface Options {
  input: Input;
  output?: Output | null;
  completer?: Completer;
  terminal?: boolean;
  history?: string[];
  historySize?: number;
  removeHistoryDuplicates?: boolean;
  prompt?: string;
  crlfDelay?: number;
  escapeCodeTimeout?: number;
  tabSize?: number;
  signal?: SignalLike;
}

export type Arguments = [input: Options | Input, output?: Output, completer?: Completer, terminal?: boolean];

export function readOptions(...[first, output, completer, terminal]: Arguments) {
  const options = (first as Options)?.input
    ? (first as Options)
    : { input: first as Input, output, completer, terminal };
  const { history = [], historySize = 30, tabSize = 8, escapeCodeTimeout = ESCAPE_CODE_TIMEOUT } = options;
  assertUint32(tabSize, "tabSize", 1);
  if (!Number.isFinite(escapeCodeTimeout))
    throw new ERR_INVALID_ARG_VALUE("input.escapeCodeTimeout", escapeCodeTimeout);
  assertAbortSignal(options.signal, "options.signal");
  if (options.completer !== undefined && typeof options.completer !== "function") {
    throw new ERR_INVALID_ARG_VALUE("completer", options.completer);
  }
  assertArray(history, "history");
  assertNumber(historySize, "size", 0);
  return {
    input: options.input,
    output: options.output,
    completer: options.completer,
    terminal: Boolean(options.terminal === undefined ? options.output?.isTTY : options.terminal),
    history,
    historySize,
    removeHistoryDuplicates: Boolean(options.removeHistoryDuplicates),
    crlfDelay: Math.max(options.crlfDelay || 0, LEAST_CRLF_DELAY),
    escapeCodeTimeout,
    tabSize,
    prompt: options.prompt === undefined ? "> " : options.prompt,
    signal: options.signal,
  };
}
