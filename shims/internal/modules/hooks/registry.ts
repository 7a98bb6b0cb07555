// The customization hooks that are in force.

import type { Attributes } from "binding:realm";
import type { Source } from "internal/modules/source";

export interface ResolveContext {
  conditions: readonly string[];
  importAttributes: Attributes | undefined;
  parentURL: string | undefined;
}

export interface Resolved {
  url: string;
  format?: string | null;
  importAttributes?: Attributes;
}

export interface LoadContext {
  conditions?: readonly string[];
  format: string | null | undefined;
  importAttributes: Attributes | undefined;
}

export interface Loaded {
  format: string | null | undefined;
  source?: Source | null;
  responseURL?: string;
}

export interface Hook {
  run: Function;
  /** What error messages call it. */
  name: string;
}

/** Those of `registerHooks`, oldest first. */
export const syncHooks: { resolve: Hook[]; load: Hook[] } = { resolve: [], load: [] };

/** An answer that is on its way from the hooks of `register`. */
export interface Pending<T> {
  block(): T;
  wait(): Promise<T>;
}

export interface HookClient {
  resolve(specifier: string, context: ResolveContext): Pending<Resolved>;
  load(url: string, context: LoadContext): Pending<Loaded>;
}

/** Those of `register` and `--experimental-loader`. */
export const asyncHooks: { client?: HookClient } = {};
