import { parse as parseWhatwg, toUnicode, update } from "binding:url";
import { ERR_INVALID_ARG_TYPE, ERR_MISSING_ARGS } from "internal/errors";
import { fileURLToPath, fileURLToPathBuffer, pathToFileURL } from "internal/url/file";
import { Url } from "internal/url/legacy";
import { URLPattern } from "internal/url/pattern";
import { URLSearchParams } from "internal/url/search_params";
import { URL } from "internal/url/url";
import { isCalledFromPackage } from "internal/util/call_sites";
import { warnDeprecated } from "internal/util/deprecate";
import { assertObject } from "internal/validate";

export { fileURLToPath, pathToFileURL, URL, URLSearchParams };

/** Reading the stack is slow, so a package that parses many URLs soon stops being checked. */
let callerChecksLeft = 100;

function toUrl(input: string | Url, parsesQuery?: boolean, slashesDenoteHost?: boolean): Url {
  return input instanceof Url ? input : new Url().parse(input as string, parsesQuery, slashesDenoteHost);
}

function parse(input: string | Url, parsesQuery?: boolean, slashesDenoteHost?: boolean): Url {
  if (callerChecksLeft > 0 && callerChecksLeft-- && !isCalledFromPackage()) {
    callerChecksLeft = 0;
    warnDeprecated(
      "`url.parse()` behavior is not standardized and prone to errors that have security implications. " +
        "Use the WHATWG URL API instead. CVEs are not issued for `url.parse()` vulnerabilities.",
      "DEP0169",
    );
  }
  return toUrl(input, parsesQuery, slashesDenoteHost);
}

function resolve(from: string, to: string): string {
  return parse(from, false, true).resolve(to);
}

function resolveObject(from: string | Url, to: string | Url): string | Url {
  return from ? parse(from, false, true).resolveObject(to) : to;
}

function formatWhatwg(url: URL, options: unknown): string {
  if (!options) return url.href;
  assertObject(options, "options");
  const copy = new URL(url.href);
  if (!(options.fragment ?? true)) copy.hash = "";
  if (!(options.search ?? true)) copy.search = "";
  if (!(options.auth ?? true)) copy.username = copy.password = "";
  const [href, , , , hostStart, hostEnd] = parseWhatwg(copy.href, undefined) ?? [url.href];
  return options.unicode ? href.slice(0, hostStart) + toUnicode(copy.hostname) + href.slice(hostEnd) : href;
}

function format(url: unknown, options?: unknown): string {
  if (typeof url === "string") return toUrl(url).format();
  if (typeof url !== "object" || url === null) throw new ERR_INVALID_ARG_TYPE("urlObject", ["Object", "string"], url);
  return url instanceof URL ? formatWhatwg(url, options) : Url.prototype.format.call(url);
}

function domainToASCII(domain: string): string {
  if (arguments.length === 0) throw new ERR_MISSING_ARGS("domain");
  const parts = update("http://host/", "hostname", `${domain}`);
  return parts ? parts[0].slice(parts[4], parts[5]) : "";
}

function domainToUnicode(domain: string): string {
  if (arguments.length === 0) throw new ERR_MISSING_ARGS("domain");
  return toUnicode(domainToASCII(domain));
}

export function urlToHttpOptions(url: URL): Record<string, unknown> {
  assertObject(url, "url");
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = url;
  const options: Record<string, unknown> = Object.assign(Object.create(null), url, {
    protocol,
    hostname: hostname?.startsWith("[") ? hostname.slice(1, -1) : hostname,
    hash,
    search,
    pathname,
    path: `${pathname || ""}${search || ""}`,
    href,
  });
  if (port !== "") options.port = Number(port);
  if (username || password) options.auth = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return options;
}

export default {
  Url,
  parse,
  resolve,
  resolveObject,
  format,
  URL,
  URLPattern,
  URLSearchParams,
  domainToASCII,
  domainToUnicode,
  pathToFileURL,
  fileURLToPath,
  fileURLToPathBuffer,
  urlToHttpOptions,
};
