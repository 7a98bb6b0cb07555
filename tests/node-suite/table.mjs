// The table of docs/node-compatibility.md: counts from the results, and words from missing.json.

import fs from "node:fs";
import path from "node:path";
import { root } from "../support/run.mjs";

/** Smaller areas share a row, unless something is said of them. */
const LEAST_FOR_A_ROW = 10;

export function areaOf(test) {
  const [folder, name] = test.split("/");
  return folder === "es-module" ? folder : name.split(/[-.]/)[1];
}

export function writeTable(counted, passing) {
  const missing = JSON.parse(fs.readFileSync(path.join(import.meta.dirname, "missing.json"), "utf8"));
  const row = (name, tests) => {
    const passed = tests.filter((test) => passing.has(test)).length;
    return `| ${name} | ${passed} of ${tests.length} | ${Math.floor((100 * passed) / tests.length)}% | ${missing[name] ?? ""} |`;
  };
  const areas = [...Map.groupBy(counted, areaOf)].sort(([a], [b]) => a.localeCompare(b));
  const { large, small } = Object.groupBy(areas, ([name, tests]) =>
    tests.length >= LEAST_FOR_A_ROW || name in missing ? "large" : "small",
  );
  const table = [
    "| Area | Tests that pass | Share | What is missing |",
    "|---|--:|--:|---|",
    ...large.map(([name, tests]) => row(name, tests)),
    row(
      "All others",
      small.flatMap(([, tests]) => tests),
    ),
    row("**Total**", counted),
  ];
  const document = path.join(root, "docs/node-compatibility.md");
  fs.writeFileSync(
    document,
    fs.readFileSync(document, "utf8").replace(/^\| Area \|.*\n(?:\|.*\n)*/m, () => `${table.join("\n")}\n`),
  );
}
