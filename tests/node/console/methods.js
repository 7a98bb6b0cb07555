const { Console } = require("node:console");

console.group("outer", { a: 1 });
console.log("two\nlines");
console.group();
console.dir({ a: { b: { c: {} } } }, { depth: 0 });
console.groupEnd();
console.groupEnd();
for (const label of [undefined, "x", undefined]) console.count(label);
console.table([{ name: "漢字", size: 1 }, { name: "b", extra: [1, 2, 3, 4] }, 5]);
console.table(new Map([["key", { a: 1 }]]));
console.table({ row: { a: 1, b: 2 } }, ["b"]);

const written = [];
const custom = new Console({
  stdout: { write: (text) => written.push(text) },
  ignoreErrors: false,
  groupIndentation: 1,
  colorMode: true,
});
custom.group(1);
custom.assert(false, "%s", "why");
console.log(written, console instanceof Console);

// Output that is captured by replacing the stream's method.
const { write } = process.stdout;
process.stdout.write = (text) => write.call(process.stdout, text.toUpperCase());
console.log("captured");
