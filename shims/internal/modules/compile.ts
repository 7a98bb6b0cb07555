// Source text to the engine's code, with syntax errors that show their line as Node's do.

import { locateThrow, type SourceLocation } from "binding:engine";
import { type Bytecode, mainRealm, type ModuleHandle, type Origin, type Realm } from "binding:realm";
import { reword } from "internal/modules/errors";
import { isNativeError } from "internal/util/types";

export interface Placement {
  filename: string;
  origin: Origin;
  lineOffset?: number;
  columnOffset?: number;
}

const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/;
/** Minified code would fill the terminal. */
const LONGEST_UNDERLINE = 1020;

/** "file:line", the line itself, and `^` under the `length` characters from `column`, which counts from 0. */
export function excerpt(filename: string, line: number, text: string, column: number, length: number): string {
  const underline = text.slice(0, column).replace(/[^\t]/g, " ") + "^".repeat(length);
  return `${filename}:${line}\n${text}\n${underline.slice(0, LONGEST_UNDERLINE)}\n`;
}

export const lineOf = (source: string, line: number): string | undefined => source.split(LINE_BREAK, line)[line - 1];

const decorated = new WeakSet<object>();

/** Puts the line at fault above an error's stack, once. */
export function showPlace(error: Error, { file, line, sourceLine, start, length }: SourceLocation): void {
  if (decorated.has(error) || typeof error.stack !== "string") return;
  decorated.add(error);
  Reflect.set(error, "stack", `${excerpt(file, line, sourceLine, start, length)}\n${error.stack}`);
}

/** Whether the error's stack shows the line at fault already. */
export const showsPlace = (error: unknown): boolean => decorated.has(error as object);

function showLine(error: unknown, source: string, { lineOffset = 0 }: Placement): unknown {
  let place = isNativeError(error) && error.name === "SyntaxError" ? locateThrow(error) : undefined;
  if (place === undefined) return error;
  const lines = source.split(LINE_BREAK);
  // A function's body that stops short runs into the brace that was put after it.
  if (place.line - lineOffset > lines.length) {
    reword(error as Error, "Unexpected end of input");
    const sourceLine = lines.at(-1)!;
    place = { ...place, line: lines.length + lineOffset, sourceLine, start: sourceLine.length, length: 0 };
  }
  showPlace(error as Error, place);
  return error;
}

/** A `#!` line is only allowed at the very start, where this source may no longer be. */
export const withoutShebang = (source: string): string => (source.startsWith("#!") ? `//${source.slice(2)}` : source);

export function compileScript(realm: Realm, source: string, where: Placement): Bytecode {
  try {
    return realm.compileScript(source, where.filename, 1 + (where.lineOffset ?? 0), where.origin, where.columnOffset);
  } catch (error) {
    throw showLine(error, source, where);
  }
}

export function compileModule(realm: Realm, source: string, where: Placement): ModuleHandle {
  try {
    return realm.compileModule(source, where.filename, 1 + (where.lineOffset ?? 0), where.origin, where.columnOffset);
  } catch (error) {
    throw showLine(error, source, where);
  }
}

const STRAY_BRACE = "Unexpected token '}'";
const WIDEST_INDENT = 1 << 16;
const MODULE_SYNTAX = /^(?:Cannot use import statement|Unexpected token 'export'|Cannot use 'import\.meta')/;

export const isModuleSyntaxError = (error: unknown): boolean =>
  error instanceof SyntaxError && MODULE_SYNTAX.test(error.message);

/** A body with a brace too many closes its function early, and fails later if at all. Alone, it fails at the brace. */
function blameStrayBrace(error: unknown, body: string, { filename, lineOffset = 0, origin }: Placement): unknown {
  try {
    if (!isModuleSyntaxError(error)) mainRealm.compileScript(body, filename, 1 + lineOffset, origin);
  } catch (alone) {
    if ((alone as Error).message === STRAY_BRACE) return alone;
  }
  return error;
}

/** `scopes` are objects whose properties the body sees as variables, the last one first. */
export function compileFunction(
  realm: Realm,
  body: string,
  parameters: string,
  where: Placement,
  scopes?: object[],
): Function {
  const { filename, lineOffset = 0, columnOffset = 0, origin } = where;
  const indent = " ".repeat(Math.min(Math.max(columnOffset, 0), WIDEST_INDENT));
  // The head has a line of its own, numbered 0, so the body's lines and columns are the file's.
  const text = `function (${parameters}) {\n${indent}${withoutShebang(body)}\n}`;
  try {
    const script = realm.compileFunction(`0,${text}`, filename, lineOffset, origin, 0, 2);
    if (script === undefined) throw new SyntaxError(STRAY_BRACE);
    if (!scopes?.length) return realm.runScript(script) as Function;
    const entering = scopes.map((_, index) => `with (this[${index}])`).join(" ");
    const maker = realm.compileScript(`(function () { ${entering} return ${text} })`, filename, lineOffset, origin);
    return (realm.runScript(maker) as Function).call(scopes);
  } catch (error) {
    throw showLine(blameStrayBrace(error, body, where), body, where);
  }
}
