// `node --watch`: runs the program in a child, and again whenever a file that it loaded changes.

import type { ChildProcess } from "internal/child_process/child";
import { spawn } from "internal/child_process/spawn";
import { DEPENDENCY_VARIABLE, readLines } from "internal/cli/dependencies";
import { programs } from "internal/cli/programs";
import { watch } from "internal/fs/watch";
import { getListOption, getOption, UsageError } from "internal/options";
import { dirname, join, resolve } from "internal/path/posix";
import { exit } from "internal/process/exit";
import { process } from "internal/process/object";
import { writeStandard } from "internal/process/stdio";
import { parseSignal } from "internal/child_process/options";
import type { Readable } from "internal/stream/readable";
import { setTimeout, type Timeout } from "internal/timers";
import { type MaybeTerminal, shouldColorize } from "internal/util/colorize";
import { inspect } from "internal/util/inspect";

const DEBOUNCE_MILLISECONDS = 200;
const [RED, GREEN, BLUE] = [31, 32, 34];

/** `flags` without those that `unwanted` matches, and their values. */
export function withoutFlags(flags: string[], unwanted: RegExp): string[] {
  let isDropped = false;
  return flags.filter((word) => !(word.startsWith("-") ? (isDropped = unwanted.test(word)) : isDropped));
}

function relay(message: unknown, to: object | undefined): void {
  const channel = to as { connected?: boolean; send(message: unknown): void } | undefined;
  if (channel?.connected) channel.send(message);
}

class Supervisor {
  #command = process.argv.slice(1);
  #killSignal = getOption("--watch-kill-signal") as string;
  #hasColors = shouldColorize(process.stdout as MaybeTerminal);
  #files = new Set<string>();
  #folders = new Set<string>();
  #child: ChildProcess | undefined;
  #timer: Timeout | undefined;
  /** What to do when the child that was told to end has ended. */
  #afterExit: (() => void) | undefined;

  constructor(paths: readonly string[]) {
    parseSignal(this.#killSignal);
    for (const path of paths) watch(path, { recursive: true }, () => this.#onChange());
    if (paths.length === 0)
      for (const path of [this.#command[0], ...getListOption("--env-file")]) this.#watchFile(resolve(path));
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => this.#stop(signal, () => exit(0)));
    if (process.send) process.on("message", (message: unknown) => relay(message, this.#child));
    this.#start();
  }

  #say(color: number, text: string): void {
    writeStandard(1, this.#hasColors ? `\x1b[${color}m${text}\x1b[39m\n` : `${text}\n`);
  }

  /** Watches its folder, since editors save by replacing the file. */
  #watchFile(path: string): void {
    const folder = dirname(path);
    this.#files.add(path);
    if (this.#folders.has(folder)) return;
    this.#folders.add(folder);
    watch(
      folder,
      { throwIfNoEntry: false },
      (_event: string, name: string) => this.#files.has(join(folder, name)) && this.#onChange(),
    );
  }

  #start(): void {
    const followsImports = this.#files.size > 0;
    const child = spawn(process.execPath, [...withoutFlags(process.execArgv, /^--watch/), ...this.#command], {
      stdio: ["inherit", "inherit", "inherit", followsImports ? "pipe" : "ignore", ...(process.send ? ["ipc"] : [])],
      env: { ...process.env, [DEPENDENCY_VARIABLE]: followsImports ? "3" : undefined },
    });
    this.#child = child;
    if (followsImports) readLines(child.stdio[3] as Readable, (line) => this.#watchFile(line.slice(0, -1)));
    child.on("message", (message: unknown) => relay(message, process));
    child.on("exit", (code: number | null) => {
      const next = this.#afterExit;
      this.#child = this.#afterExit = undefined;
      if (next) return next();
      const outcome = `${code === 0 ? "Completed" : "Failed"} running ${inspect(this.#command.join(" "))}`;
      this.#say(code === 0 ? BLUE : RED, `${outcome}. Waiting for file changes before restarting...`);
    });
  }

  #stop(signal: string, next: () => void): void {
    if (!this.#child) return next();
    this.#afterExit = next;
    this.#child.kill(signal);
  }

  #onChange(): void {
    this.#timer?.close();
    this.#timer = setTimeout(() => {
      if (this.#hasColors && !getOption("--watch-preserve-output")) writeStandard(1, "\x1bc");
      this.#say(GREEN, `Restarting ${inspect(this.#command.join(" "))}`);
      this.#stop(this.#killSignal, () => this.#start());
    }, DEBOUNCE_MILLISECONDS);
  }
}

programs.watch = () => {
  if (process.argv.length < 2) throw new UsageError("--watch requires specifying a file");
  void new Supervisor(getListOption("--watch-path"));
};
