// Static `import` at the prompt. The declaration is linked as a module of its own, so that its
// errors and live bindings are the real ones.

import { importSource, workingFolderUrl } from "internal/modules/esm/import";
import { Recoverable } from "internal/repl/errors";

const DECLARATION =
  /^\s*import\b\s*(?:((?:[^"'{}();]|\{[^}]*\})+?)\s*\bfrom\s*)?("[^"\n]*"|'[^'\n]*')(?:\s*with\s*\{[^}]*\})?[ \t]*;?/;
const OPEN_DECLARATION = /^\s*import\b(?:\s*[\w$]+\s*,)?\s*\{[^}]*(?:\}\s*(?:from\s*)?)?$/;
/** In `a, { b as c }`, each name that ends an item. */
const BOUND_NAME = /[\p{ID_Continue}$]+(?=\s*(?:[,}]|$))/gu;

let count = 0;

/** If `code` starts with a declaration: what follows it, and a promise that `context` has its names. */
export function startImport(code: string, context: object): { rest: string; done: Promise<void> } | undefined {
  const found = DECLARATION.exec(code);
  if (found === null) {
    if (OPEN_DECLARATION.test(code)) throw new Recoverable(new SyntaxError("Unexpected end of input"));
    return undefined;
  }
  const [declaration, clause = ""] = found;
  const names = clause.match(BOUND_NAME) ?? [];
  const source = `${declaration}\nexport default { ${names.map((name) => `get ${name}() { return ${name}; }`)} };`;
  const done = importSource(source, `${workingFolderUrl()}[repl${++count}]`).then((namespace) => {
    Object.defineProperties(context, Object.getOwnPropertyDescriptors((namespace as { default: object }).default));
  });
  return { rest: code.slice(declaration.length), done };
}
