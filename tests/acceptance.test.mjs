// Each folder holds its files, `cmd` (one shell line) and `expected` (what Node 24 printed, then `exit: N`).

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, it } from "node:test";
import { inScratch, runInSandbox, transcript } from "./support/run.mjs";

const folder = path.join(import.meta.dirname, "acceptance");
const LIMIT = 300_000;

async function check(source, needsInstall) {
  const read = (name) => fs.readFileSync(path.join(source, name), "utf8");
  await inScratch(source, async (cwd) => {
    if (needsInstall) {
      const install = await runInSandbox(["npm", "install", "--ignore-scripts"], { cwd, limit: LIMIT });
      assert.equal(install.status, 0, install.stderr);
    }
    const result = await runInSandbox(["sh", "-c", read("cmd")], { cwd, limit: LIMIT });
    assert.equal(transcript(result), read("expected"), `${transcript(result)}\nstderr: ${result.stderr}`);
  });
}

for (const kind of ["cases", "projects"]) {
  describe(kind, { concurrency: 2 }, () => {
    for (const name of fs.readdirSync(path.join(folder, kind))) {
      it(name, () => check(path.join(folder, kind, name), kind === "projects"));
    }
  });
}
