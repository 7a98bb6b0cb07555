// Which thread this is. A worker's start changes these before any of the program runs.

import type { Port } from "internal/worker/port";

export const SHARE_ENV = Symbol.for("nodejs.worker_threads.SHARE_ENV");

/** What `worker_threads` exports of it. */
export const thread = {
  isMainThread: true,
  isInternalThread: false,
  threadId: 0,
  threadName: "",
  parentPort: null as Port | null,
  workerData: null as unknown,
  resourceLimits: {} as Record<string, number>,
};

export const environmentData = new Map<unknown, unknown>();
