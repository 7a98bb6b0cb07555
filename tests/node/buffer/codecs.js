const { StringDecoder } = require("node:string_decoder");

let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const pick = (choices) => choices[random(choices.length)];

const encodings = ["utf8", "utf16le", "latin1", "ascii", "base64", "base64url", "hex"];
const bytes = [0, 0x41, 0x7f, 0x80, 0xa0, 0xbf, 0xc2, 0xd8, 0xdc, 0xe2, 0xed, 0xf0, 0x9f, 0xff];
const characters = ["a", "Z", "0", "f", "=", "-", "/", " ", "é", "€", "😀", "\ud800"];

for (let round = 0; round < 150; round++) {
  const encoding = pick(encodings);
  const data = Buffer.from(Array.from({ length: random(12) }, () => pick(bytes)));
  const text = Array.from({ length: random(10) }, () => pick(characters)).join("");
  const target = Buffer.alloc(6, 1);
  const decoder = new StringDecoder(encoding);
  const cut = random(12);
  const streamed = decoder.write(data.subarray(0, cut)) + decoder.end(data.subarray(cut));
  console.log(encoding, JSON.stringify([text, data.toString(encoding), streamed]), Buffer.from(text, encoding));
  console.log(Buffer.byteLength(text, encoding), target.write(text, 1, encoding), target);
  const needle = data.subarray(random(6), random(8));
  console.log(data.indexOf(needle, random(9) - 4), data.lastIndexOf(needle, random(9) - 4), data.compare(needle));
}

for (const label of ["utf-8", "utf-16be", "latin1", "shift_jis", "koi8-r"]) {
  const decoder = new TextDecoder(label);
  const pieces = [
    [0xef, 0xbb],
    [0xbf, 0x82],
    [0xa0, 0x41],
  ].map((piece) => decoder.decode(Uint8Array.from(piece), { stream: true }));
  console.log(decoder.encoding, JSON.stringify(pieces.join("") + decoder.decode()));
}
console.log(new TextEncoder().encodeInto("a€😀", new Uint8Array(6)), atob(" YW Jj "), btoa("\xff"));
