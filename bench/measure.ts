// What the suites share: running commands, and taking turns so that a busy machine slows all sides alike.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export const root = path.resolve(import.meta.dirname, "..");
export const nodecell = path.join(root, "target/release/nodecell");

/** One line of the report. `values` starts with ours; the rest are peers. */
export interface Row {
  name: string;
  unit: "ms" | "MB" | "MB/s" | "requests/s" | "score" | "connections";
  values: Record<string, number>;
}

export type Suite = () => AsyncGenerator<Row>;

/** Returns stdout, and throws if the command fails. */
export function run(argv: string[], cwd: string, env: Record<string, string> = {}): string {
  const { status, stdout, stderr, error } = spawnSync(argv[0], argv.slice(1), {
    cwd,
    env: { ...process.env, ...env },
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
    maxBuffer: Infinity,
  });
  if (status !== 0) throw error ?? new Error(`${argv.join(" ")} exited with ${status}\n${stdout}${stderr}`);
  return stdout;
}

export function milliseconds(action: () => unknown): number {
  const start = performance.now();
  action();
  return performance.now() - start;
}

/** The time of one of `count` runs in a row. dash starts them, since Node takes longer to than some of them run. */
export function timeEach(argv: string[], cwd: string, count: number, env: Record<string, string> = {}): number {
  const loop = `i=0; while [ $i -lt ${count} ]; do "$@" || exit; i=$((i + 1)); done`;
  return milliseconds(() => run(["dash", "-c", loop, "loop", ...argv], cwd, env)) / count;
}

/** Runs each side in turn, `rounds` times, and gives each one's median. */
export async function medians(
  rounds: number,
  sides: Record<string, () => number | Promise<number>>,
): Promise<Row["values"]> {
  const samples = Object.entries(sides).map(([name, measure]) => ({ name, measure, values: [] as number[] }));
  for (let round = 0; round < rounds; round++) for (const side of samples) side.values.push(await side.measure());
  return Object.fromEntries(samples.map(({ name, values }) => [name, values.toSorted((a, b) => a - b)[rounds >> 1]]));
}

/** The same command in a sandbox and outside it, each measured by `measure`. */
export function versusNode(
  rounds: number,
  argv: string[],
  measure: (argv: string[]) => number | Promise<number>,
): Promise<Row["values"]> {
  return medians(rounds, { nodecell: () => measure([nodecell, "run", ...argv]), node: () => measure(argv) });
}

/** A folder that is removed when its scope ends. It starts as a copy of `source`, a path from the project's root. */
export function scratch(source?: string): { path: string } & Disposable {
  const folder = fs.mkdtempDisposableSync(path.join(os.tmpdir(), "nodecell-bench-"));
  if (source) fs.cpSync(path.join(root, source), folder.path, { recursive: true });
  return folder;
}

/** A copy of an acceptance project, installed by real npm. */
export function installedProject(name: string): { path: string } & Disposable {
  const project = scratch(`tests/acceptance/projects/${name}`);
  run(["npm", "install", "--ignore-scripts", "--prefer-offline"], project.path);
  return project;
}
