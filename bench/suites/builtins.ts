// Built-in modules on large inputs, and loading many small modules. Each job times itself, without start-up.

import fs from "node:fs";
import path from "node:path";
import { type Row, run, scratch, versusNode } from "../measure.ts";

const MODULES = 2000;
const SET_UP = `
  const rows = Array.from({ length: 100_000 }, (_, id) => ({ id, name: "row " + id, tags: ["é", id % 7], ratio: id / 3 }));
  const text = JSON.stringify(rows);
  const bytes = Buffer.from(text);`;
const JOBS = {
  "UTF-8, base64 and hex, 7 MB each way": `for (const name of ["utf8", "base64", "hex"]) Buffer.from(bytes.toString(name), name)`,
  "`JSON.parse` and `stringify`, 7 MB": `JSON.stringify(JSON.parse(text))`,
  "SHA-256, 7 MB": `require("crypto").hash("sha256", bytes)`,
  "gzip and gunzip, 7 MB": `zlib.gunzipSync(zlib.gzipSync(bytes))`,
  "Write and read a file, 7 MB": `fs.writeFileSync("data", bytes); fs.readFileSync("data")`,
  "`statSync`, 20,000 times": `for (let i = 0; i < 20_000; i++) fs.statSync("modules/0.js")`,
  "`new URL`, 20,000 times": `for (let i = 0; i < 20_000; i++) new URL("/a/" + i + "?b=c", "https://example.com").href`,
  "`require`, 2,000 modules": `for (let i = 0; i < ${MODULES}; i++) require("./modules/" + i)`,
};

export default async function* (): AsyncGenerator<Row> {
  using folder = scratch();
  fs.mkdirSync(path.join(folder.path, "modules"));
  for (let i = 0; i < MODULES; i++)
    fs.writeFileSync(path.join(folder.path, `modules/${i}.js`), `exports.add = (n) => n + ${i};`);
  for (const [name, job] of Object.entries(JOBS)) {
    const program = `${SET_UP} const start = performance.now(); ${job}; console.log(performance.now() - start);`;
    yield {
      name,
      unit: "ms",
      values: await versusNode(3, ["node", "-e", program], (argv) => Number(run(argv, folder.path))),
    };
  }
}
