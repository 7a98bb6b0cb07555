// Between paths and `file:` URLs.

import { percentDecode, toUnicode } from "binding:url";
import { asBuffer, type Buffer } from "internal/buffer";
import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE } from "internal/errors";
import { ERR_INVALID_FILE_URL_HOST, ERR_INVALID_FILE_URL_PATH, ERR_INVALID_URL_SCHEME } from "internal/url/errors";
import { isURL, URL } from "internal/url/url";
import { assertString } from "internal/validate";
import path from "path";

type Options = { windows?: boolean } | null;

/** What the URL parser would drop, take for a delimiter, or leave unescaped where Node escapes it. */
const NEEDS_ESCAPE = /[\0- %?#[\\\]^|~]/g;

function escapePath(text: string): string {
  return text.replace(
    NEEDS_ESCAPE,
    (character) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
  );
}

function windowsFileUrl(given: string): URL {
  const resolved = given.startsWith("\\\\") ? given : path.win32.resolve(given);
  const slashed = resolved.replaceAll("\\", "/");
  if (!resolved.startsWith("\\\\")) {
    return new URL(`file:///${escapePath(slashed)}${/[\\/]$/.test(given) && !slashed.endsWith("/") ? "/" : ""}`);
  }
  const [, host, rest] = /^\/\/(?:\?\/UNC\/)?([^/]*)(.*)$/s.exec(slashed) ?? [];
  if (!rest) throw new ERR_INVALID_ARG_VALUE("path", resolved, "Missing UNC resource path");
  if (!host) throw new ERR_INVALID_ARG_VALUE("path", resolved, "Empty UNC servername");
  return new URL(`file://${host === "?" ? "" : host}${escapePath(rest)}`);
}

export function pathToFileURL(given: string, options?: Options): URL {
  assertString(given, "path");
  if (options?.windows) return windowsFileUrl(given);
  const resolved = path.resolve(given);
  return new URL(`file://${escapePath(resolved)}${given.endsWith("/") && resolved !== "/" ? "/" : ""}`);
}

function requireFileUrl(value: unknown): URL {
  const url = typeof value === "string" ? new URL(value) : value;
  if (!isURL(url)) throw new ERR_INVALID_ARG_TYPE("path", ["string", "URL"], url);
  if (url.protocol !== "file:") throw new ERR_INVALID_URL_SCHEME("file");
  return url;
}

const badPath = (rule: string, input: URL): Error => Object.assign(new ERR_INVALID_FILE_URL_PATH(rule), { input });

/** The path, still percent-encoded. */
function encodedPath(url: URL, options?: Options): string {
  const { hostname, pathname } = url;
  if (!options?.windows) {
    if (hostname !== "") throw new ERR_INVALID_FILE_URL_HOST();
    return pathname;
  }
  const windowsPath = pathname.replaceAll("/", "\\");
  if (hostname !== "") return `\\\\${toUnicode(hostname)}${windowsPath}`;
  if (!/^\/[a-z](?::|%3a)/i.test(pathname)) throw badPath("must be absolute", url);
  return windowsPath.slice(1);
}

export function fileURLToPath(value: string | URL, options?: Options): string {
  const url = requireFileUrl(value);
  if (options?.windows && /%2f|%5c/i.test(url.pathname))
    throw badPath("must not include encoded \\ or / characters", url);
  const encoded = encodedPath(url, options);
  if (!encoded.includes("%")) return encoded;
  if (/%2f/i.test(encoded)) throw badPath("must not include encoded / characters", url);
  return decodeURIComponent(encoded);
}

export function fileURLToPathBuffer(value: string | URL, options?: Options): Buffer {
  return asBuffer(percentDecode(encodedPath(requireFileUrl(value), options)));
}

/** The path of a `file:` URL. Anything that is not a URL comes back as it is. */
export function toPathIfFileURL<T>(value: T | URL): T | string {
  return isURL(value) ? fileURLToPath(value) : value;
}
