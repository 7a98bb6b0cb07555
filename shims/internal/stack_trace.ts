// The text of `error.stack`, and V8's call-site API. The engine records the frames when an error is
// made, and calls `formatStack` on the first read.

import * as engine from "binding:engine";
import type { Frame } from "binding:engine";
import { defineHidden } from "internal/define";
import { defineError, kIsNodeError } from "internal/errors";
import { assertString } from "internal/validate";

const IS_CONSTRUCTOR = 1;
const IS_ASYNC = 2;
const IS_STRICT = 4;
const IS_NATIVE = 8;
const IS_EVAL = 16;
const IS_TOP_LEVEL = 32;

const FLAGS = 0;
const FUNCTION = 1;
const RECEIVER = 2;
const NAME = 3;
const TYPE = 4;
const METHOD = 5;
const FILE = 6;
const SOURCE_URL = 7;
const EVAL_ORIGIN = 8;
const LINE = 9;
const COLUMN = 10;
const FUNCTION_LINE = 11;
const FUNCTION_COLUMN = 12;
const OFFSET = 13;

const IDENTIFIER = /^[$A-Z_a-z\u0080-\uffff][$\w\u0080-\uffff]*$/;

function describeLocation(frame: Frame): string {
  if (frame[FLAGS] & IS_NATIVE) return "<anonymous>";
  const file = frame[SOURCE_URL] ?? frame[FILE];
  const origin = file === undefined ? `${frame[EVAL_ORIGIN]}, ` : "";
  return `${origin}${file || "<anonymous>"}:${frame[LINE]}:${frame[COLUMN]}`;
}

const functionName = (frame: Frame): string | null => frame[NAME] ?? (frame[FLAGS] & IS_EVAL ? "eval" : null);

function describeMethod(frame: Frame): string {
  const name = functionName(frame);
  const type = frame[TYPE];
  const method = frame[METHOD];
  if (name === null) return `${type}.${method ?? "<anonymous>"}`;
  const qualified = name !== type && IDENTIFIER.test(name) ? `${type}.${name}` : name;
  const isAlias = method !== null && name !== method && !name.endsWith(`.${method}`) && !name.endsWith(` ${method}`);
  return isAlias ? `${qualified} [as ${method}]` : qualified;
}

function describe(frame: Frame): string {
  const flags = frame[FLAGS];
  const prefix = flags & IS_ASYNC ? "async " : "";
  let callee = functionName(frame);
  if (flags & IS_CONSTRUCTOR) callee = `new ${callee ?? "<anonymous>"}`;
  else if (!(flags & IS_TOP_LEVEL)) callee = describeMethod(frame);
  return callee === null ? prefix + describeLocation(frame) : `${prefix}${callee} (${describeLocation(frame)})`;
}

export class CallSite {
  readonly #frame: Frame;

  constructor(frame: Frame) {
    this.#frame = frame;
  }

  #has(flag: number): boolean {
    return (this.#frame[FLAGS] & flag) !== 0;
  }

  #position(value: number): number | null {
    return this.#has(IS_NATIVE) ? null : value;
  }

  getColumnNumber(): number | null {
    return this.#position(this.#frame[COLUMN]);
  }

  getEnclosingColumnNumber(): number | null {
    return this.#position(this.#frame[FUNCTION_COLUMN]);
  }

  getEnclosingLineNumber(): number | null {
    return this.#position(this.#frame[FUNCTION_LINE]);
  }

  getEvalOrigin(): string | undefined {
    return this.#has(IS_EVAL) ? (this.#frame[SOURCE_URL] ?? this.#frame[EVAL_ORIGIN]) : undefined;
  }

  getFileName(): string | null | undefined {
    return this.#has(IS_NATIVE) ? null : this.#frame[FILE];
  }

  getFunction(): Function | undefined {
    return this.#has(IS_STRICT | IS_NATIVE) ? undefined : this.#frame[FUNCTION];
  }

  getFunctionName(): string | null {
    return functionName(this.#frame);
  }

  getLineNumber(): number | null {
    return this.#position(this.#frame[LINE]);
  }

  getMethodName(): string | null {
    return this.#frame[METHOD];
  }

  getPosition(): number {
    return this.#frame[OFFSET];
  }

  getPromiseIndex(): null {
    return null;
  }

  getScriptHash(): string {
    return "";
  }

  getScriptNameOrSourceURL(): string | null | undefined {
    return this.#frame[SOURCE_URL] ?? this.getFileName();
  }

  getThis(): unknown {
    return this.#has(IS_STRICT | IS_NATIVE) ? undefined : (this.#frame[RECEIVER] ?? globalThis);
  }

  getTypeName(): string | null {
    return this.#frame[TYPE];
  }

  isAsync(): boolean {
    return this.#has(IS_ASYNC);
  }

  isConstructor(): boolean {
    return this.#has(IS_CONSTRUCTOR);
  }

  isEval(): boolean {
    return this.#has(IS_EVAL);
  }

  isNative(): boolean {
    return false;
  }

  isPromiseAll(): boolean {
    return false;
  }

  isToplevel(): boolean {
    return this.#has(IS_TOP_LEVEL);
  }

  toString(): string {
    return describe(this.#frame);
  }
}

type Prepare = (error: object, sites: CallSite[]) => unknown;

const { apply } = Reflect;
const errorToString = Error.prototype.toString;

function header(error: object): string {
  if (!(kIsNodeError in error)) return apply(errorToString, error, []);
  const { name, code, message } = error as unknown as Record<string, string>;
  return `${name} [${code}]: ${message}`;
}

let rewriteSite: ((site: CallSite, caller: CallSite | undefined) => string) | undefined;

/** Has the default `Error.prepareStackTrace` describe each frame with `by`, as source maps need. */
export function describeCallSitesWith(by: typeof rewriteSite): void {
  rewriteSite = by;
}

function ErrorPrepareStackTrace(error: object, sites: CallSite[]): string {
  let text = header(error);
  for (let i = 0; i < sites.length; i++)
    text += `\n    at ${rewriteSite ? rewriteSite(sites[i], sites[i + 1]) : sites[i]}`;
  return text;
}

let isInHook = false;

function formatStack(error: object, frames: Frame[], realm: typeof globalThis): unknown {
  let owner = realm.Error as unknown as { prepareStackTrace?: unknown } | undefined;
  if (typeof owner?.prepareStackTrace !== "function") owner = Error as object;
  const hook = owner.prepareStackTrace;
  const isCustom = typeof hook === "function" && hook !== ErrorPrepareStackTrace;
  if (isInHook || !(isCustom || rewriteSite)) {
    let text = header(error);
    for (let i = 0; i < frames.length; i++) text += `\n    at ${describe(frames[i])}`;
    return text;
  }
  const sites: CallSite[] = [];
  for (let i = 0; i < frames.length; i++) sites[i] = new CallSite(frames[i]);
  isInHook = true;
  try {
    return apply(isCustom ? (hook as Prepare) : ErrorPrepareStackTrace, owner, [error, sites]);
  } finally {
    isInHook = false;
  }
}

defineHidden(Error, { prepareStackTrace: ErrorPrepareStackTrace });
engine.setStackFormatter(formatStack);
engine.hideFramesOf(defineError);
engine.hideFramesOf(assertString);
