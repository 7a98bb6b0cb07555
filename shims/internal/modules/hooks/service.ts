// The hooks of `module.register`, on the thread that runs them.

import { defaultResolve, loadUrl } from "internal/modules/esm/defaults";
import { importModule } from "internal/modules/esm/import";
import { loadStage, resolveStage, runAsyncChain } from "internal/modules/hooks/chain";
import {
  asyncHooks,
  type Hook,
  type LoadContext,
  type Loaded,
  type Pending,
  type ResolveContext,
  type Resolved,
} from "internal/modules/hooks/registry";
import { isAnyArrayBuffer } from "internal/util/types";

const hooks: Record<"resolve" | "load", Hook[]> = { resolve: [], load: [] };

function defaultLoad(url: string, context: LoadContext): Loaded {
  const loaded = loadUrl(url, context, true);
  // With no source, a CommonJS file goes to `require`'s loader.
  return loaded.format === "commonjs" && url.startsWith("file:") ? { ...loaded, source: null } : loaded;
}

async function resolve(specifier: string, context: ResolveContext): Promise<Resolved> {
  if (hooks.resolve.length === 0) return defaultResolve(specifier, context);
  const { url, format, importAttributes } = await runAsyncChain(
    resolveStage,
    hooks.resolve,
    defaultResolve,
    specifier,
    context,
  );
  return { url, format, importAttributes };
}

async function load(url: string, context: LoadContext): Promise<Loaded> {
  const { format, source, responseURL } = await (hooks.load.length === 0
    ? defaultLoad(url, context)
    : runAsyncChain(loadStage, hooks.load, defaultLoad, url, context));
  // A copy, since only its own bytes should be sent, and a shared buffer cannot be.
  const bytes = ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : isAnyArrayBuffer(source) && new Uint8Array(source);
  return { format, source: bytes ? bytes.slice() : source, responseURL };
}

/** The hooks' own imports go through the hooks before them. Nothing could answer one that blocks, so it goes around. */
const pending = <T>(throughHooks: () => Promise<T>, around: () => T, answer?: Promise<T>): Pending<T> => ({
  wait: () => (answer ??= throughHooks()),
  block: around,
});

export async function addHooks(specifier: string, parentURL: string, data: unknown): Promise<void> {
  const exports = (await importModule(specifier, parentURL)) as Record<string, Function | undefined>;
  for (const stage of ["resolve", "load"] as const) {
    const run = exports[stage];
    if (run) hooks[stage].push({ run, name: `${specifier} '${stage}'` });
  }
  asyncHooks.client ??= {
    resolve: (...args) =>
      pending(
        () => resolve(...args),
        () => defaultResolve(...args),
      ),
    load: (...args) =>
      pending(
        () => load(...args),
        () => defaultLoad(...args),
      ),
  };
  await exports.initialize?.call(undefined, data);
}

/** What the thread can be asked. */
export const hookService: Record<string, (...args: never[]) => unknown> = { register: addHooks, resolve, load };
