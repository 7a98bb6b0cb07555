// Signals as events of `process`, and `process.kill`.

import * as kernel from "binding:kernel";
import { defineError, ERR_INVALID_ARG_TYPE, errnoException } from "internal/errors";
import { Watcher } from "internal/loop";
import { process } from "internal/process/object";
import { signalNumbers } from "internal/signal_names";
import { onStart } from "internal/startup";
import { dispatch } from "internal/ticks";

export const ERR_UNKNOWN_SIGNAL = defineError(
  "ERR_UNKNOWN_SIGNAL",
  TypeError,
  (signal: unknown) => `Unknown signal: ${signal}`,
);

/** The names that the program listens for. */
const caught = new Set<string>();
let watcher: Watcher | undefined;

function emitSignals(): void {
  watcher!.whenReadable(emitSignals);
  for (const signal of kernel.takeSignals()) {
    for (const name of caught) {
      if (signalNumbers[name] === signal) dispatch(undefined, process.emit, process, [name, name, signal]);
    }
  }
}

function startCatching(name: string | symbol): void {
  if (typeof name !== "string" || !(name in signalNumbers) || caught.has(name)) return;
  if (watcher === undefined) {
    const fd = kernel.openSignals();
    if (fd < 0) throw errnoException(fd, "uv_signal_start");
    watcher = new Watcher(fd, "SignalWrap");
    watcher.unref();
    watcher.whenReadable(emitSignals);
  }
  const status = kernel.setDisposition(signalNumbers[name], "catch");
  if (status < 0) throw errnoException(status, "uv_signal_start");
  caught.add(name);
}

function stopCatching(name: string | symbol): void {
  if (typeof name !== "string" || process.listenerCount(name) > 0 || !caught.delete(name)) return;
  kernel.setDisposition(signalNumbers[name], name === "SIGPIPE" ? "ignore" : "default");
}

process.on("newListener", startCatching);
process.on("removeListener", stopCatching);
// As in Node, a broken pipe is the error EPIPE.
onStart(() => kernel.setDisposition(signalNumbers.SIGPIPE, "ignore"));

export function kill(pid: unknown, signal?: unknown): true {
  // Loose, since Node takes numeric strings.
  if (pid != ((pid as number) | 0)) throw new ERR_INVALID_ARG_TYPE("pid", "number", pid);
  const number = signal === ((signal as number) | 0) ? signal : signalNumbers[(signal as string) || "SIGTERM"];
  if (number === undefined) throw new ERR_UNKNOWN_SIGNAL(signal);
  const status = (process._kill as typeof sendSignal)(pid, number as number);
  if (status < 0) throw errnoException(status, "kill");
  return true;
}

export function sendSignal(pid: unknown, signal: number): number {
  return kernel.kill(Number(pid), signal < 0 || signal > 255 ? 255 : signal);
}
