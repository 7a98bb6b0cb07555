// Windows paths. Each function works on a copy with `/` for every separator, which has the same offsets.

import { baseName, collapse, endOfName, extensionOf, formatWith, lastName, parsed, route } from "internal/path/common";
import type { ParsedPath } from "internal/path/common";
import { assertString } from "internal/validate";

declare const process: { cwd(): string; env: Record<string, string | undefined> };

const DRIVE = /^[a-z]:/i;
const SHARE = /^\/\/([^/]+)\/+([^/]+)/;
const RESERVED_NAME = /^(?:CON|PRN|AUX|NUL|(?:COM|LPT)[1-9¹²³]):/i;

const slashed = (path: string): string => path.replaceAll("\\", "/");
const driveLength = (path: string): number => (DRIVE.test(path) ? 2 : 0);

/** A drive, share or namespace in its normal form; whether a root follows; and what is left. */
function splitDevice(path: string): { device: string; isRooted: boolean; rest: string } {
  const plain = slashed(path);
  const [share, server, name] = SHARE.exec(plain) ?? [];
  if (server === "." || server === "?") return { device: `\\\\${server}`, isRooted: true, rest: plain.slice(4) };
  if (share) return { device: `\\\\${server}\\${name}`, isRooted: true, rest: plain.slice(share.length) };
  const length = driveLength(plain);
  return { device: plain.slice(0, length), isRooted: plain[length] === "/", rest: plain.slice(length) };
}

/** How much of a `/`-separated path is its root as written, with the separator after it. */
function rootLength(plain: string): number {
  const length = SHARE.exec(plain)?.[0].length ?? driveLength(plain);
  return plain[length] === "/" ? length + 1 : length;
}

function directoryOfDrive(device: string): string {
  const directory = process.env[`=${device}`] || process.cwd();
  const isOtherDrive = directory.slice(0, 2).toLowerCase() !== device.toLowerCase() && directory[2] === "\\";
  return isOtherDrive ? `${device}\\` : directory;
}

export function resolve(...paths: string[]): string {
  let device = "";
  let tail = "";
  let isRooted = false;
  for (let index = paths.length - 1; index >= -1 && !(isRooted && device); index--) {
    const path = index >= 0 ? paths[index] : device ? directoryOfDrive(device) : process.cwd();
    assertString(path, `paths[${index}]`);
    const part = splitDevice(path);
    if (part.device && device && part.device.toLowerCase() !== device.toLowerCase()) continue;
    device ||= part.device;
    if (isRooted) continue;
    tail = `${part.rest}/${tail}`;
    isRooted = part.isRooted;
  }
  return `${device}${isRooted ? "\\" : ""}${collapse(tail, isRooted).join("\\")}` || ".";
}

export function normalize(path: string): string {
  assertString(path, "path");
  let { device, isRooted, rest } = splitDevice(path);
  const isNamespace = device === "\\\\." || device === "\\\\?";
  const reserved = RESERVED_NAME.exec(isNamespace ? rest : path)?.[0];
  if (reserved) [device, rest] = [isNamespace ? `\\\\?\\${reserved}` : reserved, rest.slice(reserved.length)];
  let tail = collapse(rest, isRooted).join("\\") || (isRooted ? "" : ".");
  if (tail && /[\\/]$/.test(path)) tail += "\\";
  // A relative path must not turn into something that Windows reads as a drive or a device.
  const isAmbiguous = !isRooted && !device && (DRIVE.test(tail) || /:(?:[\\/]|$)/.test(path));
  return `${isAmbiguous || (reserved && !isNamespace) ? ".\\" : ""}${device}${isRooted ? "\\" : ""}${tail}`;
}

export function isAbsolute(path: string): boolean {
  assertString(path, "path");
  return /^(?:[a-z]:)?[\\/]/i.test(path);
}

export function join(...paths: string[]): string {
  for (const path of paths) assertString(path, "path");
  const parts = paths.filter((path) => path !== "");
  let joined = parts.join("\\");
  // Only the first part can name a share: separators that merely meet must not.
  if (!/^[\\/]{2}[^\\/]/.test(parts[0] ?? "")) joined = joined.replace(/^[\\/]{2,}/, "\\");
  if (joined.split("\\").some((part) => RESERVED_NAME.test(part))) return joined.replaceAll("/", "\\");
  return normalize(joined);
}

export function relative(from: string, to: string): string {
  assertString(from, "from");
  assertString(to, "to");
  if (from === to) return "";
  const goal = resolve(to);
  const [up, down] = [resolve(from), goal].map((path) => path.split("\\").filter((part) => part !== ""));
  let shared = 0;
  while (shared < up.length && up[shared].toLowerCase() === down[shared]?.toLowerCase()) shared++;
  return shared === 0 && up.length > 0 && down.length > 0 ? goal : route(up, down, shared, "\\");
}

export function toNamespacedPath(path: string): string {
  if (typeof path !== "string" || path === "") return path;
  const resolved = resolve(path);
  if (resolved.length <= 2) return path;
  if (/^\\\\[^?.]/.test(resolved)) return `\\\\?\\UNC\\${resolved.slice(2)}`;
  return /^[a-z]:\\/i.test(resolved) ? `\\\\?\\${resolved}` : resolved;
}

export function dirname(path: string): string {
  return parse(path).dir || ".";
}

export function basename(path: string, suffix?: string): string {
  if (suffix !== undefined) assertString(suffix, "suffix");
  assertString(path, "path");
  return suffix === path ? "" : baseName(slashed(path), driveLength(path), suffix);
}

export function extname(path: string): string {
  assertString(path, "path");
  return extensionOf(lastName(slashed(path), driveLength(path)));
}

export function format(parts: Partial<ParsedPath>): string {
  return formatWith("\\", parts);
}

export function parse(path: string): ParsedPath {
  assertString(path, "path");
  const plain = slashed(path);
  const root = path.slice(0, rootLength(plain));
  const base = lastName(plain, root.length);
  const start = endOfName(plain, root.length) - base.length;
  return parsed(root, start > root.length ? path.slice(0, start - 1) : root, base);
}
