const { spawnSync } = require("node:child_process");
const fs = require("node:fs");

const programs = {
  error: "function fail() {\n  throw new RangeError('too far');\n}\nfail();",
  rejection: "Promise.reject(new TypeError('no'));",
  primitive: "throw 42;",
  syntax: "let a = ;",
  cutShort: "let a = {\n",
  named: "eval('\\nnull.x\\n//# sourceURL=named.js');",
  handlerThrows: "process.on('uncaughtException', () => { throw new Error('second'); });\nthrow new Error('first');",
  exitHandler: "process.on('exit', () => { process.exitCode = 9; });\nsetTimeout(() => { throw new Error('late'); });",
};
for (const [name, source] of Object.entries(programs)) {
  fs.writeFileSync(`${name}.js`, source);
  const { status, stderr } = spawnSync(process.execPath, [`${name}.js`], { encoding: "utf8" });
  const own = stderr.split("\n").filter((line) => !/node:|\(<anonymous>\)|eval at/.test(line));
  console.log(name, status, own.join("\n").replaceAll(process.cwd(), ""));
}
