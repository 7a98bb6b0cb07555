// `process.report`. Packages read its header to learn which C library they run on.

import fs from "fs";
import { defineError } from "internal/errors";
import { process } from "internal/process/object";
import { resourceUsage } from "internal/process/usage";
import { assertObject, assertString } from "internal/validate";
import os from "os";
import path from "path";

const ERR_SYNTHETIC = defineError("ERR_SYNTHETIC", Error, "JavaScript Callstack");

function getReport(error: unknown = new ERR_SYNTHETIC()): object {
  assertObject(error, "err");
  const [message, ...stack] = String(error.stack).split("\n");
  return {
    header: {
      reportVersion: 5,
      event: "JavaScript API",
      trigger: "GetReport",
      dumpEventTime: new Date().toISOString(),
      processId: process.pid,
      cwd: process.cwd(),
      commandLine: [process.argv0, ...process.execArgv, ...process.argv.slice(1)],
      nodejsVersion: process.version,
      // There is none. Installers choose their packages for glibc, and so should the code that looks for them.
      glibcVersionRuntime: "2.36",
      wordSize: 64,
      arch: process.arch,
      platform: process.platform,
      componentVersions: process.versions,
      osName: os.type(),
      osRelease: os.release(),
      cpus: os.cpus(),
      host: os.hostname(),
    },
    javascriptStack: { message, stack: stack.map((line) => line.trim()) },
    resourceUsage: resourceUsage(),
    libuv: [],
    workers: [],
    ...(report.excludeEnv ? {} : { environmentVariables: { ...process.env } }),
    sharedObjects: [],
  };
}

function writeReport(first?: unknown, second?: unknown): string {
  const [given, error] = typeof first === "object" ? [undefined, first] : [first, second];
  const file = given ?? (report.filename || `report.${Date.now()}.${process.pid}.json`);
  assertString(file, "file");
  fs.writeFileSync(
    path.resolve(report.directory, file),
    `${JSON.stringify(getReport(error), null, report.compact ? 0 : 2)}\n`,
  );
  return file;
}

const report = {
  getReport,
  writeReport,
  directory: "",
  filename: "",
  compact: false,
  excludeEnv: false,
  excludeNetwork: false,
};
process.report = report;
