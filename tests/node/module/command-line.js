const { spawnSync } = require("node:child_process");
const fs = require("node:fs");

fs.mkdirSync("extra");
const files = {
  "args.js": "console.log(process.execArgv, process.argv.slice(2), require.main === module)",
  "main.mjs": "console.log(import.meta.main, Object.keys(import.meta))",
  "first.cjs": "console.log('required', module.isPreloading)",
  "first.mjs": "console.log('imported', await 1)",
  "with space.cjs": "console.log('spaced')",
  "bad.js": "let a = ;",
  "stuck.mjs": "await new Promise(() => {})",
  "extra/found.js": "module.exports = 'on NODE_PATH'",
  "settings.env": "A=1\r\nB='two words' # comment\r\nKEPT=no\r\nNODE_OPTIONS=--stack-trace-limit=3",
  "mapped.js": `throw new Error("x")\n//# sourceMappingURL=data:application/json;base64,${btoa(
    JSON.stringify({
      version: 3,
      sources: ["original.ts"],
      sourcesContent: ["\n\n  the original line"],
      names: [],
      mappings: "AAEE",
    }),
  )}`,
  "package.json": JSON.stringify({ scripts: { greet: "echo $NODE_RUN_SCRIPT_NAME" } }),
};
for (const [name, text] of Object.entries(files)) fs.writeFileSync(name, text);

function run(args, { env, input, shows = /\w*Error.*|node: .*|Warning: .*/ } = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    argv0: "node",
    encoding: "utf8",
    env: { ...process.env, ...env },
    input,
  });
  console.log(
    args.join(" "),
    "=>",
    status,
    JSON.stringify(stdout),
    shows.exec(stderr)?.[0].replaceAll(process.cwd(), ""),
  );
}

run(["--max-old-space-size=99", "--no-opt", "--trace_warnings", "args.js", "--not-mine", "-e"]);
run(["--", "args", "x"]);
run(["main.mjs"]);
run(["-p", "[process.argv.slice(1), __filename, typeof os.cpus]", "a"]);
run(["-pe", "const n: number = 2; n"]);
run(["-e", "import os from 'os'; console.log(typeof os)"]);
run(["-p", "await 1"]);
run(["-", "a"], { input: "console.log(__filename, process.argv.slice(1))" });
run(["--input-type=module"], { input: "console.log(typeof require)" });
run(["--input-type=module", "main.mjs"]);
run(["--import", "./first.mjs", "-r", "./first.cjs", "args.js"]);
run(["-e", ""], { env: { NODE_OPTIONS: '-r "./with space.cjs"' } });
run(["-e", ""], { env: { NODE_OPTIONS: "--eval=1" } });
run(["-p", "require('found')"], { env: { NODE_PATH: "extra" } });
run(["--env-file=settings.env", "-p", "[process.env.A, process.env.B, process.env.KEPT, Error.stackTraceLimit]"], {
  env: { KEPT: "yes" },
});
run(["--env-file=absent.env", "-e", ""]);
run(["--check", "args.js"]);
run(["--check", "bad.js"], { shows: /[^]*?SyntaxError.*/ });
run(["stuck.mjs"], { shows: /.*\n.*\n.*/ });
run(["--enable-source-maps", "mapped.js"], { shows: /[^]*?at .*/ });
run(["--run", "greet", "--", "two  words"]);
const neverSettles = "data:text/javascript,export const load = () => new Promise(() => {})";
run(["--no-warnings", "-e", `(await import("module")).register("${neverSettles}"); await import("./main.mjs")`]);
run(["absent.js"]);
run(["--no-such-flag"]);
run(["--require"]);
run(["-c", "-e", "1"]);
