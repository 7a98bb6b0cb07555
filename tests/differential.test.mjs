import fs from "node:fs";
import path from "node:path";
import { describe, it } from "node:test";
import { checksOf } from "./support/differential.mjs";

const entriesOf = (folder) => fs.readdirSync(folder).map((name) => path.join(folder, name));

function suite(name, sources) {
  describe(name, { concurrency: 2 }, () => {
    for (const { name, check } of sources.flatMap(checksOf)) it(name, check);
  });
}

for (const area of entriesOf(path.join(import.meta.dirname, "node"))) {
  suite(`node/${path.basename(area)}`, entriesOf(area));
}
for (const file of entriesOf(path.join(import.meta.dirname, "shell"))) {
  suite(`shell/${path.basename(file)}`, [file]);
}
