// `node --test`.

import { programs } from "internal/cli/programs";
import { getListOption, getOption, UsageError } from "internal/options";
import { exit, setExitCode } from "internal/process/exit";
import { process } from "internal/process/object";
import { writeStandard } from "internal/process/stdio";
import { declineCoverageFlags } from "internal/test/coverage";
import type { EventData } from "internal/test/events";
import { attachReporters } from "internal/test/reporting";
import { findTestFiles, run } from "internal/test/run";
import { debuglog } from "internal/util/debuglog";
import { AbortController } from "internal/web/abort";

function shardFromFlag(): object | undefined {
  const text = getOption("--test-shard") as string;
  if (!text) return undefined;
  const [, index, total] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  if (!index) throw new UsageError(`--test-shard must be in the form of <index>/<total>, not '${text}'`);
  return { index: Number(index), total: Number(total) };
}

programs.test = () => {
  declineCoverageFlags();
  const globPatterns = process.argv.slice(1);
  const isolation = getOption("--test-isolation");
  const watch = !!getOption("--watch");
  if (
    globPatterns.length > 0 &&
    !globPatterns.some((pattern) => /[*?[{(]/.test(pattern)) &&
    findTestFiles(globPatterns, ".").length === 0
  ) {
    writeStandard(2, `Could not find '${globPatterns.join(", ")}'\n`);
    exit(1);
  }
  const options = {
    concurrency: isolation === "none" ? 1 : getOption("--test-concurrency") || true,
    timeout: getOption("--test-timeout") || Infinity,
    only: getOption("--test-only"),
    forceExit: getOption("--test-force-exit"),
    testNamePatterns: getListOption("--test-name-pattern"),
    testSkipPatterns: getListOption("--test-skip-pattern"),
    globalSetupPath: getOption("--test-global-setup") || undefined,
    shard: shardFromFlag(),
    globPatterns,
    isolation,
    watch,
  };
  debuglog("test_runner")("test runner configuration:", options);

  // An interrupt ends the files' processes, and the report is still finished.
  const interruption = new AbortController();
  if (isolation === "process")
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interruption.abort());
  const stream = run({ ...options, signal: interruption.signal });
  stream.on("test:summary", ({ success }: EventData) => success || watch || setExitCode(1));
  void attachReporters(stream).then(() => options.forceExit && exit());
};
