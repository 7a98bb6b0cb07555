// `run()`: finds test files and runs them, each in a process or all in this one.

import { resources } from "binding:kernel";
import { withoutFlags } from "internal/cli/watch";
import { ERR_INVALID_ARG_VALUE } from "internal/errors";
import { booleanOption } from "internal/fs/arguments";
import { existsSync } from "internal/fs/callbacks";
import { globSync } from "internal/fs/sync";
import { watch } from "internal/fs/watch";
import { preload, runEntry } from "internal/modules/entry";
import { importModule, workingFolderUrl } from "internal/modules/esm/import";
import { getOption } from "internal/options";
import { basename, resolve } from "internal/path/posix";
import { process } from "internal/process/object";
import { concurrencyOf, limitsOf } from "internal/test/call";
import { declineCoverage } from "internal/test/coverage";
import { Tally, TestsStream } from "internal/test/events";
import { type Launch, runFiles } from "internal/test/file_run";
import { Harness, isChild, setHarness } from "internal/test/harness";
import { type Selection, toPatterns } from "internal/test/selection";
import { setTimeout } from "internal/timers";
import { pathToFileURL } from "internal/url/file";
import {
  assertFunction,
  assertInteger,
  assertObject,
  assertOneOf,
  assertString,
  assertStringArray,
} from "internal/validate";
import { emitWarning } from "internal/warnings";

const DEFAULT_PATTERN = "**/{test,test/**/*,test-*,*[._-]test}.{js,mjs,cjs,ts,mts,cts}";
const DEBOUNCE_MILLISECONDS = 100;
/** The flags of the runner itself, which a file's process must not get. */
const OWN_FLAG =
  /^--(?:test|watch.*|experimental-test-(?:coverage|isolation)|test-(?:reporter.*|concurrency|isolation|shard|global-setup|timeout|only|force-exit|(?:name|skip)-pattern))(?:=|$)/;

export function findTestFiles(patterns: string[], cwd: string): string[] {
  const exclude = (path: string): boolean => basename(path) === "node_modules";
  const matchesOf = (pattern: string): string[] =>
    existsSync(resolve(cwd, pattern)) ? [pattern] : (globSync(pattern, { cwd, exclude }) as string[]);
  return [...new Set((patterns.length > 0 ? patterns : [DEFAULT_PATTERN]).flatMap(matchesOf))].sort();
}

function parseOptions(options: unknown) {
  assertObject(options, "options");
  const { files, globPatterns = [], cwd = process.cwd(), execArgv = [], argv = [], env = process.env } = options;
  const { isolation = "process", shard, setup, globalSetupPath } = options;
  const [isWatching, forceExit, only] = ["watch", "forceExit", "only"].map((name) => booleanOption(options, name));
  if (files != null) assertStringArray(files, "options.files");
  assertStringArray(globPatterns, "options.globPatterns");
  assertStringArray(execArgv, "options.execArgv");
  assertStringArray(argv, "options.argv");
  assertString(cwd, "options.cwd");
  assertObject(env, "options.env");
  assertOneOf(isolation, "options.isolation", ["process", "none"]);
  if (setup != null) assertFunction(setup, "options.setup");
  if (globalSetupPath != null) assertString(globalSetupPath, "options.globalSetupPath");
  if (booleanOption(options, "coverage")) declineCoverage(options);
  if (forceExit && isWatching)
    throw new ERR_INVALID_ARG_VALUE("options.forceExit", true, "is not supported with watch mode");
  if (files?.length && globPatterns.length > 0) {
    throw new ERR_INVALID_ARG_VALUE(
      "options.globPatterns",
      globPatterns,
      "is not supported when specifying 'options.files'",
    );
  }
  let isInShard = (_file: string, _position: number): boolean => true;
  if (shard != null) {
    assertObject(shard, "options.shard");
    const { index, total } = shard;
    assertInteger(total, "options.shard.total", 1);
    assertInteger(index, "options.shard.index", 1, total);
    if (isWatching) throw new ERR_INVALID_ARG_VALUE("options.shard", true, "shards not supported with watch mode");
    isInShard = (_file, position) => position % total === index - 1;
  }
  const names = toPatterns(options.testNamePatterns, "options.testNamePatterns");
  const skips = toPatterns(options.testSkipPatterns, "options.testSkipPatterns");
  const { timeout = Infinity, signal } = limitsOf(options);
  const flags = [
    ...names.map((pattern) => `--test-name-pattern=${pattern}`),
    ...skips.map((pattern) => `--test-skip-pattern=${pattern}`),
    ...Object.entries({
      "--test-only": only,
      "--test-force-exit": forceExit,
      [`--test-timeout=${timeout}`]: timeout < Infinity,
    }).flatMap(([flag, isOn]) => (isOn ? [flag] : [])),
  ];
  return {
    findFiles: (): string[] => (files ?? findTestFiles(globPatterns, cwd)).filter(isInShard),
    launch: {
      cwd,
      argv,
      env,
      signal,
      execArgv: [...withoutFlags(process.execArgv, OWN_FLAG), ...flags, ...execArgv],
    } as Launch,
    selection: { only: only ? "required" : "honoured", names, skips } as Selection,
    concurrency: concurrencyOf(options.concurrency, Math.max(resources()[0] - 1, 1)) ?? 1,
    isIsolated: isolation === "process",
    isWatching,
    timeout,
    setup,
    globalSetupPath,
  };
}

