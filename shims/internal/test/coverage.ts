// Coverage needs V8's inspector. Like a Node that is built without it, the runner warns and goes on,
// but it never lets a threshold pass unchecked.

import { ERR_FEATURE_UNAVAILABLE_ON_PLATFORM } from "internal/errors";
import { getOption } from "internal/options";
import { assertInteger, assertStringArray } from "internal/validate";
import { emitWarning } from "internal/warnings";

export function declineCoverage(options: Record<string, unknown>): void {
  for (const name of ["coverageExcludeGlobs", "coverageIncludeGlobs"]) {
    const globs = options[name] ?? "";
    if (typeof globs !== "string") assertStringArray(globs, `options.${name}`);
  }
  for (const name of ["lineCoverage", "branchCoverage", "functionCoverage"]) {
    const threshold = options[name] ?? 0;
    assertInteger(threshold, `options.${name}`, 0, 100);
    if (threshold > 0) throw new ERR_FEATURE_UNAVAILABLE_ON_PLATFORM("test coverage");
  }
  emitWarning("The inspector is disabled, coverage could not be collected");
}

export function declineCoverageFlags(): void {
  if (!getOption("--experimental-test-coverage")) return;
  declineCoverage({
    lineCoverage: getOption("--test-coverage-lines"),
    branchCoverage: getOption("--test-coverage-branches"),
    functionCoverage: getOption("--test-coverage-functions"),
  });
}
