const repl = require("node:repl");
const { PassThrough } = require("node:stream");

const input = new PassThrough();
const server = repl.start({ input, output: process.stdout, prompt: "$ " });
server.context.shared = { deep: { value: 1 } };
server.defineCommand("hello", function (name) {
  console.log(`hello ${name}`);
  this.displayPrompt();
});
server.on("exit", () => console.log("exit"));
server.complete("shared.deep.va", (_, completions) => console.log(completions));

input.end(`1 + 1
_ * 3
{ a: 1,
  b: [2] }
let text = \`two
lines\`
text
/* open
comment */ "after"
function broken() {
.break
missing
throw { code: 7 }
_error.code
.hello you
.nosuch
path.join("a", "b")
console.log(require("os").EOL.length)
`);
