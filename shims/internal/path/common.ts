// What the POSIX and Windows flavours share. These lean on the engine's own string searches, as a loop
// over characters is far slower.

import { assertObject } from "internal/validate";

export interface ParsedPath {
  root: string;
  dir: string;
  base: string;
  ext: string;
  name: string;
}

/** Drops empty and `.` segments of a `/`-separated path and applies `..`, which stops at a root. */
export function collapse(path: string, isRooted: boolean): string[] {
  const kept: string[] = [];
  const segments = path.split("/");
  for (let index = 0; index < segments.length; index++) {
    const segment = segments[index];
    if (segment === "" || segment === ".") continue;
    if (segment !== "..") kept.push(segment);
    else if (kept.length > 0 && kept[kept.length - 1] !== "..") kept.pop();
    else if (!isRooted) kept.push("..");
  }
  return kept;
}

/** Where `path` ends without its trailing slashes, but not before `floor`. */
export function endOfName(path: string, floor: number): number {
  let end = path.length;
  while (end > floor && path[end - 1] === "/") end--;
  return end;
}

/** The last segment of `path`, which starts at `floor` or later. */
export function lastName(path: string, floor: number): string {
  const end = endOfName(path, floor);
  return end === floor ? "" : path.slice(Math.max(path.lastIndexOf("/", end - 1) + 1, floor), end);
}

export function baseName(path: string, floor: number, suffix: string | undefined): string {
  const name = lastName(path, floor);
  if (!suffix || suffix.length > path.length) return name;
  if (suffix === path) return "";
  return name !== suffix && name.endsWith(suffix) ? name.slice(0, -suffix.length) : name;
}

export function extensionOf(name: string): string {
  const dot = name.lastIndexOf(".");
  return dot <= 0 || name === ".." ? "" : name.slice(dot);
}

export function parsed(root: string, dir: string, base: string): ParsedPath {
  const ext = extensionOf(base);
  return { root, dir, base, ext, name: base.slice(0, base.length - ext.length) };
}

export function formatWith(separator: string, parts: Partial<ParsedPath>): string {
  assertObject(parts as unknown, "pathObject");
  const dir = parts.dir || parts.root;
  const ext = parts.ext ? `${parts.ext[0] === "." ? "" : "."}${parts.ext}` : "";
  const base = parts.base || `${parts.name || ""}${ext}`;
  if (!dir) return base;
  return dir === parts.root ? `${dir}${base}` : `${dir}${separator}${base}`;
}

/** The way from one list of segments to another, of which the first `shared` are the same. */
export function route(from: string[], to: string[], shared: number, separator: string): string {
  return [...from.slice(shared).fill(".."), ...to.slice(shared)].join(separator);
}
