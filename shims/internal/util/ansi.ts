// Terminal colours, and the removal of escape sequences.

export type ColorCodes = [open: number, close: number];

export const colors: Record<string, ColorCodes | undefined> = Object.assign(Object.create(null), {
  reset: [0, 0],
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  blink: [5, 25],
  inverse: [7, 27],
  hidden: [8, 28],
  strikethrough: [9, 29],
  doubleunderline: [21, 24],
});

const HUES = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const BRIGHT_HUES = ["gray", ...HUES.slice(1).map((hue) => `${hue}Bright`)];

function addPalette(hues: string[], firstCode: number): void {
  for (const [index, hue] of hues.entries()) colors[hue] = [firstCode + index, 39];
  for (const [index, hue] of hues.entries()) {
    colors[`bg${hue[0].toUpperCase()}${hue.slice(1)}`] = [firstCode + 10 + index, 49];
  }
}

addPalette(HUES, 30);
Object.assign(colors, { framed: [51, 54], overlined: [53, 55] });
addPalette(BRIGHT_HUES, 90);

const ALIASES = {
  grey: "gray",
  blackBright: "gray",
  bgGrey: "bgGray",
  bgBlackBright: "bgGray",
  faint: "dim",
  crossedout: "strikethrough",
  strikeThrough: "strikethrough",
  crossedOut: "strikethrough",
  conceal: "hidden",
  swapColors: "inverse",
  swapcolors: "inverse",
  doubleUnderline: "doubleunderline",
};

for (const [alias, name] of Object.entries(ALIASES)) {
  Object.defineProperty(colors, alias, {
    get: () => colors[name],
    set(codes: ColorCodes) {
      colors[name] = codes;
    },
    configurable: true,
  });
}

// An operating-system command runs to its terminator; any other sequence ends at its final character.
const OS_COMMAND = String.raw`[-\w/#&.:=?%@~;]*(?:\x07|\x1b\\|\x9c)`;
const CONTROL = String.raw`(?:\d{1,4}(?:;\d{0,4})*)?[\dA-PR-TZcf-nq-uy=><~]`;
const ESCAPE_SEQUENCE = new RegExp(String.raw`[\x1b\x9b][[\]()#;?]{0,8}(?:${OS_COMMAND}|${CONTROL})`, "g");

export function stripEscapes(text: string): string {
  return text.includes("\x1b") || text.includes("\x9b") ? text.replace(ESCAPE_SEQUENCE, "") : text;
}
