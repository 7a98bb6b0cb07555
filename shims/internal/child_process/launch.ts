// Connects a child's descriptors as `stdio` says, and starts it.

import * as fs from "binding:fs";
import * as kernel from "binding:kernel";
import * as pipes from "binding:pipes";
import { ERR_INVALID_SYNC_FORK_INPUT, ERR_IPC_ONE_PIPE, ERR_IPC_SYNC_FORK } from "internal/child_process/errors";
import type { SpawnOptions } from "internal/child_process/options";
import { EPERM } from "internal/errno";
import { ERR_INVALID_ARG_VALUE, errnoException, type SystemError } from "internal/errors";
import { isOwnId } from "internal/process/user";
import { inspect } from "internal/util/inspect";

/** A number is a descriptor of ours to share. */
export type Stdio = "pipe" | "ipc" | "ignore" | number;

const O_RDWR = 2;

function parseEntry(entry: unknown, index: number, isSync: boolean): Stdio {
  if (entry === undefined || entry === null) return index < 3 ? "pipe" : "ignore";
  if (entry === "ipc" && isSync) throw new ERR_IPC_SYNC_FORK();
  if (entry === "pipe" || entry === "ipc" || entry === "ignore") return entry;
  if (entry === "overlapped" || (typeof entry === "number" && entry < 0)) return "pipe";
  if (entry === "inherit") return index;
  const holder = Object(entry) as { fd?: unknown; _handle?: { fd?: unknown } };
  const fd = typeof entry === "number" ? entry : (holder.fd ?? holder._handle?.fd);
  if (typeof fd === "number") return fd;
  if (typeof entry !== "string" && !ArrayBuffer.isView(entry)) throw new ERR_INVALID_ARG_VALUE("stdio", entry);
  if (!isSync) throw new ERR_INVALID_SYNC_FORK_INPUT(inspect(entry));
  return "pipe";
}

export function expandStdio(stdio: unknown): unknown[] {
  if (Array.isArray(stdio)) return stdio;
  if (stdio === "ignore" || stdio === "pipe" || stdio === "overlapped" || stdio === "inherit")
    return [stdio, stdio, stdio];
  throw new ERR_INVALID_ARG_VALUE("stdio", stdio);
}

export function parseStdio(stdio: unknown, isSync: boolean): Stdio[] {
  const given = expandStdio(stdio || "pipe");
  const entries = Array.from({ length: Math.max(given.length, 3) }, (_, index) =>
    parseEntry(given[index], index, isSync),
  );
  if (entries.indexOf("ipc") !== entries.lastIndexOf("ipc")) throw new ERR_IPC_ONE_PIPE();
  return entries;
}

export interface Launched {
  /** The pid and the descriptor that tells of the exit, or an errno. */
  child: [pid: number, exit: number] | number;
  /** Our ends of the pipes, by the child's numbers. They exist even if it did not start. */
  ends: (number | undefined)[];
}

function toVariable(pair: string): [string, string] {
  const at = pair.indexOf("=", 1);
  return at < 0 ? [pair, ""] : [pair.slice(0, at), pair.slice(at + 1)];
}

export function launch(options: SpawnOptions, stdio: Stdio[]): Launched {
  const ends: Launched["ends"] = [];
  const temporary: number[] = [];
  let failure = [options.uid, options.gid].some((id) => typeof id === "number" && !isOwnId(id)) ? EPERM : 0;
  const descriptors = stdio.map((entry, index) => {
    if (typeof entry === "number") return entry;
    if (entry === "ignore" && index > 2) return undefined;
    const opened = entry === "ignore" ? fs.open("/dev/null", O_RDWR, 0) : pipes.socketPair();
    if (typeof opened === "number" && opened < 0) return void (failure = opened);
    const [theirs, ours] = typeof opened === "number" ? [opened] : opened;
    ends[index] = ours;
    temporary.push(theirs);
    return theirs;
  });
  const { file, args, envPairs, cwd, detached } = options;
  const child =
    failure ||
    kernel.spawn({
      file,
      args,
      env: envPairs.map(toVariable),
      cwd: cwd || undefined,
      descriptors,
      detached: detached === true,
    });
  for (const fd of temporary) pipes.close(fd);
  return { child, ends };
}

export function launchError(status: number, call: string, { file, args }: SpawnOptions): SystemError {
  const error = errnoException(status, `${call} ${file}`);
  if (error.code === "ENOEXEC") error.message += ": native code cannot run in this sandbox";
  if (error.code === "ENOSYS") error.message += ": this host cannot start processes, but the nodecell host can";
  return Object.assign(error, { path: file, spawnargs: args.slice(1) });
}
