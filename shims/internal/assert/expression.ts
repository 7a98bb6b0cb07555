// Finds the source of a failed `assert(...)` call, to quote it in the message.

import { locateThrow } from "binding:engine";
import { captureStack, withStackDepth } from "internal/util/call_sites";

const STRING = String.raw`'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\x60(?:\\.|[^\x60\\])*\x60`;
const NAME = String.raw`[\p{ID_Continue}$#]+`;
const ACCESS = String.raw`\??\.${NAME}|\[(?:${STRING}|${NAME})\]`;
/** A name and the members taken from it, such as `assert["ok"].call`. */
const CALLEE = new RegExp(`${NAME}(?:${ACCESS})*`, "gu");
const TOKEN = new RegExp(`${STRING}|[();]`, "g");
const LOOK_BACK = 200;
/** Enough to get past `call` or `apply`. */
const FRAMES_SEARCHED = 3;

/** The call that `column` points into, up to its closing parenthesis or the end of the line. */
function callAt(line: string, column: number): string {
  const windowStart = Math.max(column - LOOK_BACK, 0);
  const callees = line.slice(windowStart, column + LOOK_BACK).matchAll(CALLEE);
  const callee = callees.find((match) => windowStart + match.index + match[0].length >= column);
  const text = line.slice(Math.min(windowStart + (callee?.index ?? Infinity), column));
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === "(") depth++;
    else if (token === ")" && --depth === 0) return text.slice(0, index + 1);
    else if (token === ";" && depth === 0) return text.slice(0, index);
  }
  return text;
}

/** The text of the call to `callee` that is under way, if its source is known. */
export function callingExpression(callee: Function): string | undefined {
  const marker = new Error();
  withStackDepth(FRAMES_SEARCHED, () => captureStack(marker, callee));
  const location = locateThrow(marker, true);
  if (!location) return undefined;
  const call = callAt(location.sourceLine, location.start);
  return call.replace(/[\0-\x08\v\f\x0e-\x1f]/g, (character) => JSON.stringify(character).slice(1, -1));
}
