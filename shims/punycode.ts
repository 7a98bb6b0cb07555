import { decodePunycode, encodePunycode } from "binding:url";
import { onFirstLoad } from "internal/modules/builtin";
import { isCalledFromPackage } from "internal/util/call_sites";
import { warnDeprecated } from "internal/util/deprecate";

onFirstLoad.set("punycode", () => {
  if (isCalledFromPackage()) return;
  warnDeprecated("The `punycode` module is deprecated. Please use a userland alternative instead.", "DEP0040");
});

const PREFIX = "xn--";

function encode(text: string): string {
  const encoded = encodePunycode(text);
  if (encoded === undefined) throw new RangeError("Overflow: input needs wider integers to process");
  return encoded;
}

function decode(text: string): string {
  if (/[^\0-\x7f].*-/s.test(text)) throw new RangeError("Illegal input >= 0x80 (not a basic code point)");
  const decoded = decodePunycode(text);
  if (decoded === undefined) throw new RangeError("Invalid input");
  return decoded;
}

/** Converts each label of a domain name, or of the domain in an email address. */
function mapLabels(name: string, convert: (label: string) => string): string {
  const at = name.indexOf("@") + 1;
  return (
    name.slice(0, at) +
    name
      .slice(at)
      .split(/[.\u3002\uff0e\uff61]/)
      .map(convert)
      .join(".")
  );
}

export default {
  version: "2.1.0",
  ucs2: {
    decode: (text: string): number[] => Array.from(text, (character) => character.codePointAt(0) as number),
    encode: (codePoints: number[]): string => codePoints.map((codePoint) => String.fromCodePoint(codePoint)).join(""),
  },
  decode,
  encode,
  toASCII: (name: string): string =>
    mapLabels(name, (label) => (/[^\0-\x7f]/.test(label) ? PREFIX + encode(label) : label)),
  toUnicode: (name: string): string =>
    mapLabels(name, (label) => (label.startsWith(PREFIX) ? decode(label.slice(PREFIX.length).toLowerCase()) : label)),
};
