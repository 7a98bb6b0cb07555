// Connects a stream of test events to the reporters and destinations that the flags name.

import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE } from "internal/errors";
import { WriteStream } from "internal/fs/streams";
import { importModule, workingFolderUrl } from "internal/modules/esm/import";
import { getListOption } from "internal/options";
import { setExitCode } from "internal/process/exit";
import { process } from "internal/process/object";
import { handleUncaught } from "internal/process/uncaught";
import { compose } from "internal/stream/compose";
import { finishedAsPromise } from "internal/stream/finished";
import type { Destination } from "internal/stream/legacy";
import { isNodeStream } from "internal/stream/probe";
import type { Readable } from "internal/stream/readable";
import { PassThrough } from "internal/stream/transform";
import reporters from "test/reporters";

const REPORTER_FAILED = 7;

async function loadReporter(name: string): Promise<unknown> {
  if (Object.hasOwn(reporters, name))
    return name === "spec" || name === "lcov" ? reporters[name]() : Reflect.get(reporters, name);
  const module = (await importModule(name, workingFolderUrl())) as { default?: unknown };
  const reporter = module.default ?? module;
  const isClass =
    typeof reporter === "function" && reporter.prototype && Object.hasOwn(reporter.prototype, "constructor");
  if (typeof reporter !== "function" && !isNodeStream(reporter))
    throw new ERR_INVALID_ARG_TYPE("Reporter", ["function", "stream"], reporter);
  return isClass ? Reflect.construct(reporter, []) : reporter;
}

async function report(events: Readable, name: string, place: string): Promise<void> {
  const input = events.pipe(new PassThrough({ objectMode: true, highWaterMark: Number.MAX_SAFE_INTEGER }));
  const output = compose(input, await loadReporter(name));
  const file = place === "stdout" || place === "stderr" ? undefined : new WriteStream(place);
  output.pipe((file ?? process[place as "stdout"]) as Destination, { end: !!file });
  await Promise.all([finishedAsPromise(output, { writable: false }), file && finishedAsPromise(file)]);
}

/** Resolves once every report is written. */
export function attachReporters(events: Readable): Promise<unknown> {
  const [named, given] = [getListOption("--test-reporter"), getListOption("--test-reporter-destination")];
  const names = named.length + given.length > 0 ? named : ["spec"];
  const places = names.length === 1 && given.length === 0 ? ["stdout"] : given;
  if (names.length !== places.length) {
    throw new ERR_INVALID_ARG_VALUE(
      "--test-reporter",
      named,
      "must match the number of specified '--test-reporter-destination'",
    );
  }
  const reports = names.map((name, index) => report(events, name, places[index]));
  return Promise.all(reports).catch((error) => {
    // The harness would take it for a test's, and has no reporter to say so.
    process.removeAllListeners("uncaughtException").once("exit", () => setExitCode(REPORTER_FAILED));
    handleUncaught(error, "uncaughtException");
  });
}
