// Walks a value: proxies, custom inspection, cycles, the depth limit and properties.

import { kindOf, proxyParts } from "binding:types";
import { inspect } from "internal/util/inspect";
import { layOut, visibleLength } from "internal/util/inspect/layout";
import { builtInNames, type Names, namesOf, title } from "internal/util/inspect/naming";
import { type Key, type Outline, outlineOf } from "internal/util/inspect/outline";
import { escapeText, quote, renderPrimitive } from "internal/util/inspect/primitives";
import { isTooDeep, kCustomInspect, publicOptions, type State } from "internal/util/inspect/state";

const { getOwnPropertyDescriptor, getPrototypeOf } = Object;

const IDENTIFIER = /^[a-zA-Z_]\w*$/;
/** Past this much text at one indentation, the rest is abbreviated rather than exhausting memory. */
const MOST_TEXT = 2 ** 27;
const INHERITED_LEVELS = 3;

export function isStackOverflow(error: unknown): boolean {
  return error instanceof RangeError && error.message === "Maximum call stack size exceeded";
}

export function render(state: State, value: unknown, level: number, omitContents = false): string {
  let kind = kindOf(value);
  if (kind === undefined) return renderPrimitive(state, value);

  let target = value as object;
  while (kind === "Proxy") {
    const parts = proxyParts(target);
    if (!parts) return state.stylize("<Revoked Proxy>", "special");
    if (state.showProxy) return renderProxy(state, parts, level);
    target = parts[0];
    kind = kindOf(target) as string;
  }
  if (state.customInspect) {
    const method = (target as { [kCustomInspect]?: unknown })[kCustomInspect];
    const custom =
      typeof method === "function" ? renderCustom(state, value as object, target, method, level) : undefined;
    if (custom !== undefined) return custom;
  }
  if (!state.ancestors.includes(target)) return renderObject(state, target, kind, level, omitContents);
  state.labels ??= new Map();
  if (!state.labels.has(target)) state.labels.set(target, state.labels.size + 1);
  return state.stylize(`[Circular *${state.labels.get(target)}]`, "special");
}

export function renderIndented(state: State, value: unknown, level: number, omitContents = false): string {
  state.indent += 2;
  const text = render(state, value, level, omitContents);
  state.indent -= 2;
  return text;
}

function renderProxy(state: State, parts: object[], level: number): string {
  if (isTooDeep(state, level)) return state.stylize("Proxy [Array]", "special");
  const entries = parts.map((part) => renderIndented(state, part, level + 1));
  return layOut(state, entries, { lead: "", open: "Proxy [", close: "]", keys: [] }, level + 1);
}

function renderCustom(
  state: State,
  value: object,
  target: object,
  method: Function,
  level: number,
): string | undefined {
  // A class's prototype holds the method, but is not an instance that it could work on.
  if (method === inspect || getOwnPropertyDescriptor(target, "constructor")?.value?.prototype === target)
    return undefined;
  const depth = state.depth === null ? null : state.depth - level;
  const isForeign = value !== target || !(value instanceof Object);
  const result: unknown = Reflect.apply(method, value, [depth, publicOptions(state, isForeign), inspect]);
  if (result === value) return undefined;
  if (typeof result !== "string") return render(state, result, level);
  return state.indent === 0 ? result : result.replaceAll("\n", `\n${" ".repeat(state.indent)}`);
}

function abbreviation(names: Names, kind: string): string {
  const name = title(names, kind);
  return names.type === null ? name : `[${name}]`;
}

function renderObject(state: State, value: object, kind: string, level: number, omitContents: boolean): string {
  const names = namesOf(state, value, level);
  const outline = outlineOf(state, value, kind, names, level);
  if (omitContents) outline.items = undefined;
  const isCut = isTooDeep(state, level);
  const inherited = state.showHidden && !isCut ? inheritedEntries(state, value, names, level + 1) : undefined;
  if (!outline.items && outline.keys.length === 0 && !inherited?.length)
    return outline.lead || outline.open + outline.close;
  if (isCut) return state.stylize(abbreviation(names, kind), "special");

  const { indent, ancestors } = state;
  const height = ancestors.length;
  ancestors.push(value);
  state.lastLevel = level + 1;
  let entries: string[];
  try {
    entries = entriesOf(state, value, outline, level + 1, inherited);
  } catch (error) {
    if (!isStackOverflow(error)) throw error;
    state.indent = indent;
    const reason = "Inspection interrupted prematurely. Maximum call stack size exceeded.";
    return state.stylize(`[${names.type ?? kind}: ${reason}]`, "special");
  } finally {
    ancestors.length = height;
  }

  const label = state.labels?.get(value);
  if (label !== undefined) {
    const reference = state.stylize(`<ref *${label}>`, "special");
    if (state.compact === true) outline.open = `${reference} ${outline.open}`;
    else outline.lead = outline.lead ? `${reference} ${outline.lead}` : reference;
  }
  const text = layOut(state, entries, outline, level + 1);
  if ((state.produced[indent] = (state.produced[indent] ?? 0) + text.length) > MOST_TEXT) state.depth = -1;
  return text;
}

