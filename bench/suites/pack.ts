// A packed app under the stock `wasmtime serve`, which makes a new instance for each request.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { installedProject, medians, nodecell, type Row, run } from "../measure.ts";

const APP = `const server = require("express")()
  .get("/", (request, response) => response.json({ hello: "world" }))
  .listen(0, "127.0.0.1", () => console.error("http://127.0.0.1:" + server.address().port + "/"));`;

/** Starts a server that prints its address on stderr. */
async function launch([program, ...args]: string[], cwd: string): Promise<{ url: string } & AsyncDisposable> {
  const child = spawn(program, args, { cwd, stdio: ["ignore", "ignore", "pipe"] });
  let [log, url]: [string, string?] = [""];
  while (!(url = /http:\/\/[\d.:]+\//.exec(log)?.[0])) log += await once(child.stderr, "data");
  return { url, [Symbol.asyncDispose]: async () => void (child.kill() && (await once(child, "exit"))) };
}

async function millisecondsSince(start: number, url: string): Promise<number> {
  await (await fetch(url)).json();
  return performance.now() - start;
}

export default async function* (): AsyncGenerator<Row> {
  using project = installedProject("express-api");
  fs.writeFileSync(path.join(project.path, "app.cjs"), APP);
  run([nodecell, "pack", "app.cjs", "--no-env"], project.path);
  await using packed = await launch(
    ["wasmtime", "serve", "--addr", "127.0.0.1:0", "-O", "pooling-allocator=n", "app.wasm"],
    project.path,
  );
  const values = await medians(15, {
    nodecell: () => millisecondsSince(performance.now(), packed.url),
    async node() {
      const start = performance.now();
      await using server = await launch(["node", "app.cjs"], project.path);
      return await millisecondsSince(start, server.url);
    },
  });
  yield { name: "Express: a new instance's response, against Node from launch", unit: "ms", values };

  run([nodecell, "export", "exported"], project.path);
  for (const file of ["exported/node.wasm", "app.wasm"]) {
    const megabytes = gzipSync(fs.readFileSync(path.join(project.path, file))).length / 1e6;
    yield { name: `\`${path.basename(file)}\`, gzipped`, unit: "MB", values: { nodecell: megabytes } };
  }
}
