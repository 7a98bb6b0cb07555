// `module.register` and `--experimental-loader`: starts the thread that runs their hooks, and asks it.

import { workingFolderUrl } from "internal/modules/esm/import";
import { asyncHooks, type Pending } from "internal/modules/hooks/registry";
import { addHooks } from "internal/modules/hooks/service";
import { getListOption } from "internal/options";
import { process } from "internal/process/object";
import { handleUncaught } from "internal/process/uncaught";
import { isURL } from "internal/url/url";
import { emitWarning } from "internal/warnings";
import { valueOf } from "internal/worker/endpoint";
import { thread } from "internal/worker/identity";
import { type Report, Thread } from "internal/worker/thread";
import { unpackThrown } from "internal/worker/thrown";

type Answer = Report & { kind: "answer" };

let hookThread: Thread | undefined;
const unanswered = new Map<number, (answer: Answer) => void>();
let lastSerial = 0;

function onReport(report: Report): void {
  if (report.kind === "stdout" || report.kind === "stderr") process[report.kind].write(report.chunk);
  else if (report.kind === "error") handleUncaught(unpackThrown(report.thrown), "uncaughtException");
  else if (report.kind === "exit") process.exit(report.code);
  else if (report.kind === "answer") {
    unanswered.get(report.serial)?.(report);
    unanswered.delete(report.serial);
    hookThread!.isReferenced = unanswered.size > 0;
  }
}

function ask<T>(topic: string, args: unknown[], transferList?: unknown[]): Pending<T> {
  const { control } = hookThread!;
  const arrival = Promise.withResolvers<void>();
  let answer: Answer | undefined;
  hookThread!.order({ kind: "question", serial: ++lastSerial, topic, args }, transferList);
  hookThread!.isReferenced = true;
  unanswered.set(lastSerial, (given) => {
    answer = given;
    arrival.resolve();
  });
  const outcome = (): T => {
    if (answer!.thrown !== undefined) throw unpackThrown(answer!.thrown);
    return answer!.value as T;
  };
  return {
    wait: () => arrival.promise.then(outcome),
    block() {
      while (answer === undefined) onReport(valueOf(control.endpoint?.takeBlocking() ?? process.exit(1)));
      return outcome();
    },
  };
}

function startThread(): void {
  const job = {
    entry: "",
    argv: [],
    execArgv: process.execArgv,
    env: { ...process.env },
    name: "",
    resourceLimits: {},
  };
  hookThread = new Thread({ ...job, kind: "hooks", sharesEnvironment: false }, [], {
    onReport,
    onExit: (status) => process.exit(status),
  });
  asyncHooks.client = { resolve: (...args) => ask("resolve", args), load: (...args) => ask("load", args) };
}

interface Options {
  parentURL?: unknown;
  data?: unknown;
  transferList?: unknown[];
}

export function register(specifier: unknown, parent?: unknown, given?: Options): unknown {
  const isOptions = typeof parent === "object" && parent !== null && !isURL(parent);
  const options = isOptions ? (parent as Options) : given;
  const parentURL = `${(isOptions ? options!.parentURL : parent) ?? "data:"}`;
  if (thread.isInternalThread) return addHooks(`${specifier}`, parentURL, options?.data);
  if (hookThread === undefined) startThread();
  return ask("register", [`${specifier}`, parentURL, options?.data], options?.transferList).block();
}

export function registerFlagged(): void {
  const loaders = getListOption("--experimental-loader");
  if (loaders.length === 0) return;
  const calls = loaders
    .map((loader) => `register(${JSON.stringify(encodeURI(loader))}, pathToFileURL("./"))`)
    .join("; ");
  emitWarning(
    "`--experimental-loader` may be removed in the future; instead use `register()`:\n--import " +
      `'data:text/javascript,import { register } from "node:module"; import { pathToFileURL } from "node:url"; ${calls};'`,
    "ExperimentalWarning",
  );
  for (const loader of loaders) register(loader, workingFolderUrl());
}
