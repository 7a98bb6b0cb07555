// `repl.REPLServer`: reads lines, gathers them into commands, and prints what comes of those.

import domain from "domain";
import { es5Class } from "internal/es5_class";
import { ERR_INVALID_ARG_TYPE } from "internal/errors";
import { process } from "internal/process/object";
import { Queue } from "internal/queue";
import { type Completer, type CompletionCallback, Interface } from "internal/readline/interface";
import { isMidPaste } from "internal/readline/keypress";
import type { Key } from "internal/readline/keys";
import type { Input, Output } from "internal/readline/streams";
import { type Command, defineUsualCommands } from "internal/repl/commands";
import { complete } from "internal/repl/completion";
import { createReplContext, defineUnderscores } from "internal/repl/context";
import {
  describeThrown,
  ERR_INVALID_REPL_EVAL_CONFIG,
  ERR_INVALID_REPL_INPUT,
  Recoverable,
  warnPending,
} from "internal/repl/errors";
import { type Answer, Evaluator, REPL_MODE_SLOPPY } from "internal/repl/evaluator";
import { HistoryFile } from "internal/repl/history";
import { nextTick } from "internal/ticks";
import { getColorDepth } from "internal/tty/colors";
import { inspect, type InspectOptions } from "internal/util/inspect";

type Eval = (code: string, context: object, filename: string, answer: Answer) => void;
type Domain = ReturnType<typeof domain.create>;

export interface Options {
  prompt?: string;
  input?: Input;
  output?: Output;
  stream?: Input & Output;
  socket?: Input & Output;
  terminal?: boolean;
  eval?: Eval;
  writer?: (value: unknown) => string;
  completer?: Completer;
  useColors?: boolean;
  useGlobal?: boolean;
  ignoreUndefined?: boolean;
  replMode?: symbol;
  breakEvalOnSigint?: boolean;
  historySize?: number;
  domain?: Domain;
  [kStandalone]?: boolean;
}

export type Arguments = [
  options?: Options | string,
  stream?: Input & Output,
  evaluate?: Eval,
  useGlobal?: boolean,
  ignoreUndefined?: boolean,
  replMode?: symbol,
];

interface HistoryOptions {
  filePath?: string;
  size?: number;
  removeHistoryDuplicates?: boolean;
  onHistoryFileLoaded?: (error: null, repl: REPLServer) => void;
}

interface State {
  evaluator: Evaluator;
  prompt: string;
  /** The lines of a command that is not finished. */
  buffered: string;
  /** What arrived while a command was being awaited. */
  waiting: Queue<() => void>;
  sawInterrupt: boolean;
  isStandalone: boolean;
}

/** Marks the REPL that is the program, rather than one that a program embeds. */
export const kStandalone = Symbol("standalone");
const kState = Symbol("state");
const CONTINUATION_PROMPT = "| ";
const OLD_STREAM_NAMES =
  "repl.inputStream and repl.outputStream are deprecated. Use repl.input and repl.output instead";

let commandCount = 0;
const embeddedDomains = new WeakSet<object>();

export function writer(value: unknown): string {
  return inspect(value, writer.options);
}
writer.options = { ...inspect.defaultOptions, showProxy: true } as InspectOptions;

/** Does `action` now, or once the command that is being awaited has finished. */
function inTurn({ [kState]: state }: REPLServer, action: () => void): void {
  if (state.evaluator.interrupt) state.waiting.push(action);
  else action();
}

function finishCommand(repl: REPLServer): void {
  const state = repl[kState];
  repl.displayPrompt();
  while (!state.evaluator.interrupt && state.waiting.length > 0) state.waiting.shift()!();
}

function report(repl: REPLServer, thrown: unknown): void {
  if (!repl.underscoreErrAssigned) repl.lastError = thrown;
  repl.clearBufferedCommand();
  if (repl[kState].isStandalone && process.listenerCount("uncaughtException") > 0) {
    process.emit("uncaughtException", thrown, "uncaughtException");
  } else {
    repl.output.write(describeThrown(thrown, (value) => repl.writer(value), writer.options.breakLength ?? 80));
  }
  finishCommand(repl);
}

