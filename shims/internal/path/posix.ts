import { baseName, collapse, endOfName, extensionOf, formatWith, lastName, parsed, route } from "internal/path/common";
import type { ParsedPath } from "internal/path/common";
import { assertString } from "internal/validate";

// The global, since programs replace `process.cwd`, and `process` itself is built with this module.
declare const process: { cwd(): string };

/** Most paths are already normal, which two or three searches prove. */
function isPlain(path: string): boolean {
  if (path[0] === "." || path.includes("//")) return false;
  return !path.includes("/.") || !(path.includes("/./") || path.includes("/..") || path.endsWith("/."));
}

export function normalize(path: string): string {
  if (typeof path !== "string") assertString(path, "path");
  if (path === "") return ".";
  if (isPlain(path)) return path;
  const isRooted = path[0] === "/";
  const body = collapse(path, isRooted).join("/");
  if (isRooted && body === "") return "/";
  return (isRooted ? "/" : "") + (body || ".") + (path.endsWith("/") ? "/" : "");
}

export function resolve(...paths: string[]): string {
  let joined = "";
  for (let index = paths.length - 1; index >= 0 && joined[0] !== "/"; index--) {
    const path = paths[index];
    if (typeof path !== "string") assertString(path, `paths[${index}]`);
    if (path !== "") joined = joined === "" ? path : `${path}/${joined}`;
  }
  if (joined[0] !== "/") joined = joined === "" ? process.cwd() : `${process.cwd()}/${joined}`;
  const normal = normalize(joined);
  return normal.length > 1 && normal.endsWith("/") ? normal.slice(0, -1) : normal;
}

export function isAbsolute(path: string): boolean {
  if (typeof path !== "string") assertString(path, "path");
  return path[0] === "/";
}

export function join(...paths: string[]): string {
  let joined = "";
  for (let index = 0; index < paths.length; index++) {
    const path = paths[index];
    if (typeof path !== "string") assertString(path, "path");
    if (path !== "") joined = joined === "" ? path : `${joined}/${path}`;
  }
  return normalize(joined);
}

export function relative(from: string, to: string): string {
  assertString(from, "from");
  assertString(to, "to");
  if (from === to) return "";
  const [start, goal] = [resolve(from), resolve(to)];
  if (goal[start.length] === "/" && goal.startsWith(start)) return goal.slice(start.length + 1);
  const [up, down] = [collapse(start, true), collapse(goal, true)];
  let shared = 0;
  while (shared < up.length && up[shared] === down[shared]) shared++;
  return route(up, down, shared, "/");
}

export function toNamespacedPath(path: string): string {
  return path;
}

export function dirname(path: string): string {
  if (typeof path !== "string") assertString(path, "path");
  const slash = path.lastIndexOf("/", endOfName(path, 1) - 1);
  if (slash < 1) return path[0] === "/" ? "/" : ".";
  return slash === 1 && path[0] === "/" ? "//" : path.slice(0, slash);
}

export function basename(path: string, suffix?: string): string {
  if (suffix !== undefined) assertString(suffix, "suffix");
  if (typeof path !== "string") assertString(path, "path");
  return baseName(path, 0, suffix);
}

export function extname(path: string): string {
  if (typeof path !== "string") assertString(path, "path");
  return extensionOf(lastName(path, 0));
}

export function format(parts: Partial<ParsedPath>): string {
  return formatWith("/", parts);
}

export function parse(path: string): ParsedPath {
  assertString(path, "path");
  const root = path[0] === "/" ? "/" : "";
  const base = lastName(path, root.length);
  const start = endOfName(path, root.length) - base.length;
  return parsed(root, start > root.length ? path.slice(0, start - 1) : root, base);
}
