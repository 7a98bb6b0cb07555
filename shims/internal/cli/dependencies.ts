// In watch mode, a program tells the process that started it which files it loads, a path on each line.

import { writeAll } from "binding:pipes";
import { beforeProgram } from "internal/cli/programs";
import { registerHooks } from "internal/modules/hooks/register_sync";
import { process } from "internal/process/object";
import type { Readable } from "internal/stream/readable";
import { fileURLToPath } from "internal/url/file";

/** Holds the descriptor to write to. */
export const DEPENDENCY_VARIABLE = "NODECELL_WATCH_FD";

beforeProgram.push(() => {
  const fd = process.env[DEPENDENCY_VARIABLE];
  if (fd === undefined) return;
  delete process.env[DEPENDENCY_VARIABLE];
  registerHooks({
    load(url: string, context: unknown, next: (url: string, context: unknown) => unknown): unknown {
      if (url.startsWith("file:")) writeAll(Number(fd), `${fileURLToPath(url)}\n`);
      return next(url, context);
    },
  });
});

/** Calls back with each line, its newline included. */
export function readLines(stream: Readable, onLine: (line: string) => void): void {
  let rest = "";
  stream.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    for (const line of lines) onLine(`${line}\n`);
  });
  stream.on("end", () => rest && onLine(rest));
}