function onLine(repl: REPLServer, line: string): void {
  const state = repl[kState];
  state.sawInterrupt = false;
  if (repl.editorMode) {
    state.buffered += `${line}\n`;
    repl.lines.push(line);
    const [indentation] = /^\s*/.exec(line)!;
    // Pasted lines bring their own.
    if (indentation && !isMidPaste(repl.input)) repl._insertString(indentation);
    return;
  }
  const [, name, argument] = /^\s*\.([^\s.\d]\S*)\s*(.*?)\s*$/.exec(line) ?? [];
  if (name !== undefined && name in repl.commands) return repl.commands[name].action.call(repl, argument);
  if (name === undefined || state.buffered !== "") return repl.submit(line);
  repl.output.write("Invalid REPL keyword\n");
  repl.displayPrompt();
}

function onInterrupt(repl: REPLServer): void {
  const state = repl[kState];
  if (state.evaluator.interrupt) return state.evaluator.interrupt();
  const isIdle = repl.line === "" && state.buffered === "";
  repl.clearLine();
  repl.editorMode = false;
  if (isIdle && state.sawInterrupt) return repl.close();
  if (isIdle) repl.output.write("(To exit, press Ctrl+C again or Ctrl+D or type .exit)\n");
  state.sawInterrupt = isIdle;
  repl.clearBufferedCommand();
  repl.displayPrompt();
}

/** Such a listener would keep the REPL from seeing its own errors. */
function refuseUncaughtListener(event: unknown): void {
  if (event === "uncaughtException" && embeddedDomains.has(domain.active!)) {
    throw new ERR_INVALID_REPL_INPUT("Listeners for `uncaughtException` cannot be used in the REPL");
  }
}

class Members extends Interface {
  declare output: Output;
  declare context: object;
  declare commands: Record<string, Command>;
  declare eval: Eval;
  declare writer: (value: unknown) => string;
  declare useColors: boolean;
  declare useGlobal: boolean;
  declare ignoreUndefined: boolean;
  declare replMode: symbol;
  declare breakEvalOnSigint: boolean;
  declare editorMode: boolean;
  /** What has been entered, for `.save`. */
  declare lines: string[];
  declare last: unknown;
  declare lastError: unknown;
  declare underscoreAssigned: boolean;
  declare underscoreErrAssigned: boolean;
  declare historyManager: HistoryFile;
  declare _domain: Domain;
  declare [kState]: State;

  get inputStream(): Input {
    warnPending(OLD_STREAM_NAMES, "DEP0141");
    return this.input;
  }

  get outputStream(): Output {
    warnPending(OLD_STREAM_NAMES, "DEP0141");
    return this.output;
  }

  /** Adds `text` to the command so far, and evaluates that if it is whole. */
  submit(text: string): void {
    const state = this[kState];
    const code = `${state.buffered}${text}\n`;
    const respond = (...[error, ...results]: [error: unknown, value?: unknown]): void => {
      this.lines.push(text);
      if (error instanceof Recoverable) {
        state.buffered = code;
      } else if (error) {
        return void this._domain.emit("error", error);
      } else {
        state.buffered = "";
        if (results.length > 0 && code.trim() !== "" && !(this.ignoreUndefined && results[0] === undefined)) {
          if (!this.underscoreAssigned) this.last = results[0];
          this.output.write(`${this.writer(results[0])}\n`);
        }
      }
      finishCommand(this);
    };
    const outer = this._domain;
    outer.enter();
    try {
      this.eval(code, this.context, `REPL${++commandCount}`, respond);
    } catch (thrown) {
      // The input may have entered a domain of its own.
      (domain.active ?? outer).emit("error", thrown);
    } finally {
      outer.exit();
    }
  }

  displayPrompt(preserveCursor?: boolean): void {
    if (this.closed) return;
    this._prompt = this[kState].buffered === "" ? this[kState].prompt : CONTINUATION_PROMPT;
    this.prompt(preserveCursor);
  }

  override setPrompt(prompt: string): void {
    this[kState].prompt = this._prompt = prompt;
  }

  clearBufferedCommand(): void {
    this[kState].buffered = "";
  }

  defineCommand(name: string, command: Command | Command["action"]): void {
    const defined = typeof command === "function" ? { action: command } : command;
    if (typeof defined.action !== "function") throw new ERR_INVALID_ARG_TYPE("cmd.action", "Function", defined.action);
    this.commands[name] = defined;
  }

  createContext(): object {
    return createReplContext(this);
  }

  resetContext(): void {
    this.context = this.createContext();
    this.lines = [];
    defineUnderscores(this);
    this.emit("reset", this.context);
  }

