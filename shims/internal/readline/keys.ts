// Names the key behind what a terminal sends.

export interface Key {
  sequence?: string;
  name?: string;
  ctrl?: boolean;
  meta?: boolean;
  shift?: boolean;
  /** An escape sequence without its modifiers. */
  code?: string;
}

export const ESCAPE = "\x1b";

/* oxlint-disable no-control-regex */
const UNFINISHED = /\x1b\x1b?(?:O\d?|\[\[?\d{0,3}(?:;\d?)?)?$/y;
const ESCAPED = /\x1b\x1b?(?:(O|\[\[?)((?<=O)\d?|\d{0,3})(?:(?<!O\d?);(\d?))?)?([^])/uy;
/* oxlint-enable no-control-regex */

const SEQUENCES = new Map<string, Key>([
  ["[Z", { name: "tab", shift: true }],
  ["[200~", { name: "paste-start" }],
  ["[201~", { name: "paste-end" }],
]);
for (const [letter, name] of Object.entries({ A: "up", B: "down", C: "right", D: "left", E: "clear" })) {
  SEQUENCES.set(`[${letter}`, { name }).set(`O${letter}`, { name });
  SEQUENCES.set(`[${letter.toLowerCase()}`, { name, shift: true }).set(`O${letter.toLowerCase()}`, {
    name,
    ctrl: true,
  });
}
for (const [letter, name] of Object.entries({ F: "end", H: "home", P: "f1", Q: "f2", R: "f3", S: "f4" })) {
  SEQUENCES.set(`[${letter}`, { name }).set(`O${letter}`, { name });
}
["home", "insert", "delete", "end", "pageup", "pagedown", "home", "end"].forEach((name, index) => {
  const start = `[${index + 1}`;
  SEQUENCES.set(`${start}~`, { name });
  if (index === 0 || index === 3) return;
  SEQUENCES.set(`${start}$`, { name, shift: true }).set(`${start}^`, { name, ctrl: true });
  if (name.startsWith("page")) SEQUENCES.set(`[${start}~`, { name });
});
[11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24].forEach((number, index) => {
  const key = { name: `f${index + 1}` };
  SEQUENCES.set(`[${number}~`, key);
  if (index < 5) SEQUENCES.set(`[[${"ABCDE"[index]}`, key);
});

const NAMED = new Map(
  Object.entries({
    "\r": "return",
    "\n": "enter",
    "\t": "tab",
    "\b": "backspace",
    "\x7f": "backspace",
    " ": "space",
    [ESCAPE]: "escape",
  }),
);

/** The key that sends `character`, with Alt held if `sequence` puts an escape before it. */
export function plainKey(character: string, sequence = character): Key {
  const meta = sequence[0] === ESCAPE;
  const key: Key = { sequence, name: NAMED.get(character), ctrl: false, meta, shift: false };
  if (key.name !== undefined) return key;
  if (!meta && character <= "\x1a") {
    key.name = String.fromCharCode(character.charCodeAt(0) + 0x60);
    key.ctrl = true;
  } else if (/^[0-9a-z]$/i.test(character)) {
    key.name = character.toLowerCase();
    key.shift = key.name !== character;
  }
  return key;
}

function sequenceKey(sequence: string, start: string, number: string, modifier: string | undefined, end: string): Key {
  let code = sequence.slice(sequence.indexOf(start));
  if (number !== "" && "~^$".includes(end)) {
    code = start + number + end;
  } else if (start === "O" || (number.length < 2 && /[a-z]/i.test(end))) {
    code = start + end;
    modifier ??= number;
  }
  const held = (Number(modifier) || 1) - 1;
  const known = SEQUENCES.get(code);
  return {
    sequence,
    name: known?.name ?? "undefined",
    ctrl: known?.ctrl ?? (held & 4) !== 0,
    meta: (held & 10) !== 0,
    shift: known?.shift ?? (held & 1) !== 0,
    code,
  };
}

/** The key at `index` of `text`, or `undefined` if the text ends in the middle of one. */
export function keyAt(text: string, index: number): Key | undefined {
  if (text[index] !== ESCAPE) return plainKey(String.fromCodePoint(text.codePointAt(index)!));
  UNFINISHED.lastIndex = ESCAPED.lastIndex = index;
  if (UNFINISHED.test(text)) return undefined;
  const [sequence, start, number, modifier, end] = ESCAPED.exec(text)!;
  return start === undefined ? plainKey(end, sequence) : sequenceKey(sequence, start, number, modifier, end);
}
