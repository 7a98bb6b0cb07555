import readline from "node:readline";
import { PassThrough } from "node:stream";

process.env.TERM = "xterm";
const input = new PassThrough();
const output = Object.assign(new PassThrough().resume(), { columns: 20 });
const rl = readline.createInterface({ input, output, terminal: true });
rl.on("line", (line) => console.log("line", JSON.stringify(line), rl.history.length));

const typed = ["a", "b", " ", ".", "日", "🚆"];
const edits = ["\x01", "\x02", "\x05", "\x06", "\x0b", "\x15", "\x17", "\x7f", "\x1bb", "\x1bf", "\x1b[3~"];
const keys = [...typed, ...typed, ...typed, ...edits, "\r", "\x1b[A", "\x1b[B"];
let seed = 7;
for (let step = 0; step < 1500; step++) {
  const key = keys[(seed = (seed * 48271) % 2147483647) % keys.length];
  input.write(key);
  console.log(JSON.stringify([key, rl.line, rl.cursor, rl.getCursorPos()]));
}
rl.close();
