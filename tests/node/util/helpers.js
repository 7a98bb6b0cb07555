const util = require("node:util");

function attempt(label, action) {
  try {
    console.log(label, action());
  } catch (error) {
    console.log(label, error.name, error.code, error.message);
  }
}

const options = {
  file: { type: "string", short: "f" },
  verbose: { type: "boolean", short: "v", multiple: true },
  color: { type: "boolean", default: true },
};
for (const line of ["-vvfa b", "--file=a=b -- -v", "--no-color -f -", "-f", "-f -v", "--color=1", "--what", "-x -fv"]) {
  for (const strict of [true, false]) {
    const config = {
      args: line.split(" "),
      options,
      strict,
      allowPositionals: true,
      allowNegative: true,
      tokens: true,
    };
    attempt(line, () => JSON.stringify(util.parseArgs(config)));
  }
}
console.log(util.parseEnv('# note\r\nexport A = one # two\r\nB="x\\ny" z\nC=\'l1\nl2\'\nbroken line\nD=\nE="open\n'));
for (const text of ['Text/HTML; Charset="a\\"b"; charset=x;;bad; q= ', "text", "a/b c"])
  attempt(text, () => `${new util.MIMEType(text)}`);
for (const style of ["red", ["bold", "bgBlue"], "#f80", "none"]) {
  console.log(JSON.stringify(util.styleText(style, "a\x1b[39mb\x1b[22mc", { validateStream: false })));
}
console.log(util.stripVTControlCharacters("\x1b[1;31mred\x1b[0m \x1b]8;;http://a.example\x07link\x1b]8;;\x07"));
console.log(util.diff("kitten", "sitting"), util.diff(["a"], []));
console.log(util.getSystemErrorName(-2), util.toUSVString("\ud800"), util.getCallSites(1)[0].lineNumber);
const samples = [
  new Map(),
  new Uint8Array(),
  async function* () {},
  Object(1n),
  new Proxy({}, {}),
  Object.create(Date.prototype),
];
for (const sample of samples)
  console.log(
    Object.keys(util.types)
      .filter((name) => util.types[name](sample))
      .sort(),
  );

util
  .promisify((value, done) => done(null, value * 2))(21)
  .then(console.log);
util.callbackify(() => Promise.reject(0))((error) => console.log(error.code, error.reason));
