// Programs that assert nothing: each must print, and exit with, what it does on the real thing.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { inScratch, run, runInSandbox, transcript } from "./run.mjs";

const REFERENCE_SHELLS = { ".sh": ["dash", "sh"], ".bash": ["bash", "bash"] };

async function compare(source, reference, sandboxed) {
  const [expected, actual] = await Promise.all([
    inScratch(source, (cwd) => run(reference, { cwd, env: { HOME: cwd, LC_ALL: "C.UTF-8", TZ: "UTC" } })),
    inScratch(source, (cwd) => runInSandbox(sandboxed, { cwd })),
  ]);
  try {
    assert.equal(transcript(actual), transcript(expected));
  } catch (error) {
    throw new Error(`${error.message}\nstderr: ${actual.stderr.slice(0, 2000)}`);
  }
  return expected;
}

/** A file, or a folder with a `main` file. */
function nodeProgram(source) {
  const isFolder = fs.statSync(source).isDirectory();
  const main = isFolder
    ? fs.readdirSync(source).find((name) => /^main\.[cm]?[jt]s$/.test(name))
    : path.basename(source);
  async function check() {
    const expected = await compare(source, ["node", main], ["node", main]);
    // Two programs that both crash before their first line would otherwise agree.
    assert.notEqual(expected.stdout, "", `prints nothing on Node: ${expected.stderr}`);
  }
  return { name: path.basename(source), check };
}

/** A file holds many scripts, each under a line `### name`. */
function shellScripts(file) {
  const [reference, sandboxed] = REFERENCE_SHELLS[path.extname(file)];
  const parts = fs
    .readFileSync(file, "utf8")
    .split(/^### (.*)\n/m)
    .slice(1);
  return Array.from({ length: parts.length / 2 }, (_, index) => {
    const [name, script] = parts.slice(2 * index);
    return { name, check: () => compare(undefined, [reference, "-c", script], [sandboxed, "-c", script]) };
  });
}

/** The checks that the file or folder at `source` stands for. */
export function checksOf(source) {
  return path.extname(source) in REFERENCE_SHELLS ? shellScripts(source) : [nodeProgram(source)];
}
