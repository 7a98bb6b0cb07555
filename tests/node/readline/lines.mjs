import readline from "node:readline";
import promises from "node:readline/promises";
import { PassThrough, Readable } from "node:stream";

const chunks = ["one\r", "\ntw", "o\n\nthr", Buffer.from([0xc3]), Buffer.from([0xa9]), "e\rlast"];
for await (const line of readline.createInterface({ input: Readable.from(chunks), crlfDelay: Infinity })) {
  console.log(JSON.stringify(line));
}

let count = 0;
for await (const line of readline.createInterface({ input: Readable.from(Array(5).fill("x\n".repeat(3000))) })) {
  count += line.length;
}
console.log(count);

const input = new PassThrough();
const rl = promises.createInterface({ input, output: process.stdout });
const answer = rl.question("name? ");
input.write("Ada\n");
console.log(await answer);
await rl
  .question("never? ", { signal: AbortSignal.abort("why") })
  .catch((error) => console.log(error.name, error.cause));
rl.close();
await rl.question("closed? ").catch((error) => console.log(error.code));

await new promises.Readline(process.stdout).cursorTo(2, 3).moveCursor(-1, 1).clearLine(0).commit();
