// Copies a database to a file, letting the event loop turn between steps.

import * as binding from "binding:sqlite";
import { readOptions, toLocation } from "internal/sqlite/checks";
import { connectionOf } from "internal/sqlite/database";
import timers from "timers/promises";

const LOCKED_PAUSE_MS = 10;

export function backup(sourceDb: unknown, path: unknown, options: unknown = undefined): Promise<number> {
  const connection = connectionOf(sourceDb, "sourceDb");
  const location = toLocation(path);
  const option = readOptions(options);
  const rate = option("rate", "an integer") || 100;
  const source = option("source", "a string") ?? "main";
  const target = option("target", "a string") ?? "main";
  const progress = option("progress", "a function");

  async function copy(): Promise<number> {
    const job = binding.startBackup(connection, source, location, target);
    try {
      for (let before, isStalled = false; ;) {
        await (isStalled ? timers.setTimeout(LOCKED_PAUSE_MS) : timers.setImmediate());
        const [totalPages, remainingPages] = binding.stepBackup(job, rate);
        if (remainingPages === undefined) return totalPages;
        if (remainingPages > 0) progress?.({ totalPages, remainingPages });
        isStalled = remainingPages === before;
        before = remainingPages;
      }
    } finally {
      binding.endBackup(job);
    }
  }
  return copy();
}
