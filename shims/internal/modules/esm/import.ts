// `import()`, and the main module.

import { toFileUrl } from "binding:modules";
import { type Attributes, mainRealm } from "binding:realm";
import { reword } from "internal/modules/errors";
import { fetchRecord, finishLater, linkGraph, type Steps } from "internal/modules/esm/graph";
import { type ModuleRecord, sourceRecord } from "internal/modules/esm/record";
import { NO_ATTRIBUTES } from "internal/modules/linking";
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

async function run(steps: Steps<ModuleRecord>): Promise<unknown> {
  const { handle, url } = await finishLater(steps);
  try {
    await mainRealm.evaluate(handle);
  } catch (error) {
    throw explainMissingName(error, url);
  }
  return mainRealm.getNamespace(handle);
}

function* prepare(specifier: string, parentURL: string | undefined, attributes: Attributes): Steps<ModuleRecord> {
  return yield* linkGraph(yield* fetchRecord(specifier, parentURL, attributes));
}

/** Without a parent it is the main module. */
export function importModule(
  specifier: string,
  parentURL: string | undefined,
  attributes = NO_ATTRIBUTES,
): Promise<unknown> {
  return run(prepare(specifier, parentURL, attributes));
}

/** Runs a main module that is in no file. */
export function importSource(source: string, url: string): Promise<unknown> {
  return run(linkGraph(sourceRecord(url, source, true)));
}
