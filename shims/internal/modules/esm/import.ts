// `import()`, and the main module.

import { toFileUrl } from "binding:modules";
import { type Attributes, mainRealm } from "binding:realm";
import { TracingChannel } from "internal/diagnostics/tracing";
import { excerpt } from "internal/modules/compile";
import { reword } from "internal/modules/errors";
import { fetchRecord, finishLater, linkGraph, type Steps } from "internal/modules/esm/graph";
import { type ModuleRecord, sourceRecord } from "internal/modules/esm/record";
import { asyncHooks, syncHooks } from "internal/modules/hooks/registry";
import { graphOf, NO_ATTRIBUTES } from "internal/modules/linking";
import { scopeOf } from "internal/modules/rules";
import { nameOf } from "internal/modules/source";
import { process } from "internal/process/object";

export const workingFolderUrl = (): string => toFileUrl(process.cwd()).replace(/\/?$/, "/");

const COMMONJS_ONLY = /^(require|module|exports|__filename|__dirname) is not defined$/;

/** Says why a name of CommonJS is missing. */
export function explainMissingName(error: unknown, url: string): unknown {
  const name = error instanceof ReferenceError ? COMMONJS_ONLY.exec(error.message)?.[1] : undefined;
  if (name === undefined) return error;
  let message = `${name} is not defined in ES module scope${name === "require" ? ", you can use import instead" : ""}`;
  const [manifest, type] = (url.startsWith("file:") && nameOf(url).endsWith(".js") && scopeOf(nameOf(url))) || [];
  if (type === "module") {
    message +=
      `\nThis file is being treated as an ES module because it has a '.js' file extension and '${manifest}' contains ` +
      `"type": "module". To treat it as a CommonJS script, rename it to use the '.cjs' file extension.`;
  }
  reword(error as Error, message);
  return error;
}

const unfinished = new Set<ModuleRecord>();

/** Shows each top-level `await` at which the graphs of `roots` are stopped. By default they are all that are imported. */
export function describeAwaits(heading: string, roots: Iterable<ModuleRecord> = unfinished): string {
  const graphs = new Set([...roots].flatMap((root) => [...graphOf(root)]));
  const places = [...graphs].flatMap(({ handle }) => mainRealm.locateAwait(handle) ?? []);
  return places
    .map(({ file, line, sourceLine, start }) => `${heading} at ${excerpt(file, line, sourceLine, start, 1)}\n\n\n`)
    .join("");
}

async function run(steps: Steps<ModuleRecord>): Promise<unknown> {
  const record = await finishLater(steps);
  const { handle, url } = record;
  try {
    const evaluation = mainRealm.evaluate(handle);
    unfinished.add(record);
    await evaluation;
  } catch (error) {
    throw explainMissingName(error, url);
  } finally {
    unfinished.delete(record);
  }
  return mainRealm.getNamespace(handle);
}

/** A request that has succeeded gives the same module again, whatever has become of its file. */
const answered = new Map<string, ModuleRecord>();

function* prepare(specifier: string, parentURL: string | undefined, attributes: Attributes): Steps<ModuleRecord> {
  const isPlain = attributes === NO_ATTRIBUTES && asyncHooks.client === undefined && syncHooks.resolve.length === 0;
  const key = `${parentURL}\0${specifier}`;
  const record = (isPlain && answered.get(key)) || (yield* fetchRecord(specifier, parentURL, attributes));
  if (isPlain) answered.set(key, record);
  return yield* linkGraph(record);
}

const importTrace = new TracingChannel("module.import");

/** Without a parent it is the main module. */
export function importModule(
  specifier: string,
  parentURL: string | undefined,
  attributes = NO_ATTRIBUTES,
): Promise<unknown> {
  const start = (): Promise<unknown> => run(prepare(specifier, parentURL, attributes));
  return importTrace.hasSubscribers
    ? (importTrace.tracePromise(start, { parentURL, url: specifier }) as Promise<unknown>)
    : start();
}

/** Runs a main module that is in no file. */
export function importSource(source: string, url: string): Promise<unknown> {
  return run(linkGraph(sourceRecord(url, source, true)));
}
