// Finds, loads and links the modules of a graph.
//
// `import()` waits for the hooks of `module.register`, while `require` and `import.meta.resolve` block on them.
// So the steps are generators that yield each answer they need, and are driven either way.

import { type Attributes, mainRealm } from "binding:realm";
import { defaultResolve, loadUrl, resolveUrl } from "internal/modules/esm/defaults";
import { makeRecord, type ModuleRecord } from "internal/modules/esm/record";
import { loadStage, resolveStage, runChain } from "internal/modules/hooks/chain";
import {
  asyncHooks,
  type LoadContext,
  type Loaded,
  type Pending,
  type ResolveContext,
  type Resolved,
  syncHooks,
} from "internal/modules/hooks/registry";
import { instantiate, NO_ATTRIBUTES, Status } from "internal/modules/linking";
import { rulesFor } from "internal/modules/rules";

export type Steps<T> = Generator<Pending<unknown>, T, unknown>;

export function finishNow<T>(steps: Steps<T>): T {
  let step = steps.next();
  while (!step.done) step = steps.next(step.value.block());
  return step.value;
}

export async function finishLater<T>(steps: Steps<T>): Promise<T> {
  let step = steps.next();
  while (!step.done) step = steps.next(await step.value.wait());
  return step.value;
}

/** Each by its URL, and its `type` attribute if it has one. */
export const records = new Map<string, ModuleRecord>();
/** A module that could not be compiled fails the same way each time. */
const failures = new Map<string, unknown>();
const loadsUnderWay = new Map<string, Pending<Loaded>>();

function resolveContext(parentURL: string | undefined, attributes: Attributes): ResolveContext {
  return {
    conditions: rulesFor("import").conditions,
    importAttributes: { __proto__: null!, ...attributes },
    parentURL,
  };
}

const resolveBelowSyncHooks = (specifier: string, context: ResolveContext): Resolved =>
  asyncHooks.client?.resolve(specifier, context).block() ?? defaultResolve(specifier, context);

export function resolveNow(specifier: string, parentURL: string | undefined, attributes = NO_ATTRIBUTES): Resolved {
  if (syncHooks.resolve.length > 0) {
    return runChain(
      resolveStage,
      syncHooks.resolve,
      resolveBelowSyncHooks,
      specifier,
      resolveContext(parentURL, attributes),
    );
  }
  if (asyncHooks.client === undefined && syncHooks.load.length === 0) return { url: resolveUrl(specifier, parentURL) };
  return resolveBelowSyncHooks(specifier, resolveContext(parentURL, attributes));
}

const loadBelowSyncHooks = (url: string, context: LoadContext): Loaded =>
  asyncHooks.client?.load(url, context).block() ?? loadUrl(url, context, true);

function* load(key: string, { url, format }: Resolved, attributes: Attributes): Steps<Loaded> {
  if (asyncHooks.client === undefined && syncHooks.load.length === 0)
    return loadUrl(url, { format, importAttributes: attributes }, false);
  const context = {
    conditions: rulesFor("import").conditions,
    format,
    importAttributes: { __proto__: null!, ...attributes },
  };
  if (syncHooks.load.length > 0) return runChain(loadStage, syncHooks.load, loadBelowSyncHooks, url, context);
  if (!loadsUnderWay.has(key)) loadsUnderWay.set(key, asyncHooks.client!.load(url, context));
  const loaded = (yield loadsUnderWay.get(key)!) as Loaded;
  loadsUnderWay.delete(key);
  return loaded;
}

function keyOf(url: string, attributes: Attributes): string {
  return attributes === NO_ATTRIBUTES || Object.keys(attributes).length === 0
    ? url
    : `${url} ${JSON.stringify(attributes)}`;
}

/** The module that `specifier` means, not yet linked. It is the main one if it has no parent. */
export function* fetchRecord(specifier: string, parentURL: string | undefined, given: Attributes): Steps<ModuleRecord> {
  const resolved =
    asyncHooks.client === undefined || syncHooks.resolve.length > 0
      ? resolveNow(specifier, parentURL, given)
      : ((yield asyncHooks.client.resolve(specifier, resolveContext(parentURL, given))) as Resolved);
  const attributes = resolved.importAttributes ?? given;
  const key = keyOf(resolved.url, attributes);
  const loaded = records.has(key) || failures.has(key) ? undefined : yield* load(key, resolved, attributes);
  // Another import may have got there while this one waited.
  if (failures.has(key)) throw failures.get(key);
  let record = records.get(key);
  if (record !== undefined) return record;
  try {
    const isHooked = asyncHooks.client !== undefined || syncHooks.load.length > 0;
    record = makeRecord(loaded!.responseURL ?? resolved.url, loaded!, parentURL === undefined, isHooked);
  } catch (error) {
    failures.set(key, error);
    throw error;
  }
  records.set(key, record);
  return record;
}

/** Makes `root` ready to run. `check` sees each import that is linked on the way. */
export function* linkGraph(
  root: ModuleRecord,
  check?: (importer: ModuleRecord, request: number) => void,
): Steps<ModuleRecord> {
  if (mainRealm.getStatus(root.handle) !== Status.unlinked) return root;
  const graph = new Set([root]);
  for (const record of graph) {
    const { requests, dependencies, handle, url } = record;
    for (let i = 0; i < requests.length; i++) {
      if (dependencies[i] === undefined) {
        const found = yield* fetchRecord(requests[i].specifier, url, requests[i].attributes);
        mainRealm.link(handle, i, (dependencies[i] ??= found).handle);
      }
      check?.(record, i);
      if (mainRealm.getStatus(dependencies[i].handle) === Status.unlinked) graph.add(dependencies[i]);
    }
  }
  instantiate(mainRealm, root);
  for (const record of graph) record.source = undefined;
  return root;
}
