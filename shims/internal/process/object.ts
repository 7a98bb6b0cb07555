// The `process` object, bare, so that any shim can import it. `process.ts` gives it its members.

import { EventEmitter } from "internal/events/emitter";
import type { Duplex } from "internal/stream/duplex";

/** The members that shims use. Programs replace many of them, so shims read them each time. */
export interface Process extends EventEmitter {
  argv: string[];
  argv0: string;
  execArgv: string[];
  execPath: string;
  env: Record<string, string | undefined>;
  pid: number;
  platform: string;
  arch: string;
  title: string;
  version: string;
  versions: Record<string, string>;
  exitCode: number | undefined;
  _exiting: boolean;
  noDeprecation?: boolean;
  throwDeprecation?: boolean;
  traceDeprecation?: boolean;
  traceProcessWarnings?: boolean;
  stdin: Duplex & { isTTY?: boolean };
  stdout: Duplex & { isTTY?: boolean; columns?: number };
  stderr: Duplex & { isTTY?: boolean; columns?: number };
  abort(): never;
  cwd(): string;
  exit(code?: unknown): never;
  reallyExit(code: number): never;
  kill(pid: unknown, signal?: unknown): true;
  emitWarning(warning: unknown, ...details: unknown[]): void;
  nextTick<Args extends unknown[]>(callback: (...args: Args) => unknown, ...args: Args): void;
  [other: string]: unknown;
}

// Named so that `process.constructor.name` is "process".
const Type = function process() {};
Object.setPrototypeOf(Type.prototype, EventEmitter.prototype);

export const process: Process = Reflect.construct(EventEmitter, [], Type);
Object.defineProperty(process, Symbol.toStringTag, { value: "process", writable: true, configurable: true });
