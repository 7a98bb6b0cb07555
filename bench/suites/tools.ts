// Real packages, from launch to exit.

import { installedProject, medians, milliseconds, nodecell, type Row, run } from "../measure.ts";

const TOOLS = [
  ["tsc", "tsc-build", "node_modules/typescript/bin/tsc"],
  ["Prettier", "prettier-format", "node_modules/prettier/bin/prettier.cjs --write src"],
  ["Babel", "babel-transpile", "node_modules/@babel/cli/bin/babel.js src --out-dir dist"],
  ["zod", "zod-validate", "main.js"],
];

export default async function* (): AsyncGenerator<Row> {
  for (const [name, source, command] of TOOLS) {
    using project = installedProject(source);
    const timer =
      (...program: string[]) =>
      () =>
        milliseconds(() => run([...program, ...command.split(" ")], project.path));
    const sides = {
      nodecell: timer(nodecell, "node"),
      node: timer("node"),
      "node --jitless": timer("node", "--jitless"),
    };
    yield { name, unit: "ms", values: await medians(3, sides) };
  }
}