/** An accessor of a built-in class, shown as if it were a hidden own property. */
export function renderFact(state: State, value: object, key: Key, level: number, omitContents = false): string {
  let fact: unknown = key === "byteLength" ? 0 : undefined;
  try {
    fact = Reflect.get(value, key);
  } catch {
    // A view's accessors throw once its buffer is detached.
  }
  return `${state.stylize(`[${String(key)}]`, "string")}: ${renderIndented(state, fact, level, omitContents)}`;
}

function entriesOf(state: State, value: object, outline: Outline, level: number, inherited?: string[]): string[] {
  const entries = outline.items ? outline.items(level) : [];
  // The items of a list keep their order.
  const firstSortable = outline.list ? entries.length : 0;
  const { keys } = outline;
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index];
    const descriptor = getOwnPropertyDescriptor(value, key);
    const isInList = outline.list !== undefined;
    entries.push(
      descriptor
        ? renderProperty(state, value, key, descriptor, level, isInList)
        : renderFact(state, value, key, level),
    );
  }
  if (inherited) entries.push(...inherited);
  if (!state.sorted) return entries;
  const compare = state.sorted === true ? undefined : state.sorted;
  return entries.slice(0, firstSortable).concat(entries.slice(firstSortable).sort(compare));
}

/** With `showHidden`, the data and accessors that the user's own classes put on their prototypes. */
function inheritedEntries(state: State, value: object, names: Names, level: number): string[] {
  const entries: string[] = [];
  const listed = new Set<Key>([...Reflect.ownKeys(value), "constructor"]);
  let holder: object | null = names.type === null ? null : getPrototypeOf(value);
  state.ancestors.push(value);
  for (let step = 0; holder !== null && step < INHERITED_LEVELS; step++, holder = getPrototypeOf(holder)) {
    if (builtInNames.has(getOwnPropertyDescriptor(holder, "constructor")?.value?.name)) break;
    for (const key of Reflect.ownKeys(holder)) {
      const descriptor = getOwnPropertyDescriptor(holder, key) ?? {};
      if (listed.has(key)) continue;
      listed.add(key);
      if (typeof descriptor.value === "function") continue;
      const entry = renderProperty(state, value, key, descriptor, level - 1);
      entries.push(state.colors ? `\x1b[2m${entry}\x1b[22m` : entry);
    }
  }
  state.ancestors.pop();
  return entries;
}

export function renderKey(state: State, key: Key, isEnumerable: boolean | undefined): string {
  let text: string;
  if (typeof key === "symbol") text = state.stylize(escapeText(key.toString()), "symbol");
  else if (key === "__proto__") text = "['__proto__']";
  else text = IDENTIFIER.test(key) ? state.stylize(key, "name") : state.stylize(quote(key), "string");
  return isEnumerable ? text : `[${text}]`;
}

function renderAccessor(state: State, receiver: object, { get, set }: PropertyDescriptor, level: number): string {
  const { getters, stylize } = state;
  if (!get) return set ? stylize("[Setter]", "special") : stylize("undefined", "undefined");
  const label = set ? "Getter/Setter" : "Getter";
  if (getters !== true && getters !== (set ? "set" : "get")) return stylize(`[${label}]`, "special");
  let shown: string;
  try {
    const value: unknown = get.call(receiver);
    shown = renderIndented(state, value, level);
    if (typeof value === "object" && value !== null) return `${stylize(`[${label}]`, "special")} ${shown}`;
  } catch (error) {
    shown = `<Inspection threw (${renderIndented(state, error, level)})>`;
  }
  return `${stylize(`[${label}:`, "special")} ${shown}${stylize("]", "special")}`;
}

/** "key: value", or the value alone for an item of an array, which has no `key`. */
export function renderProperty(
  state: State,
  owner: object,
  key: Key | undefined,
  descriptor: PropertyDescriptor,
  level: number,
  isInList = false,
): string {
  let gap = " ";
  let text: string;
  if (descriptor.value === undefined) text = renderAccessor(state, owner, descriptor, level);
  else {
    const hangs = state.compact === true && key !== undefined && !isInList;
    const step = hangs ? 3 : 2;
    state.indent += step;
    text = render(state, descriptor.value, level);
    if (hangs && visibleLength(state, text) > state.breakLength) gap = `\n${" ".repeat(state.indent)}`;
    state.indent -= step;
  }
  return key === undefined ? text : `${renderKey(state, key, descriptor.enumerable)}:${gap}${text}`;
}
