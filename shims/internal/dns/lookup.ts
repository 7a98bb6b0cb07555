// `lookup` and `lookupService`: the host resolves names, if its policy allows them.

import * as net from "binding:net";
import * as pipes from "binding:pipes";
import { EACCES, EAGAIN, EPERM } from "internal/errno";
import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE, ERR_MISSING_ARGS } from "internal/errors";
import { deferCompletion, Watcher } from "internal/loop";
import { isIP, parsePort } from "internal/net/address";
import { allowFlag } from "internal/net/errors";
import { getOption } from "internal/options";
import { nextTick } from "internal/ticks";
import { assertBoolean, assertNumber, assertOneOf, assertString } from "internal/validate";

export const HINTS = { ADDRCONFIG: 32, ALL: 16, V4MAPPED: 8 };
const ORDERS = ["verbatim", "ipv4first", "ipv6first"] as const;
type Order = (typeof ORDERS)[number];

const EAI_NONAME = -3008;
const SERVICES: Record<number, string> = { 21: "ftp", 22: "ssh", 25: "smtp", 53: "domain", 80: "http", 443: "https" };

let chosenOrder: Order | undefined;

export const getDefaultResultOrder = (): Order =>
  chosenOrder ?? ((getOption("--dns-result-order") || "verbatim") as Order);

export function setDefaultResultOrder(order: unknown): void {
  assertOneOf(order, "dnsOrder", ORDERS);
  chosenOrder = order;
}

export function dnsError(code: string, syscall: string, hostname: string, explanation = ""): Error {
  const errno = syscall.startsWith("get") && code === "ENOTFOUND" ? EAI_NONAME : undefined;
  return Object.assign(new Error(`${syscall} ${code} ${hostname}${explanation}`), { errno, code, syscall, hostname });
}

function lookupError(status: number, syscall: string, name: string): Error {
  if (status === EPERM)
    return dnsError("EPERM", syscall, name, `: the sandbox may not reach it without ${allowFlag(name)}`);
  if (status !== EACCES) return dnsError("ENOTFOUND", syscall, name);
  return dnsError("EPERM", syscall, name, ": it leads to a private address, which needs an --allow-net of its own");
}

/** Never calls back at once. */
export function resolveName(
  name: string,
  syscall: string,
  done: (error: Error | null, addresses: string[]) => void,
): void {
  const finish = (found: string[] | number): void =>
    typeof found === "number" ? done(lookupError(found, syscall, name), []) : done(null, found);
  const fd = net.lookup(name);
  if (fd < 0) return deferCompletion(() => finish(fd), "GETADDRINFOREQWRAP");
  const watcher = new Watcher(fd, "GetAddrInfoReqWrap");
  const check = (): void => {
    const found = net.lookupResult(fd);
    if (found === EAGAIN) return watcher.whenReadable(check);
    watcher.close();
    pipes.close(fd);
    finish(found);
  };
  watcher.whenReadable(check);
}

export interface Lookup {
  hostname: string;
  family: number;
  all: boolean;
  order: Order;
}

export interface Found {
  address: string | null;
  family: number;
}

export function parseLookup(hostname: unknown, given: unknown): Lookup {
  if (hostname) assertString(hostname, "hostname");
  if (String(hostname).includes("\0"))
    throw new ERR_INVALID_ARG_VALUE("hostname", hostname, "must be a string without null bytes");
  if (typeof given === "number") assertOneOf(given, "family", [0, 4, 6]);
  else if (given !== undefined && typeof given !== "object")
    throw new ERR_INVALID_ARG_TYPE("options", ["integer", "object"], given);
  const options = (typeof given === "number" ? { family: given } : (given ?? {})) as Record<string, unknown>;
  const [hints, all, verbatim] = [options.hints ?? 0, options.all ?? false, options.verbatim ?? undefined];
  assertNumber(hints, "options.hints");
  if (hints & ~(HINTS.ADDRCONFIG | HINTS.ALL | HINTS.V4MAPPED)) throw new ERR_INVALID_ARG_VALUE("hints", hints >>> 0);
  const family = options.family === "IPv4" ? 4 : options.family === "IPv6" ? 6 : (options.family ?? 0);
  assertOneOf(family, "options.family", [0, 4, 6]);
  assertBoolean(all, "options.all");
  if (verbatim !== undefined) assertBoolean(verbatim, "options.verbatim");
  const order =
    options.order ?? (verbatim === undefined ? getDefaultResultOrder() : verbatim ? "verbatim" : "ipv4first");
  assertOneOf(order, "options.order", ORDERS);
  return { hostname: (hostname || "") as string, family, all, order };
}

export function runLookup(
  { hostname, family, all, order }: Lookup,
  done: (error: Error | null, found: Found[]) => void,
): void {
  if (!hostname) return nextTick(done, null, all ? [] : [{ address: null, family: family === 6 ? 6 : 4 }]);
  if (isIP(hostname)) return nextTick(done, null, [{ address: hostname, family: isIP(hostname) }]);
  resolveName(hostname, "getaddrinfo", (error, addresses) => {
    const found = addresses
      .map((address) => ({ address, family: isIP(address) }))
      .filter((entry) => family === 0 || entry.family === family);
    if (order !== "verbatim") found.sort((a, b) => (order === "ipv4first" ? a.family - b.family : b.family - a.family));
    done(error ?? (found.length === 0 ? dnsError("ENOTFOUND", "getaddrinfo", hostname) : null), found);
  });
}

export function parseLookupService(args: unknown[], names: string[]): [address: string, port: number] {
  if (args.length !== names.length) throw new ERR_MISSING_ARGS(...names);
  if (!isIP(args[0])) throw new ERR_INVALID_ARG_VALUE("address", args[0]);
  return [args[0] as string, parsePort(args[1])];
}

/** Only loopback has a name: the host looks up no addresses for a sandbox. */
export function runLookupService(
  address: string,
  port: number,
  done: (error: Error | null, hostname?: string, service?: string) => void,
): void {
  deferCompletion(() => {
    if (address === "127.0.0.1" || address === "::1") done(null, "localhost", SERVICES[port] ?? String(port));
    else done(dnsError("ENOTFOUND", "getnameinfo", address));
  }, "GETNAMEINFOREQWRAP");
}
