// `require` of an ES module.

import { mainRealm } from "binding:realm";
import { loading } from "internal/modules/commonjs/load";
import { Module } from "internal/modules/commonjs/module";
import { ERR_REQUIRE_ASYNC_MODULE, ERR_REQUIRE_CYCLE_MODULE } from "internal/modules/errors";
import { undeclared } from "internal/modules/esm/defaults";
import { finishNow, linkGraph, records } from "internal/modules/esm/graph";
import { describeAwaits, explainMissingName } from "internal/modules/esm/import";
import { FileOrigin } from "internal/modules/esm/origin";
import { type ModuleRecord, sourceRecord } from "internal/modules/esm/record";
import { graphOf, Status } from "internal/modules/linking";
import { nameOf } from "internal/modules/source";
import { getOption } from "internal/options";
import { writeStandard } from "internal/process/stdio";
import { emitWarning } from "internal/warnings";

const isRunning = (record: ModuleRecord): boolean => mainRealm.getStatus(record.handle) === Status.evaluating;

/** A module that is half run would hand over exports that it never updates. */
function refuseCycle(importer: ModuleRecord, request: number): void {
  const dependency = importer.dependencies[request];
  const isCommonJs = dependency.isCommonJs && loading.has(Module._cache[nameOf(dependency.url)]!);
  if (!isCommonJs && !isRunning(dependency)) return;
  const what = `import ${isCommonJs ? "CommonJS " : ""}Module ${importer.requests[request].specifier}`;
  throw new ERR_REQUIRE_CYCLE_MODULE(what, nameOf(importer.url));
}

function refuseAwait(root: ModuleRecord, parent: string | null | undefined): void {
  const graph = [...graphOf(root, (record) => record.isSynchronous)];
  if (graph.some((record) => mainRealm.hasTopLevelAwait(record.handle))) {
    if (getOption("--experimental-print-required-tla")) {
      mainRealm.evaluate(root.handle).catch(() => {});
      writeStandard(2, describeAwaits("Error: unexpected top-level await", [root]));
    }
    throw new ERR_REQUIRE_ASYNC_MODULE(nameOf(root.url), parent);
  }
  for (const record of graph) record.isSynchronous = true;
}

/** Transpiled importers take `default` for the default export only if they see `__esModule`. */
function markedNamespace({ handle, url }: ModuleRecord): unknown {
  const source = 'export * from "it"; export { default } from "it"; export const __esModule = true;';
  const facade = mainRealm.compileModule(source, url, 1, new FileOrigin(url));
  mainRealm.link(facade, 0, handle);
  mainRealm.instantiate(facade);
  void mainRealm.evaluate(facade);
  return mainRealm.getNamespace(facade);
}

let hasTraced = false;

function trace(filename: string, parent: string | null | undefined): void {
  const mode = getOption("--trace-require-module");
  if (!mode || hasTraced || (mode === "no-node-modules" && parent?.includes("/node_modules/"))) return;
  hasTraced = true;
  const who = parent ? `CommonJS module ${parent}` : "--require";
  const warning = "Support for loading ES Module in require() is an experimental feature and might change at any time";
  emitWarning(`${who} is loading ES Module ${filename} using require().\n${warning}`, "ExperimentalWarning");
}

/** `isDeclared` unless only its syntax shows that it is an ES module. `parent` is the requiring file. */
export function requireModule(
  url: string,
  source: string,
  isDeclared: boolean,
  parent: string | null | undefined,
): unknown {
  let record = records.get(url);
  if (record === undefined) {
    if (!isDeclared) undeclared.add(url);
    records.set(url, (record = sourceRecord(url, source, false)));
  }
  if (isRunning(record)) throw new ERR_REQUIRE_CYCLE_MODULE(`require() ES Module ${nameOf(url)}`, parent);
  trace(nameOf(url), parent);
  const { handle } = finishNow(linkGraph(record, refuseCycle));
  refuseAwait(record, parent);
  // It has run or failed by the time this returns, and a failure is thrown below.
  mainRealm.evaluate(handle).catch(() => {});
  if (mainRealm.getStatus(handle) === Status.errored) throw explainMissingName(mainRealm.getError(handle), url);

  const namespace = mainRealm.getNamespace(handle);
  if ("module.exports" in namespace) return namespace["module.exports"];
  return "default" in namespace && !("__esModule" in namespace)
    ? (record.required ??= markedNamespace(record))
    : namespace;
}
