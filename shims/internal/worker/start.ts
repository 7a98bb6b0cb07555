// A process that is another's thread: how it starts, and how it differs.

import * as kernel from "binding:kernel";
import { builtins } from "internal/builtins";
import { evaluate } from "internal/cli/evaluate";
import { beforeProgram } from "internal/cli/programs";
import { applyCommandLine } from "internal/cli/setup";
import { Module } from "internal/modules/commonjs/module";
import { importMain, preload, UNSETTLED_AWAIT } from "internal/modules/entry";
import { hookService } from "internal/modules/hooks/service";
import { loadEnvironment } from "internal/process/env";
import { atExit, getExitCode, onLoopDrained, setExitCode } from "internal/process/exit";
import { adoptClock } from "internal/process/clock";
import { process } from "internal/process/object";
import { setFatalReporter } from "internal/process/uncaught";
import { cpuUsage } from "internal/process/usage";
import { Readable } from "internal/stream/readable";
import { Writable } from "internal/stream/writable";
import { drainBus, joinBus } from "internal/worker/bus";
import { Endpoint, valueOf } from "internal/worker/endpoint";
import { ERR_WORKER_UNSUPPORTED_OPERATION } from "internal/worker/errors";
import { environmentData, thread } from "internal/worker/identity";
import { receiverOf } from "internal/worker/port";
import { Receiver } from "internal/worker/receiver";
import { type Briefing, BUS_FD, CONTROL_FD, type Order, type Report } from "internal/worker/thread";
import { packThrown } from "internal/worker/thrown";

let control: Receiver;
let stdin: Readable | undefined;

const report = (what: Report): void => control.endpoint?.post(what);

const topics: Record<string, (...args: never[]) => unknown> = {
  cpuUsage,
  heapStatistics: () => (builtins.get("v8") as { getHeapStatistics(): object }).getHeapStatistics(),
};

let openQuestions = 0;

/** The thread of hooks waits for questions. If it runs out of work with one open, that can never be answered. */
function countQuestions(change: number): void {
  openQuestions += change;
  if (thread.isInternalThread) control.isReferenced = openQuestions === 0;
}

async function obey(order: Order): Promise<void> {
  if (order.kind === "stdin") {
    if (order.chunk === null) control.isReferenced = false;
    return void process.stdin.push(order.chunk);
  }
  const { serial, topic, args } = order;
  countQuestions(1);
  try {
    report({ kind: "answer", serial, value: await (topics[topic] ?? hookService[topic])(...(args as never[])) });
  } catch (error) {
    report({ kind: "answer", serial, thrown: packThrown(error) });
  }
  countQuestions(-1);
}

function makeOutput(kind: "stdout" | "stderr"): Writable {
  const write = (chunk: unknown, _: string, done: () => void): void => {
    // A copy, since a small buffer is a view of a large pool, which would be sent whole.
    report({ kind, chunk: new Uint8Array(chunk as Uint8Array) });
    done();
  };
  return Object.assign(new Writable({ write }), { _isStdio: true });
}

function makeInput(hasStdin: boolean | undefined): Readable {
  const read = (): void => {
    if (hasStdin) control.isReferenced = !stdin!._readableState.ended;
    else stdin!.push(null);
  };
  return (stdin = new Readable({ read }));
}

function adaptProcess({ hasStdin, pid, env }: Briefing): void {
  const lazily = (make: () => unknown, made?: unknown): PropertyDescriptor => ({
    get: () => (made ??= make()),
    configurable: true,
  });
  Object.defineProperties(process, {
    stdin: lazily(() => makeInput(hasStdin)),
    stdout: lazily(() => makeOutput("stdout")),
    stderr: lazily(() => makeOutput("stderr")),
  });
  const refusal = (operation: string) => (): never => {
    throw new ERR_WORKER_UNSUPPORTED_OPERATION(operation);
  };
  const disabled = ["abort", "chdir", "execve", "setuid", "seteuid", "setgid", "setegid", "setgroups", "initgroups"];
  if (env.NODE_CHANNEL_FD) {
    disabled.push("send", "disconnect");
    for (const name of ["channel", "connected"])
      Object.defineProperty(process, name, { get: refusal(`process.${name}`) });
  }
  for (const name of disabled) process[name] = Object.assign(refusal(`process.${name}()`), { disabled: true });
  process.umask = (mask: unknown) =>
    mask === undefined ? kernel.umask(undefined) : refusal("Setting process.umask()")();
  process.pid = pid;
}

function runJob({ kind, entry, argv }: Briefing): void {
  process.argv = [process.execPath, ...(kind === "file" ? [entry] : kind === "code" ? ["[worker eval]"] : []), ...argv];
  for (const hook of beforeProgram) hook();
  preload();
  report({ kind: "online" });
  if (kind === "file") Module.runMain(entry);
  else if (kind === "url") void importMain(entry);
  else if (kind === "code") evaluate(entry, "[worker eval]", false);
}

export function runThread(): void {
  const endpoint = Endpoint.over(CONTROL_FD);
  const receive = <T>(): T => valueOf(endpoint.takeBlocking() ?? kernel.exit(1));
  const briefing = receive<Briefing>();
  adoptClock(briefing.clock);
  const { kind, name, parentPort = null, workerData, resourceLimits, sharesEnvironment } = briefing;
  const identity = {
    isMainThread: false,
    isInternalThread: kind === "hooks",
    threadId: receive<number>(),
    threadName: name,
  };
  Object.assign(thread, identity, { parentPort, workerData, resourceLimits });
  Object.assign(builtins.get("worker_threads")!, thread);
  briefing.environmentData.forEach((value, key) => environmentData.set(key, value));

  // With its parent gone, nobody is left to hear from it.
  control = new Receiver(endpoint, { onMessage: (message) => obey(valueOf(message)), onClose: () => kernel.exit(1) });
  control.isStarted = true;
  control.isReferenced = kind === "hooks";
  setFatalReporter((error) => report({ kind: "error", thrown: packThrown(error) }));
  onLoopDrained(() => openQuestions > 0 && setExitCode(UNSETTLED_AWAIT));
  // A process's status has only eight bits, and a parent that is blocked on its hooks does not see it.
  atExit(() => void ((getExitCode()! > 255 || kind === "hooks") && report({ kind: "exit", code: getExitCode() ?? 0 })));

  loadEnvironment(Object.entries(briefing.env).flat() as string[]);
  joinBus(Endpoint.over(BUS_FD), undefined, sharesEnvironment);
  if (sharesEnvironment && parentPort !== null) receiverOf(parentPort)!.beforeDelivery = drainBus;
  applyCommandLine(briefing.execArgv);
  adaptProcess(briefing);
  runJob(briefing);
}
