import { assertString } from "internal/validate";

// A quoted value can span lines, and whatever follows it on its last line is ignored.
const ASSIGNMENT = /^[ \t]*(?:export +)?([^#=\s][^=\n]*)=[ \t]*(?:(["'`])(.*?)\2|(["'`][^\n]*)|([^#\n]*))[^\n]*/gms;

/** The variables of a `.env` file, sorted by name. */
export function parseEnv(content: string): Record<string, string> {
  assertString(content, "content");
  const variables = new Map<string, string>();
  for (const [, name, quote, quoted, unclosed, bare] of content.replace(/^\ufeff|\r/g, "").matchAll(ASSIGNMENT)) {
    variables.set(name.trim(), quote === '"' ? quoted.replaceAll("\\n", "\n") : (quoted ?? unclosed ?? bare.trim()));
  }
  return Object.fromEntries([...variables].sort(([a], [b]) => (a < b ? -1 : 1)));
}
