// usage: ./dev bench [SUITE...]
// Prints a Markdown table for each suite of `suites/`. A ratio above 1 means that nodecell does better.

import fs from "node:fs";
import path from "node:path";
import type { Row, Suite } from "./measure.ts";

const LOWER_IS_BETTER = ["ms", "MB"];

const show = (value: number): string =>
  Number(value.toPrecision(3)).toLocaleString("en-US", { maximumFractionDigits: 4 });

function format({ name, unit, values }: Row): string {
  const [[, ours], ...peers] = Object.entries(values);
  const ratio = (theirs: number): number => (LOWER_IS_BETTER.includes(unit) ? theirs / ours : ours / theirs);
  const beside = peers.map(([peer, theirs]) => `${peer} ${show(theirs)} (**${show(ratio(theirs))}×**)`);
  return `| ${name} | ${show(ours)} ${unit} | ${beside.join(", ")} |`;
}

const all = fs.readdirSync(path.join(import.meta.dirname, "suites")).map((file) => path.parse(file).name);
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = chosen.find((name) => !all.includes(name));
if (unknown) {
  console.error(`bench: no suite \`${unknown}\`\nhint: the suites are ${all.join(", ")}`);
  process.exit(2);
}

for (const name of chosen) {
  const { default: suite }: { default: Suite } = await import(`./suites/${name}.ts`);
  console.log(`\n### ${name}\n\n| What | nodecell | Peers (how many times better nodecell is) |\n|---|--:|---|`);
  for await (const row of suite()) console.log(format(row));
}
