// Writing to stdout and stderr. It blocks, so output keeps its order, takes no memory, and survives `process.exit`.

import * as kernel from "binding:kernel";
import { kind, writeAll } from "binding:pipes";
import { EPIPE } from "internal/errno";
import { signalNumbers } from "internal/signal_names";

/** The standard streams that have been made, by descriptor. Each is made when it is first asked for. */
export const standardStreams: ({ listenerCount(event: string): number } | undefined)[] = [];

/**
 * Returns 0 or an errno. If a pipeline's reader has gone and the program has no plan for that, it ends as `cat` would.
 * A child whose parent has merely closed its socket goes on.
 */
export function writeStandard(fd: number, data: string | ArrayBufferView): number {
  const status = writeAll(fd, data);
  if (status === EPIPE && fd === 1 && kind(fd) === "pipe" && !standardStreams[fd]?.listenerCount("error")) {
    kernel.setDisposition(signalNumbers.SIGPIPE, "default");
    kernel.kill(kernel.pid(), signalNumbers.SIGPIPE);
  }
  return status;
}
