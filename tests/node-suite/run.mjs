// usage: ./dev node-suite CHECKOUT [AREA...] [--update] [--verbose]
//
// Runs Node's own tests, unchanged, from a checkout of its `test` folder (docs/node-compatibility.md
// says which). Fails if a test of passing.txt no longer passes. `--update` rewrites that list and the
// document's table; `--verbose` shows why each failing test fails.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { runInSandbox } from "../support/run.mjs";
import { areaOf, writeTable } from "./table.mjs";

// Many tests spend seconds waiting for a timeout.
const TESTS_AT_ONCE = 3 * os.availableParallelism();

const flag = { type: "boolean" };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { update: flag, verbose: flag, limit: { type: "string", default: "20" } },
});
const [checkout, ...areas] = positionals;
const listPath = (name) => path.join(import.meta.dirname, name);
const readList = (name) => fs.readFileSync(listPath(name), "utf8").match(/\S+/g) ?? [];

/** Returns why it failed, if it did. A test that skips itself has not passed. */
async function failureOf(test) {
  const source = fs.readFileSync(path.join(checkout, "test", test), "utf8");
  const flags = Array.from(source.matchAll(/^\/\/ Flags: (.*)$/gm), (match) => match[1].trim().split(/\s+/)).flat();
  const argv = ["--ephemeral", "--env", "NODE_SKIP_FLAG_CHECK=1", "node", ...flags, `test/${test}`];
  const { status, stdout, stderr } = await runInSandbox(argv, { cwd: checkout, limit: values.limit * 1000 });
  return status === 0 && !stdout.includes("1..0 # Skipped")
    ? undefined
    : `status ${status}\n${stdout.slice(-1500)}${stderr.slice(0, 3000)}`;
}

const counted = readList("counted.txt");
const chosen = counted.filter((test) => areas.length === 0 || areas.includes(areaOf(test)) || areas.includes(test));
const failures = new Map();
const queue = chosen.values();
const workers = Array.from({ length: TESTS_AT_ONCE }, async () => {
  for (const test of queue) {
    const failure = await failureOf(test);
    if (failure) failures.set(test, failure);
    if (failure && values.verbose) console.log(`=== ${test}: ${failure}`);
  }
});
await Promise.all(workers);

for (const [area, tests] of Map.groupBy(chosen, areaOf)) {
  console.log(`${area.padEnd(20)} ${tests.filter((test) => !failures.has(test)).length} of ${tests.length}`);
}
const before = new Set(readList("passing.txt"));
const regressions = [...failures.keys()].filter((test) => before.has(test));
for (const test of regressions) console.log(`no longer passes: ${test}`);
console.log(`${chosen.length - failures.size} of ${chosen.length} pass`);

if (values.update) {
  const passing = counted.filter((test) => (chosen.includes(test) ? !failures.has(test) : before.has(test)));
  fs.writeFileSync(listPath("passing.txt"), `${passing.join("\n")}\n`);
  writeTable(counted, new Set(passing));
} else if (regressions.length > 0) {
  process.exitCode = 1;
}
