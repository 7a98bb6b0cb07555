// The source maps of loaded modules, and stack traces that are mapped through them.

import type { SourceLocation } from "binding:engine";
import { readText, toFileUrl } from "binding:modules";
import { Buffer } from "internal/buffer";
import { lineOf } from "internal/modules/compile";
import { nameOf } from "internal/modules/source";
import { type Payload, SourceMap } from "internal/modules/source_maps/source_map";
import { type CallSite, describeCallSitesWith } from "internal/stack_trace";
import { URL } from "internal/url/url";
import { assertBoolean, assertObject } from "internal/validate";

export let support: Readonly<Record<string, boolean | null>> = Object.freeze({
  __proto__: null,
  enabled: false,
  nodeModules: false,
  generatedCode: false,
});

/** By each module's URL. A map is read when it is first asked for. */
const maps = new Map<string, SourceMap | (() => SourceMap | undefined) | undefined>();

const urlOf = (name: string): string => (name[0] === "/" ? toFileUrl(name) : name);

export function sourceMapUrlIn(source: string): string | undefined {
  const at = source.lastIndexOf("sourceMappingURL=");
  return at < 4 ? undefined : /^\/[/*][#@] sourceMappingURL=\s*([^\s'"*]+)/.exec(source.slice(at - 4))?.[1];
}

function readMap(address: string, moduleUrl: string, source: string): SourceMap | undefined {
  try {
    const inline = /^data:application\/json(?:;charset=[^;,]*)?(;base64)?,/.exec(address);
    const base = inline ? moduleUrl : new URL(address, moduleUrl).href;
    const data = address.slice(inline?.[0].length);
    const text = inline
      ? inline[1]
        ? Buffer.from(data, "base64").toString()
        : decodeURIComponent(data)
      : readText(nameOf(base));
    if (typeof text !== "string") return undefined;
    const payload: Payload = JSON.parse(text);
    const absolute = (name: string): string =>
      name[0] === "/" ? toFileUrl(name) : (URL.parse(name, base)?.href ?? name);
    payload.sources = payload.sources?.map((name) => absolute((payload.sourceRoot ?? "") + name));
    payload.sourceRoot &&= "";
    return new SourceMap(payload, { lineLengths: source.split(/[\n\u2028\u2029]/).map((line) => line.length) });
  } catch {
    // As in Node, a broken map only leaves positions unmapped.
    return undefined;
  }
}

/** Called with each module's path or URL, and its code. */
export function noteSource(name: string, source: string): void {
  if (!support.enabled || (!support.nodeModules && name.includes("/node_modules/"))) return;
  const address = sourceMapUrlIn(source);
  const url = urlOf(name);
  if (address === undefined) maps.delete(url);
  else maps.set(url, () => readMap(address, url, source));
}

export function findSourceMap(name: string): SourceMap | undefined {
  const url = urlOf(name);
  let map = maps.get(url);
  if (typeof map === "function") maps.set(url, (map = map()));
  return map;
}

function describeSite(site: CallSite, caller: CallSite | undefined): string {
  const file = site.getFileName();
  const map = file ? findSourceMap(file) : undefined;
  const entry = map?.findEntry(site.getLineNumber()! - 1, site.getColumnNumber()! - 1);
  if (entry?.originalSource === undefined) return `${site}`;
  const nameAt = (line: number | null, column: number | null): string | undefined =>
    map!.findEntry(line! - 1, column! - 1).name;
  const declared = nameAt(site.getEnclosingLineNumber(), site.getEnclosingColumnNumber());
  const called =
    caller?.getFileName() === file ? nameAt(caller!.getLineNumber(), caller!.getColumnNumber()) : undefined;
  const name = declared ?? called ?? site.getFunctionName() ?? site.getMethodName() ?? "<anonymous>";
  const type = site.isConstructor() || site.isToplevel() ? null : site.getTypeName();
  const prefix = `${site.isAsync() ? "async " : ""}${site.isConstructor() ? "new " : ""}${type && type !== "global" ? `${type}.` : ""}`;
  return `${prefix}${name} (${nameOf(entry.originalSource)}:${entry.originalLine! + 1}:${entry.originalColumn! + 1})`;
}

/** The place in the original source, if a map knows it. */
export function originalPlace(place: SourceLocation): SourceLocation {
  const map = support.enabled ? findSourceMap(place.file) : undefined;
  const { originalSource, originalLine, originalColumn } = map?.findEntry(place.line - 1, place.column - 1) ?? {};
  if (originalSource === undefined) return place;
  const { sources, sourcesContent } = map!.payload;
  const file = nameOf(originalSource);
  const text = sourcesContent?.[sources?.indexOf(originalSource) ?? -1] ?? readText(file);
  const sourceLine = typeof text === "string" ? lineOf(text, originalLine! + 1) : undefined;
  if (sourceLine === undefined) return place;
  return { file, line: originalLine! + 1, column: originalColumn! + 1, sourceLine, start: originalColumn!, length: 1 };
}

export function setSourceMapsSupport(enabled: unknown, options: unknown = {}): void {
  assertBoolean(enabled, "enabled");
  assertObject(options, "options");
  const { nodeModules = false, generatedCode = false } = options;
  assertBoolean(nodeModules, "options.nodeModules");
  assertBoolean(generatedCode, "options.generatedCode");
  support = Object.freeze({ __proto__: null, enabled, nodeModules, generatedCode });
  describeCallSitesWith(enabled ? describeSite : undefined);
}

export function setSourceMapsEnabled(isOn: unknown): void {
  setSourceMapsSupport(isOn, { nodeModules: isOn, generatedCode: isOn });
}
