// `exec` and `execFile`, which gather a child's output for a callback.

import { Buffer } from "internal/buffer";
import type { ChildProcess } from "internal/child_process/child";
import { ERR_CHILD_PROCESS_STDIO_MAXBUFFER } from "internal/child_process/errors";
import {
  assertCommand,
  DEFAULT_MAX_BUFFER,
  type Options,
  parseKillSignal,
  parseMaxBuffer,
  parseTimeout,
} from "internal/child_process/options";
import { spawn } from "internal/child_process/spawn";
import { errnoName } from "internal/errno";
import type { Socket } from "internal/net/socket";
import { clearTimeout, setTimeout } from "internal/timers";
import { assertFunction, assertObject, type Callback } from "internal/validate";

/** Takes `([args][, options][, callback])`. */
export function parseExecFile(given: unknown[]): { args: unknown[]; options: Options; callback: Callback | undefined } {
  const rest = [...given];
  const hasArgs = Array.isArray(rest[0]) || rest[0] === undefined || rest[0] === null;
  const args = ((hasArgs ? rest.shift() : undefined) ?? []) as unknown[];
  const options = (typeof rest[0] === "function" ? undefined : rest.shift()) ?? {};
  assertObject(options, "options");
  const callback = rest[0] ?? undefined;
  if (callback !== undefined) assertFunction(callback, "callback");
  return { args, options, callback };
}

export function withShell(options: unknown): Options {
  const copy: Options = { __proto__: null, ...(options as Options) };
  if (typeof copy.shell !== "string") copy.shell = true;
  return copy;
}

/** Returns a function that gives all that was read. */
function gather(
  stream: Socket | null,
  encoding: string | undefined,
  limit: number,
  onOverflow: () => void,
): () => string | Buffer {
  const chunks: (string | Buffer)[] = [];
  let room = limit;
  if (encoding) stream?.setEncoding(encoding);
  stream?.on("data", (chunk: string | Buffer) => {
    const length = limit === Infinity ? 0 : Buffer.byteLength(chunk, stream.readableEncoding ?? undefined);
    chunks.push(length > room ? chunk.slice(0, Math.max(room, 0)) : chunk);
    if ((room -= length) < 0) onOverflow();
  });
  return () => (encoding || stream?.readableEncoding ? chunks.join("") : Buffer.concat(chunks as Buffer[]));
}

export function execFile(file: unknown, ...rest: unknown[]): ChildProcess {
  const { args, options: given, callback } = parseExecFile(rest);
  const options: Options = { __proto__: null, encoding: "utf8", maxBuffer: DEFAULT_MAX_BUFFER, ...given };
  const timeout = parseTimeout(options.timeout);
  const limit = parseMaxBuffer(options.maxBuffer);
  const killSignal = parseKillSignal(options.killSignal);
  const encoding = Buffer.isEncoding(options.encoding) ? (options.encoding as string) : undefined;
  const child = spawn(file, args, { ...options, stdio: "pipe", timeout: 0 });

  let failure: Error | undefined;
  let isDone = false;
  const dropOutput = (): void => [child.stdout, child.stderr].forEach((stream) => stream?.destroy());
  const stop = (): void => {
    dropOutput();
    child.kill(killSignal);
  };
  const timer = timeout > 0 ? setTimeout(stop, timeout) : undefined;
  const outputs = (["stdout", "stderr"] as const).map((name) =>
    gather(child[name], encoding, limit, () => {
      failure ??= new ERR_CHILD_PROCESS_STDIO_MAXBUFFER(name);
      stop();
    }),
  );

  const finish = (code: number | null, signal: string | null): void => {
    if (isDone) return;
    isDone = true;
    clearTimeout(timer);
    const [stdout, stderr] = outputs.map((read) => read());
    if (!failure && code === 0) return void callback?.(null, stdout, stderr);
    const cmd = [file, ...args].join(" ");
    const details = { code: code !== null && code < 0 ? errnoName(code) : code, killed: child.killed, signal };
    failure ??= Object.assign(new Error(`Command failed: ${cmd}\n${stderr}`), details);
    callback?.(Object.assign(failure, { cmd }), stdout, stderr);
  };
  return child.on("close", finish).on("error", (error: Error) => {
    failure = error;
    dropOutput();
    finish(null, null);
  });
}

function promisified(start: (...args: unknown[]) => ChildProcess): Function {
  const run = (...args: unknown[]): Promise<unknown> => {
    const { promise, resolve, reject } = Promise.withResolvers();
    const child = start(...args, (error: Error | null, stdout: unknown, stderr: unknown) => {
      if (error) reject(Object.assign(error, { stdout, stderr }));
      else resolve({ stdout, stderr });
    });
    return Object.assign(promise, { child });
  };
  return Object.defineProperty(run, "name", { value: start.name });
}

export function exec(command: unknown, options?: unknown, callback?: unknown): ChildProcess {
  assertCommand(command, "command");
  if (typeof options === "function") return execFile(command, withShell({}), options);
  return execFile(command, withShell(options), callback);
}

for (const start of [exec, execFile]) {
  Object.defineProperty(start, Symbol.for("nodejs.util.promisify.custom"), { value: promisified(start) });
}
