// Decides what the user's input is: a script, one that awaits, an object literal, or unfinished.

import { locateThrow } from "binding:engine";
import type { Bytecode, Realm } from "binding:realm";
import { compileScript, type Placement } from "internal/modules/compile";
import { getOption } from "internal/options";
import { Recoverable } from "internal/repl/errors";

export interface Compiled {
  script: Bytecode;
  /** Running it gives a promise of `{ value }`. */
  awaits: boolean;
}

/** Each would close something that may go on over several lines. */
const CLOSERS = ["", "`\n", "*/\n", '"\n', "'\n"];
/** These also read as a use of a variable called `await`. */
const AMBIGUOUS_AWAIT = /\bawait\s*[([`]/;

const mayBeObject = (code: string): boolean => /^\s*\{/.test(code) && !/;\s*$/.test(code);

function attempt(realm: Realm, source: string, awaits: boolean, where: Placement): Compiled | { error: unknown } {
  try {
    return { script: realm.compileScript(source, where.filename, 1, where.origin, 0, awaits), awaits };
  } catch (error) {
    return { error };
  }
}

/** Whether nothing is wrong with `source`, which ends in a line break, but that it stops too soon. */
function isUnfinished(realm: Realm, source: string, awaits: boolean, where: Placement): boolean {
  return CLOSERS.some((closer) => {
    const closed = source + closer;
    const result = attempt(realm, closed, awaits, where);
    return "script" in result || locateThrow(result.error)?.line === closed.split("\n").length;
  });
}

/** Throws `Recoverable` if more lines may mend the input. */
export function compileInput(realm: Realm, code: string, isStrict: boolean, where: Placement): Compiled {
  // Without the `void`, a declaration would have the directive as its value.
  const prologue = isStrict && /\S/.test(code) ? "'use strict'; void 0; " : "";
  const source = code.endsWith("\n") ? code : `${code}\n`;
  const mayAwait = code.includes("await") && (getOption("--experimental-repl-await") as boolean);
  const modes = !mayAwait ? [false] : AMBIGUOUS_AWAIT.test(code) ? [true, false] : [false, true];
  const isObject = mayBeObject(code);
  for (const reading of isObject ? [`(${source.trimEnd()})`, source] : [source]) {
    for (const awaits of modes) {
      const result = attempt(realm, prologue + reading, awaits, where);
      if ("script" in result) return result;
    }
  }
  try {
    return { script: compileScript(realm, prologue + source, where), awaits: false };
  } catch (error) {
    const readings = isObject ? [`(${source}`, source] : [source];
    if (readings.some((reading) => isUnfinished(realm, prologue + reading, mayAwait, where)))
      throw new Recoverable(error);
    throw error;
  }
}
