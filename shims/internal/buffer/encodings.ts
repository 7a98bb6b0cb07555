// The names of Buffer's encodings, and the numbers by which the binding knows them.

export type Encoding = "utf8" | "utf16le" | "latin1" | "ascii" | "base64" | "base64url" | "hex";

export const UTF8 = 0;
export const UTF16LE = 1;
export const LATIN1 = 2;
export const ASCII = 3;
export const BASE64 = 4;
export const BASE64URL = 5;
export const HEX = 6;

export const ENCODING_NAMES: readonly Encoding[] = ["utf8", "utf16le", "latin1", "ascii", "base64", "base64url", "hex"];

const codes: Record<string, number | undefined> = Object.assign(
  Object.create(null),
  Object.fromEntries(ENCODING_NAMES.map((name, code) => [name, code])),
  { "utf-8": UTF8, "utf-16le": UTF16LE, ucs2: UTF16LE, "ucs-2": UTF16LE, binary: LATIN1 },
);

/** `undefined` for a name that is not an encoding's, in any letter case. */
export function encodingCode(name: unknown): number | undefined {
  const text = typeof name === "string" ? name : `${name}`;
  return codes[text] ?? codes[text.toLowerCase()];
}

/** The usual name of an encoding. None at all means UTF-8; an unknown one gives `undefined`. */
export function normalizeEncoding(name: unknown): Encoding | undefined {
  if (name === undefined || name === null || name === "") return "utf8";
  const code = encodingCode(name);
  return code === undefined ? undefined : ENCODING_NAMES[code];
}
