// Whether a file is CommonJS or an ES module.

import { mainRealm } from "binding:realm";
import { isModuleSyntaxError } from "internal/modules/compile";
import { scopeOf } from "internal/modules/rules";
import { getOption } from "internal/options";
import { emitWarning } from "internal/warnings";

const BY_EXTENSION = new Map([
  [".mjs", "module"],
  [".cjs", "commonjs"],
  [".json", "json"],
  [".mts", "module-typescript"],
  [".cts", "commonjs-typescript"],
]);

export function extensionOf(path: string): string {
  const dot = path.lastIndexOf(".");
  return dot > path.lastIndexOf("/") + 1 ? path.slice(dot) : "";
}

/** What the name and package say. It is "typescript", or `undefined` for JavaScript, if the syntax has to decide. */
export function declaredFormat(path: string): string | undefined {
  const extension = extensionOf(path);
  if (extension === ".js" || extension === "") return scopeOf(path)?.[1];
  if (extension.endsWith("ts") && !getOption("--strip-types")) return undefined;
  if (extension !== ".ts") return BY_EXTENSION.get(extension);
  const type = scopeOf(path)?.[1];
  return type === undefined ? "typescript" : `${type}-typescript`;
}

const UNUSED_ORIGIN = { import: () => undefined };

/** Whether `source`, which as CommonJS gave `error`, is meant as an ES module. */
export function needsModuleSyntax(error: unknown, source: string, filename: string): boolean {
  if (!(error instanceof SyntaxError) || !getOption("--experimental-detect-module")) return false;
  if (isModuleSyntaxError(error)) return true;
  // A top-level `await`, or a `const require`, can show as many errors.
  try {
    mainRealm.compileModule(source, filename, 1, UNUSED_ORIGIN);
    return true;
  } catch {
    return false;
  }
}

const warnedManifests = new Set<string>();

export function warnTypeless(url: string, path: string): void {
  const manifest = path.includes("/node_modules/") ? undefined : scopeOf(path)?.[0];
  if (manifest === undefined || warnedManifests.has(manifest)) return;
  warnedManifests.add(manifest);
  emitWarning(
    `Module type of ${url} is not specified and it doesn't parse as CommonJS.\n` +
      "Reparsing as ES module because module syntax was detected. This incurs a performance overhead.\n" +
      `To eliminate this warning, add "type": "module" to ${manifest}.`,
    { code: "MODULE_TYPELESS_PACKAGE_JSON" },
  );
}