  complete(line: string, callback: CompletionCallback): void {
    this.completer!(line, callback);
  }

  setupHistory(given?: string | HistoryOptions, callback?: HistoryOptions["onHistoryFileLoaded"]): void {
    const options = typeof given === "object" && given !== null ? given : { filePath: given };
    this.historySize = options.size ?? this.historySize;
    this.removeHistoryDuplicates = options.removeHistoryDuplicates ?? this.removeHistoryDuplicates;
    this.historyManager.open(options.filePath);
    const done = callback ?? options.onHistoryFileLoaded;
    if (done) nextTick(done, null, this);
  }

  override close(): void {
    nextTick(inTurn, this, () => super.close());
  }

  override _historyPrev(): void {
    this.historyManager.explainIfEmpty();
    super._historyPrev();
  }

  override _ttyWrite(text: unknown, key?: Key | null): void {
    if (!this.editorMode) return super._ttyWrite(text, key);
    if (key?.name === "up" || key?.name === "down") return;
    if (!key?.ctrl || key.name !== "d") return super._ttyWrite(text, key);
    const last = this._addHistory();
    this.editorMode = false;
    this.clearLine();
    this.submit(last);
  }
}

function setUp(repl: REPLServer, options: Options): void {
  if (options.breakEvalOnSigint && options.eval) throw new ERR_INVALID_REPL_EVAL_CONFIG();
  const both = options.stream ?? options.socket;
  const {
    input = both ?? (process.stdin as Input),
    output = both ?? (process.stdout as Output),
    prompt = "> ",
  } = options;
  const evaluator = new Evaluator(repl);
  const isStandalone = options[kStandalone] === true;
  const state: State = { evaluator, prompt, buffered: "", waiting: new Queue(), sawInterrupt: false, isStandalone };
  Object.defineProperty(repl, kState, { value: state });
  const completer: Completer = options.completer ?? ((line, callback) => callback(null, complete(repl, line)));
  Interface.call(repl, {
    input,
    output,
    completer,
    terminal: options.terminal,
    historySize: options.historySize,
    prompt,
  });

  const evaluate: Eval = (code, context, filename, answer) =>
    evaluator.evaluate(code, context, filename, answer, (thrown) => {
      if (thrown instanceof Recoverable) return answer(thrown);
      const active = domain.active;
      if (active !== null && active !== repl._domain) active.emit("error", thrown);
      else if (thrown) answer(thrown);
      else repl._domain.emit("error", thrown);
    });
  Object.assign(repl, {
    commands: Object.create(null),
    eval: options.eval ?? evaluate,
    writer: options.writer ?? writer,
    useColors:
      options.useColors ??
      (repl.terminal && (output.isTTY === true || "FORCE_COLOR" in process.env) && getColorDepth() > 2),
    useGlobal: Boolean(options.useGlobal),
    ignoreUndefined: Boolean(options.ignoreUndefined),
    replMode: options.replMode ?? REPL_MODE_SLOPPY,
    breakEvalOnSigint: Boolean(options.breakEvalOnSigint),
    editorMode: false,
    historyManager: new HistoryFile(repl),
    _domain: options.domain ?? domain.create(),
  });
  if (repl.writer === writer) writer.options.colors = repl.useColors;
  if (!isStandalone) {
    embeddedDomains.add(repl._domain);
    process.off("newListener", refuseUncaughtListener).prependListener("newListener", refuseUncaughtListener);
  }
  repl._domain.on("error", (thrown: unknown) => report(repl, thrown));
  repl.on("line", (line: string | null) => inTurn(repl, () => onLine(repl, line ?? "")));
  repl.on("SIGINT", () => onInterrupt(repl));
  repl.on("close", () => repl.emit("exit"));
  repl.resetContext();
  defineUsualCommands(repl);
  repl.displayPrompt();
}

export type REPLServer = Members;

export const REPLServer = es5Class(Members, function REPLServer(...args: Arguments) {
  const [first, stream, evaluate, useGlobal, ignoreUndefined, replMode] = args;
  const positional = {
    prompt: first as string | undefined,
    stream,
    eval: evaluate,
    useGlobal,
    ignoreUndefined,
    replMode,
  };
  const repl: Members = this instanceof Members ? this : Object.create(Members.prototype);
  setUp(repl, typeof first === "object" && first !== null ? first : positional);
  return repl;
});
