// Checks the arguments of `new Worker`.

import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE } from "internal/errors";
import { type Options, parseCommandLine, parseNodeOptions, UsageError } from "internal/options";
import { resolve } from "internal/path/posix";
import { process } from "internal/process/object";
import { fileURLToPath } from "internal/url/file";
import { isURL } from "internal/url/url";
import { assertArray, assertString } from "internal/validate";
import { ERR_WORKER_INVALID_EXEC_ARGV, ERR_WORKER_PATH } from "internal/worker/errors";
import { SHARE_ENV } from "internal/worker/identity";
import type { Job } from "internal/worker/thread";

export type WorkerOptions = Record<string, unknown>;

const DEFAULT_LIMITS = {
  maxYoungGenerationSizeMb: 48,
  maxOldGenerationSizeMb: 4096,
  codeRangeSizeMb: 0,
  stackSizeMb: 4,
};
/** Flags that belong to a whole process. */
const PROCESS_WIDE =
  /^--(?:title|v8-pool-size|zero-fill-buffers|max-old-space-size|max-semi-space-size|expose-gc|icu-data-dir)$/;

function readEntry(filename: unknown, isCode: unknown): Pick<Job, "kind" | "entry"> {
  if (isCode) {
    if (typeof filename !== "string")
      throw new ERR_INVALID_ARG_VALUE("options.eval", isCode, "must be false when 'filename' is not a string");
    return { kind: "code", entry: filename };
  }
  if (isURL(filename))
    return filename.protocol === "data:"
      ? { kind: "url", entry: filename.href }
      : { kind: "file", entry: fileURLToPath(filename) };
  if (typeof filename !== "string") throw new ERR_INVALID_ARG_TYPE("filename", ["string", "URL"], filename);
  if (!/^\.{0,2}\//.test(filename)) throw new ERR_WORKER_PATH(filename);
  return { kind: "file", entry: resolve(filename) };
}

function readEnvironment(env: unknown): Job["env"] {
  if (env === undefined || env === null || env === SHARE_ENV) return { ...process.env };
  if (typeof env !== "object")
    throw new ERR_INVALID_ARG_TYPE("options.env", ["object", "undefined", "null", "worker_threads.SHARE_ENV"], env);
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, `${value}`]));
}

function checkFlags(what: string, parse: (options: Options) => unknown, mayBeProcessWide: boolean): void {
  const options: Options = new Map();
  try {
    parse(options);
  } catch (error) {
    throw error instanceof UsageError
      ? new ERR_WORKER_INVALID_EXEC_ARGV(what, error.message.replace("bad option: ", ""))
      : error;
  }
  const misplaced = mayBeProcessWide ? [] : [...options.keys()].filter((name) => PROCESS_WIDE.test(name));
  if (misplaced.length > 0) throw new ERR_WORKER_INVALID_EXEC_ARGV(what, misplaced.join(", "));
}

export function readJob(filename: unknown, options: WorkerOptions): Job {
  const { name = "" } = options;
  if (options.execArgv) assertArray(options.execArgv, "options.execArgv");
  if (options.argv) assertArray(options.argv, "options.argv");
  const entry = readEntry(filename, options.eval);
  const env = readEnvironment(options.env);
  if (name) assertString(name, "options.name");
  const execArgv = ((options.execArgv || process.execArgv) as unknown[]).map(String);
  if (options.execArgv) checkFlags("execArgv flags", (flags) => parseCommandLine(execArgv, flags), false);
  checkFlags("NODE_OPTIONS env variable", (flags) => parseNodeOptions(env.NODE_OPTIONS ?? "", flags), true);
  const limits = Object.entries(DEFAULT_LIMITS).map(([limit, usual]) => {
    const asked: unknown = Object(options.resourceLimits)[limit];
    return [limit, typeof asked === "number" ? asked : usual];
  });
  return {
    ...entry,
    argv: ((options.argv || []) as unknown[]).map(String),
    execArgv,
    env,
    sharesEnvironment: options.env === SHARE_ENV,
    name: name ? `${name}`.trim() : "",
    workerData: options.workerData,
    hasStdin: Boolean(options.stdin),
    resourceLimits: Object.fromEntries(limits),
  };
}
