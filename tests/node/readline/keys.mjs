import readline from "node:readline";
import { PassThrough } from "node:stream";

const input = new PassThrough();
readline.emitKeypressEvents(input);
input.on("keypress", (text, key) => console.log(JSON.stringify([text, key])));

const pieces =
  "a Z 7 . é 🚆 \r \n \t \x7f \x01 \x1f \x1bb \x1bB \x1b\x7f \x1b[A \x1b[1;5C \x1b[1;3D \x1b[3~ \x1b[3;2~".split(" ");
pieces.push(..."\x1bOP \x1bO2A \x1b[15~ \x1b[[A \x1b[5^ \x1b[Z \x1b[200~ \x1b[31m \x1b\x1b[A \x1b[c".split(" "));
// The same keys must come of them however the bytes are cut.
let seed = 1;
const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
let bytes = Buffer.from([...pieces, ...Array.from({ length: 200 }, () => pieces[random(pieces.length)])].join(""));
while (bytes.length > 0) {
  const length = 1 + random(6);
  input.write(bytes.subarray(0, length));
  bytes = bytes.subarray(length);
}
