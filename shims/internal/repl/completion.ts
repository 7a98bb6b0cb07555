// Tab completion. It never runs the user's code: no call, getter, proxy or assignment.

import { namedKeys } from "binding:types";
import { compileScript } from "internal/modules/compile";
import { FileOrigin } from "internal/modules/esm/origin";
import type { Completions } from "internal/readline/interface";
import { commonPrefix } from "internal/readline/layout";
import { engineContextOf } from "internal/repl/evaluator";
import { filesFor, specifiersFor } from "internal/repl/paths";
import type { REPLServer } from "internal/repl/server";
import { isProxy } from "internal/util/types";

const KEYWORDS = `async await break case catch const continue debugger default delete do else export false finally for
  function if import in instanceof let new null return switch this throw true try typeof var void while with yield`.split(
  /\s+/,
);
const NAME = /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u;
const LAST_NAME = /(?<![\p{ID_Continue}$])[\p{ID_Continue}$]*$/u;
const LAST_DOT = /\??\.$/;
const STRINGS = /(["'`])(?:\\[^]|(?!\1)[^\\])*\1/g;
const HAS_EFFECT = /[\w$\])]\s*[(`]|\+\+|--|(?<![=!<>])=(?!=)|(?:<<|>>)=|\$\{|\b(?:new|delete|import|await)\b/;
const LEGACY_ACCESSORS = /^__(?:define|lookup)[GS]etter__$/;

/** `code` with spaces inside its strings, so that all that is left is syntax. */
const blankStrings = (code: string): string =>
  code.replace(STRINGS, (text, quote: string) => (text.includes("${") ? text : quote.padEnd(text.length - 1) + quote));

/** Where the bracket, parenthesis or quote at the end of `syntax` opens, or -1. */
function openerOf(syntax: string): number {
  const closer = syntax.at(-1)!;
  if ("\"'`".includes(closer)) return syntax.lastIndexOf(closer, syntax.length - 2);
  for (let at = syntax.length - 1, depth = 0; at >= 0; at--) {
    depth += Number(")]".includes(syntax[at])) - Number("([".includes(syntax[at]));
    if (depth === 0) return at;
  }
  return -1;
}

/** The chain that `code` ends in, such as `a.b[c]`: where it starts, and an expression for its root and each key. */
function lastChain(code: string): { start: number; steps: string[] } | undefined {
  const steps: string[] = [];
  for (let syntax = blankStrings(code); ;) {
    const name = LAST_NAME.exec(syntax)![0];
    const start = name === "" && /[\])"'`]$/.test(syntax) ? openerOf(syntax) : syntax.length - name.length;
    if (start === -1 || start === syntax.length) return undefined;
    const [before, piece] = [syntax.slice(0, start), code.slice(start, syntax.length)];
    if (HAS_EFFECT.test(name === "" ? syntax.slice(start) : "")) return undefined;
    const isMember = name === "" ? /[\w$\])"'`.]$/.test(before) : /(?<!\.\.)\.$/.test(before);
    if (!isMember) return { start, steps: [piece, ...steps] };
    if (name === "" && piece[0] !== "[") return undefined;
    steps.unshift(name === "" ? piece.slice(1, -1) : JSON.stringify(name));
    syntax = before.replace(LAST_DOT, "");
  }
}

/** `value` and its prototypes, up to the first proxy. */
function lineageOf(value: unknown): object[] {
  const lineage: object[] = [];
  if (value === undefined || value === null) return lineage;
  for (let each = Object(value); each !== null && !isProxy(each); each = Object.getPrototypeOf(each))
    lineage.push(each);
  return lineage;
}

function follow(repl: REPLServer, [root, ...keys]: string[]): unknown {
  const { realm } = engineContextOf(repl.context);
  const where = { filename: "<completion>", origin: new FileOrigin("") };
  const evaluate = (source: string): unknown => realm.runScript(compileScript(realm, `(${source})`, where));
  return keys.reduce((value, source) => {
    const key = evaluate(source) as PropertyKey;
    const owner = lineageOf(value).find((each) => Object.hasOwn(each, key));
    return owner && Object.getOwnPropertyDescriptor(owner, key)!.value;
  }, evaluate(root));
}

function namesOf(object: object): string[] {
  const keys = namedKeys(object, true).filter((key) => typeof key === "string");
  return keys.filter((name) => NAME.test(name) && !LEGACY_ACCESSORS.test(name));
}

/** Groups of candidates, the nearest last, and the text that they complete. */
function candidatesFor(repl: REPLServer, line: string): [groups: string[][], typed?: string] {
  const command = /^\s*\.(\w*)$/.exec(line);
  if (command) return [[Object.keys(repl.commands)], command[1]];
  const loading = /\b(require|import)\s*\(\s*["'`]([^"'`]*)$/.exec(line);
  if (loading) return [specifiersFor(loading[2], loading[1] === "import"), loading[2]];
  const opening = /\bfs(?:\.promises)?\.\s*[a-z]\w+\(\s*["']([^"']*)$/.exec(line);
  if (opening) {
    const [names, start] = filesFor(opening[1]);
    return [[names], start];
  }
  const [name] = LAST_NAME.exec(line)!;
  const before = line.slice(0, line.length - name.length);
  if (!LAST_DOT.test(before) || before.endsWith("...")) {
    if (name === "" ? before.trim() !== "" : /\b(?:let|const|var|function|class)\s+$/.test(before)) return [[]];
    const { realm } = engineContextOf(repl.context);
    const [global, ...inherited] = lineageOf(realm.getGlobal());
    const own = Object.getOwnPropertyNames(global).filter((key) => NAME.test(key));
    return [[name === "" ? [] : KEYWORDS, own, inherited.flatMap(namesOf)], name];
  }
  const chain = lastChain(before.replace(LAST_DOT, ""));
  if (chain === undefined) return [[]];
  const base = before.slice(chain.start);
  try {
    const groups = lineageOf(follow(repl, chain.steps)).map((each) => namesOf(each).map((key) => base + key));
    return [groups.reverse(), base + name];
  } catch {
    return [[], base + name];
  }
}

export function complete(repl: REPLServer, line: string): Completions {
  const [groups, typed] = candidatesFor(repl, line);
  const start = typed?.toLowerCase() ?? "";
  const seen = new Set<string>();
  const isNew = (name: string): boolean => name.toLowerCase().startsWith(start) && seen.size < seen.add(name).size;
  const kept = groups.toReversed().map((group) => group.filter(isNew).sort());
  const choices = kept.reverse().flatMap((group) => (group.length > 0 ? ["", ...group] : []));
  // A list would get in the way of the text being edited.
  if (repl.editorMode) return [[commonPrefix([...seen].filter((name) => name.startsWith(typed!)))], typed];
  return [choices.slice(1), typed];
}
