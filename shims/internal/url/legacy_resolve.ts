// `url.resolve`: RFC 3986's resolution, as the legacy parser's results allow.

import { isHostless, isSlashed, type Url } from "internal/url/legacy";

const segmentsOf = (url: Url): string[] => (url.pathname ? url.pathname.split("/") : []);

function refreshPath(url: Url): void {
  if (url.pathname !== null || url.search !== null) url.path = (url.pathname ?? "") + (url.search ?? "");
}

function copyFields(target: Url, source: Url, ...names: (keyof Url)[]): void {
  for (const name of names) Reflect.set(target, name, source[name]);
}

/** The reference names another protocol, so nothing of the base remains. */
function switchProtocol(result: Url, relative: Url): void {
  if (!isSlashed(relative.protocol)) {
    Object.assign(result, relative);
    return;
  }
  let { host, pathname } = relative;
  if (!host && !relative.protocol?.startsWith("file") && !isHostless(relative.protocol)) {
    // "http:example.com/a": the first segment is taken for the host.
    const segments = segmentsOf(relative);
    while (segments[0] === "") segments.shift();
    host = segments.shift() ?? "";
    pathname = segments[0] === "" ? segments.join("/") || "/" : `/${segments.join("/")}`;
  }
  copyFields(result, relative, "protocol", "search", "query", "auth", "port");
  Object.assign(result, {
    pathname,
    host: host || "",
    hostname: relative.hostname || host,
    slashes: result.slashes || relative.slashes,
  });
  refreshPath(result);
}

/** In "mailto:a@b/c" and the like, the host is resolved as if it were the first segment. */
function foldHost(host: string | null, segments: string[]): void {
  if (host && segments[0] === "") segments[0] = host;
  else if (host) segments.unshift(host);
}

function unfoldHost(result: Url, host: string): void {
  const at = host.indexOf("@");
  if (at > 0) result.auth = host.slice(0, at);
  result.host = result.hostname = at > 0 ? host.split("@")[1] : host;
}

function removeDotSegments(segments: string[], isRooted: boolean): string[] {
  const kept: string[] = [];
  let climbs = 0;
  for (const segment of segments) {
    if (segment === "..") climbs += kept.pop() === undefined ? 1 : 0;
    else if (segment !== ".") kept.push(segment);
  }
  return isRooted ? kept : [...Array<string>(climbs).fill(".."), ...kept];
}

function mergePaths(result: Url, relative: Url): void {
  const isRelativeRooted = Boolean(relative.host || relative.pathname?.startsWith("/"));
  const startsRooted =
    isRelativeRooted || Boolean(result.pathname?.startsWith("/") || (result.host && relative.pathname));
  const isOpaque = Boolean(result.protocol) && !isSlashed(result.protocol);
  const added = segmentsOf(relative);
  let segments = segmentsOf(result);
  let needsRoot = startsRooted;
  if (isOpaque) {
    foldHost(result.host, segments);
    Object.assign(result, { host: "", hostname: "", port: null });
    if (relative.protocol) {
      foldHost(relative.host, added);
      result.auth = null;
    }
    needsRoot &&= added[0] === "" || segments[0] === "";
  }

  const hasOwnHost = !(isOpaque && relative.protocol) && typeof relative.host === "string";
  if (isRelativeRooted && hasOwnHost) {
    if (result.host !== relative.host) result.auth = null;
    copyFields(result, relative, "host", "hostname", "port");
  }
  const changesPath = isRelativeRooted || added.length > 0;
  const changesQuery = changesPath || typeof relative.search === "string";
  if (changesQuery) copyFields(result, relative, "search", "query");
  if (changesQuery && !changesPath) {
    if (isOpaque) unfoldHost(result, segments[0] ?? "");
    refreshPath(result);
    return;
  }
  if (changesPath) segments = isRelativeRooted ? added : [...segments.slice(0, -1), ...added];
  if (segments.length === 0) {
    Object.assign(result, { pathname: null, path: result.search ? `/${result.search}` : null });
    return;
  }

  const last = segments.at(-1);
  const isDots =
    (last === "." || last === "..") && Boolean(result.host || (hasOwnHost && relative.host) || segments.length > 1);
  segments = removeDotSegments(segments, startsRooted);
  if (needsRoot && segments[0] !== "") segments.unshift("");
  if ((isDots || last === "") && !segments.join("/").endsWith("/")) segments.push("");
  const isRooted = segments[0] === "";
  if (isOpaque) unfoldHost(result, isRooted ? "" : (segments.shift() ?? ""));
  if (!isRooted && (needsRoot || (result.host && segments.length > 0))) segments.unshift("");

  Object.assign(result, { pathname: segments.length > 0 ? segments.join("/") : null, path: null });
  refreshPath(result);
  result.auth = relative.auth || result.auth;
  result.slashes ||= relative.slashes;
}

/** `result` starts as a copy of the base. Its `href` is left for the caller to renew. */
export function resolveInto(result: Url, relative: Url): void {
  result.hash = relative.hash;
  if (relative.href === "") return;
  if (relative.slashes && !relative.protocol) {
    Object.assign(result, relative, { protocol: result.protocol });
    if (isSlashed(result.protocol) && result.hostname && !result.pathname) result.path = result.pathname = "/";
  } else if (relative.protocol && relative.protocol !== result.protocol) switchProtocol(result, relative);
  else mergePaths(result, relative);
}
