// What the loader's modules and `vm`'s have in common.

import type { Attributes, ModuleHandle, Realm } from "binding:realm";
import { excerpt } from "internal/modules/compile";

/** The engine's numbers. */
export const Status = {
  unlinked: 0,
  linking: 1,
  linked: 2,
  evaluating: 3,
  awaiting: 4,
  evaluated: 5,
  errored: 6,
} as const;

export interface Request {
  specifier: string;
  attributes: Attributes;
}

export const NO_ATTRIBUTES: Attributes = Object.freeze(Object.create(null));

export function requestsOf(realm: Realm, handle: ModuleHandle): Request[] {
  const flat = realm.getRequests(handle);
  const requests: Request[] = [];
  for (let i = 0; i < flat.length; i += 2) {
    requests.push({
      specifier: flat[i] as string,
      attributes: (flat[i + 1] as Attributes | undefined) ?? NO_ATTRIBUTES,
    });
  }
  return requests;
}

export interface Linkable {
  readonly url: string;
  readonly handle: ModuleHandle;
  readonly requests: readonly Request[];
  /** One for each request, once it is linked. */
  readonly dependencies: readonly Linkable[];
  readonly source?: string;
  readonly isCommonJs?: boolean;
}

/** `root` and all that it imports, but for what `isSkipped` cuts off. */
export function graphOf<T extends { dependencies: readonly T[] }>(root: T, isSkipped?: (module: T) => boolean): Set<T> {
  const graph = new Set([root]);
  for (const module of graph) {
    for (const dependency of module.dependencies) if (!isSkipped?.(dependency)) graph.add(dependency);
  }
  return graph;
}

const escapeRegExp = (text: string): string => text.replace(/[^\w]/g, "\\$&");

/** Finds the import statement again, since the engine keeps no positions for them. */
function locate({ source = "", url }: Linkable, specifier: string, name: string): { shown: string; list?: string } {
  const clause = new RegExp(`\\b(?:import|export)\\s*([^;'"]*?)from\\s*(['"])${escapeRegExp(specifier)}\\2`, "g");
  const wanted = new RegExp(
    name === "default" ? "^[\\w$]+|\\bdefault\\b" : `(?<![\\w$])${escapeRegExp(name)}(?![\\w$])`,
  );
  for (const statement of source.matchAll(clause)) {
    const found = wanted.exec(statement[1]);
    if (found === null) continue;
    const at = statement.index + statement[0].indexOf(statement[1], "import".length) + found.index;
    const start = source.lastIndexOf("\n", at) + 1;
    const text = /.*/.exec(source.slice(start))![0];
    const shown = `${excerpt(url, source.slice(0, at).split("\n").length, text, at - start, found[0].length)}`;
    return { shown, list: /{.*}/.exec(text)?.[0] };
  }
  return { shown: "" };
}

function describeFault(specifier: string, name: string, fault: string): string {
  if (fault === "circular") return `Detected cycle while resolving name '${name}' in '${specifier}'`;
  if (fault === "ambiguous")
    return `The requested module '${specifier}' contains conflicting star exports for name '${name}'`;
  return `The requested module '${specifier}' does not provide an export named '${name}'`;
}

function describeCommonJsFault(specifier: string, name: string, list: string | undefined): string {
  return (
    `Named export '${name}' not found. The requested module '${specifier}' is a CommonJS module, which may not ` +
    "support all module.exports as named exports.\nCommonJS modules can always be imported via the default export, " +
    `for example using:\n\nimport pkg from '${specifier}';\n${list ? `const ${list.replace(/\s+as\s+/g, ": ")} = pkg;\n` : ""}`
  );
}

function explain(realm: Realm, root: Linkable): Error | undefined {
  const isDone = (module: Linkable): boolean => realm.getStatus(module.handle) !== Status.unlinked;
  for (const module of [...graphOf(root, isDone)].reverse()) {
    const bad = realm.findBadImport(module.handle);
    if (bad === undefined) continue;
    const [request, name, fault] = bad;
    const { specifier } = module.requests[request];
    const { shown, list } = locate(module, specifier, name);
    const isCommonJs = fault === "missing" && module.dependencies[request].isCommonJs;
    const error = new SyntaxError(
      isCommonJs ? describeCommonJsFault(specifier, name, list) : describeFault(specifier, name, fault),
    );
    error.stack = shown + error.stack;
    return error;
  }
  return undefined;
}

/** Binds the imports of a graph that is wholly linked. */
export function instantiate(realm: Realm, root: Linkable): void {
  try {
    realm.instantiate(root.handle);
  } catch (error) {
    throw explain(realm, root) ?? error;
  }
}