type Settings = ReturnType<typeof parseOptions>;

async function runIsolated(files: string[], { concurrency, launch }: Settings, stream: TestsStream): Promise<void> {
  const tally = new Tally(stream.report);
  await runFiles(files, concurrency, launch, tally.emit);
  tally.summarize();
}

async function runTogether(
  files: string[],
  { selection, timeout, launch }: Settings,
  stream: TestsStream,
): Promise<void> {
  const ended = Promise.withResolvers<void>();
  const harness = new Harness(stream.report, selection, timeout, ended.resolve);
  const { root } = harness;
  setHarness(harness);
  preload();
  await runEntry(() => {});
  for (const name of files) {
    const file = (root.session.file = resolve(launch.cwd, name));
    const place = { file, line: 1, column: 1 };
    const declared = root.children.length;
    const loading = importModule(pathToFileURL(file).href, workingFolderUrl());
    // A file that cannot be loaded, or has no tests, counts as one itself.
    if (
      await loading.then(
        () => root.children.length === declared,
        () => true,
      )
    )
      void root.declare("test", [name, () => loading], place);
  }
  // The command waits until nothing is left running, so that it hears of late errors.
  if (!getOption("--test") || getOption("--test-force-exit")) harness.onSettled = () => harness.end();
  harness.start();
  if (files.length === 0) harness.end();
  await ended.promise;
  harness.tally.summarize();
}

/** Runs every file, then again those that load a file which has changed, until the signal aborts. */
async function runWatching(settings: Settings, stream: TestsStream): Promise<void> {
  const { launch } = settings;
  const dependents = new Map<string, Set<string>>();
  const changed = new Set<string>();
  let wake = (): void => {};
  launch.onDependency = (testFile, path) => dependents.set(path, (dependents.get(path) ?? new Set()).add(testFile));
  const watcher = watch(launch.cwd, { recursive: true, signal: launch.signal }, (_event: string, name: string) => {
    changed.add(resolve(launch.cwd, name));
    wake();
  });
  watcher.on("close", () => wake());
  for (let files = settings.findFiles(), isFirst = true; !launch.signal?.aborted; isFirst = false) {
    if (files.length > 0 || isFirst) {
      if (!isFirst) stream.report("test:watch:restarted", {});
      await runIsolated(files, settings, stream);
      stream.report("test:watch:drained", {});
    }
    if (changed.size === 0 && !launch.signal?.aborted) await new Promise<void>((resume) => (wake = resume));
    await new Promise<void>((resume) => setTimeout(resume, DEBOUNCE_MILLISECONDS));
    const paths = [...changed];
    changed.clear();
    files = settings
      .findFiles()
      .filter((file) => paths.some((path) => path === resolve(launch.cwd, file) || dependents.get(path)?.has(file)));
  }
}

async function runAll(settings: Settings, stream: TestsStream): Promise<void> {
  const { globalSetupPath, launch } = settings;
  await settings.setup?.(stream);
  const global = globalSetupPath
    ? await importModule(pathToFileURL(resolve(launch.cwd, globalSetupPath)).href, workingFolderUrl())
    : {};
  const { globalSetup, globalTeardown } = global as Record<string, (() => unknown) | undefined>;
  await globalSetup?.();
  if (settings.isWatching) await runWatching(settings, stream);
  else await (settings.isIsolated ? runIsolated : runTogether)(settings.findFiles(), settings, stream);
  await globalTeardown?.();
}

export function run(options: unknown = {}): TestsStream {
  const settings = parseOptions(options);
  const stream = new TestsStream();
  if (isChild() && settings.isIsolated && !getOption("--test")) {
    emitWarning("node:test run() is being called recursively within a test file. skipping running files.");
    stream.push(null);
  } else
    runAll(settings, stream).then(
      () => stream.push(null),
      (error) => stream.destroy(error),
    );
  return stream;
}
