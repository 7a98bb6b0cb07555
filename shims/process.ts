import * as kernel from "binding:kernel";
import { systemError } from "internal/errors";
import { activeHandles, activeInputOutput, activeRequests } from "internal/loop";
import { hrtime, uptime } from "internal/process/clock";
import { env } from "internal/process/env";
import { exit, getExitCode, reallyExit, setExitCode } from "internal/process/exit";
import { process } from "internal/process/object";
import { release } from "internal/process/release";
import { kill, sendSignal } from "internal/process/signals";
import { writeStandard } from "internal/process/stdio";
import { hasUncaughtExceptionCaptureCallback, setUncaughtExceptionCaptureCallback } from "internal/process/uncaught";
import { availableMemory, constrainedMemory, cpuUsage, memoryUsage, resourceUsage } from "internal/process/usage";
import { userMethods } from "internal/process/user";
import { signalNumbers } from "internal/signal_names";
import { onStart } from "internal/startup";
import { nextTick, settle } from "internal/ticks";
import { countHoldingImmediates } from "internal/timers/immediate";
import { countActiveTimers } from "internal/timers/timeout";
import { format } from "internal/util/format";
import { assertString, parseFileMode } from "internal/validate";
import { emitWarning, printWarning } from "internal/warnings";

let knownDirectory: string | undefined;

function cwd(): string {
  const directory = knownDirectory ?? kernel.cwd();
  if (typeof directory === "number") throw systemError(directory, { syscall: "uv_cwd" });
  return (knownDirectory = directory);
}

function chdir(directory: unknown): void {
  assertString(directory, "directory");
  const status = kernel.chdir(directory);
  if (status < 0) throw systemError(status, { syscall: "chdir", path: cwd(), dest: directory });
  knownDirectory = undefined;
}

function umask(mask?: unknown): number {
  return kernel.umask(mask === undefined ? undefined : parseFileMode(mask, "mask") & 0o777);
}

function abort(): never {
  kernel.setDisposition(signalNumbers.SIGABRT, "default");
  kernel.kill(kernel.pid(), signalNumbers.SIGABRT);
  return kernel.exit(128 + signalNumbers.SIGABRT);
}

function getActiveResourcesInfo(): string[] {
  const repeat = (name: string, length: number): string[] => Array.from({ length }, () => name);
  return [
    ...activeInputOutput(),
    ...repeat("Timeout", countActiveTimers()),
    ...repeat("Immediate", countHoldingImmediates()),
  ];
}

function forward(method: "ref" | "unref"): (target: unknown) => void {
  return (target) => {
    const methods = Object(target);
    (methods[Symbol.for(`nodejs.${method}`)] ?? methods[method])?.call(target);
  };
}

Object.assign(process, {
  title: "node",
  ...release,
  execPath: "/usr/local/bin/node",
  execArgv: [],
  argv: [],
  argv0: "node",
  pid: 0,
  debugPort: 9229,
  domain: null,
  env,
  _exiting: false,
  _getActiveHandles: activeHandles,
  _getActiveRequests: activeRequests,
  _kill: sendSignal,
  _rawDebug: (...values: unknown[]) => void writeStandard(2, `${format(...values)}\n`),
  _tickCallback: settle,
  abort,
  availableMemory,
  chdir,
  constrainedMemory,
  cpuUsage,
  cwd,
  emitWarning,

  exit,
  getActiveResourcesInfo,
  hasUncaughtExceptionCaptureCallback,
  hrtime,
  kill,
  memoryUsage,
  nextTick,
  reallyExit,
  ref: forward("ref"),
  resourceUsage,
  setUncaughtExceptionCaptureCallback,
  threadCpuUsage: cpuUsage,
  umask,
  unref: forward("unref"),
  uptime,
  ...userMethods,
});

Object.defineProperties(process, {
  exitCode: { get: getExitCode, set: setExitCode, enumerable: true },
  ppid: { get: () => kernel.parentPid(), enumerable: true, configurable: true },
});

process.on("warning", printWarning);
onStart(() => (process.pid = kernel.pid()));

export default process;
