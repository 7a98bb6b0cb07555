// `node --run NAME`: a script of package.json, without npm's hooks and variables.

import * as kernel from "binding:kernel";
import { readText, stat } from "binding:modules";
import { poll, READABLE } from "binding:pipes";
import { errnoException } from "internal/errors";
import { nodeModulePaths } from "internal/modules/commonjs/search";
import { dirname } from "internal/path/posix";
import { process } from "internal/process/object";
import { writeStandard } from "internal/process/stdio";

function fail(message: string): number {
  writeStandard(2, `${message}\n`);
  return 1;
}

const quote = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

function runShell(command: string, cwd: string, env: Record<string, string | undefined>): number {
  const child = kernel.spawn({
    file: "/bin/sh",
    args: ["/bin/sh", "-c", command],
    env: Object.entries(env) as [string, string][],
    cwd,
    descriptors: [0, 1, 2],
    detached: false,
  });
  if (typeof child === "number") throw errnoException(child, "spawn", "/bin/sh");
  for (;;) {
    poll([[child[1], READABLE]], Infinity);
    const ending = kernel.wait(child[1]);
    if (typeof ending !== "number") return ending[1] === 0 ? ending[0] : 128 + ending[1];
  }
}

/** Returns the exit status. */
export function runPackageScript(name: string, args: string[]): number {
  const moduleFolders = nodeModulePaths(process.cwd());
  const manifest = moduleFolders
    .map((folder) => folder.replace(/node_modules$/, "package.json"))
    .find((path) => stat(path) === 0);
  if (manifest === undefined) return fail(`Can't find package.json for directory ${process.cwd()}`);
  let scripts: unknown;
  try {
    scripts = JSON.parse(String(readText(manifest)).replace(/^\uFEFF/, "")).scripts;
  } catch {
    return fail(`Can't parse ${manifest}`);
  }
  if (typeof scripts !== "object" || scripts === null) return fail(`Can't find "scripts" field in ${manifest}`);
  if (!Object.hasOwn(scripts, name)) {
    const known = Object.entries(scripts).map(([key, command]) => `\n  ${key}: ${command}`);
    return fail(`Missing script: "${name}" for ${manifest}\n\nAvailable scripts are:${known.join("")}`);
  }
  const command: unknown = Reflect.get(scripts, name);
  if (typeof command !== "string") return fail(`Script "${name}" is unexpectedly not a string for ${manifest}`);

  const bins = moduleFolders.map((folder) => `${folder}/.bin`).filter((folder) => stat(folder) === 1);
  return runShell([command, ...args.map(quote)].join(" "), dirname(manifest), {
    ...process.env,
    PATH: [...bins, process.env.PATH].join(":"),
    NODE_RUN_SCRIPT_NAME: name,
    NODE_RUN_PACKAGE_JSON_PATH: manifest,
  });
}
