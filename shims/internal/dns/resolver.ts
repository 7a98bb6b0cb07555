// `Resolver`. The host answers for A and AAAA records; a sandbox sends no DNS queries of its own.

import { dnsError, resolveName } from "internal/dns/lookup";
import { ERR_INVALID_ARG_VALUE } from "internal/errors";
import { deferCompletion } from "internal/loop";
import { isIP } from "internal/net/address";
import { ERR_INVALID_IP_ADDRESS } from "internal/net/errors";
import { assertFunction, assertInt32, assertString, assertStringArray } from "internal/validate";

type Done = (error: Error | null, records?: unknown[]) => void;

/** What follows "resolve" in a method's name, by record type. */
const METHOD_SUFFIXES: Record<string, string> = {
  A: "4",
  AAAA: "6",
  ANY: "Any",
  CAA: "Caa",
  CNAME: "Cname",
  MX: "Mx",
  NAPTR: "Naptr",
  NS: "Ns",
  PTR: "Ptr",
  SOA: "Soa",
  SRV: "Srv",
  TLSA: "Tlsa",
  TXT: "Txt",
};

export const QUERY_METHODS = [
  "resolve",
  "reverse",
  ...Object.values(METHOD_SUFFIXES).map((suffix) => `resolve${suffix}`),
];
const UNSUPPORTED = ": only A and AAAA records can be resolved in this sandbox, and only by the host's resolver";

function normalizeServer(server: string): string {
  const [, bracketed, plain, port = "53"] = isIP(server)
    ? [server, undefined, server]
    : (/^(?:\[(.*)\]|(.*?))(?::(\d+))?$/.exec(server) ?? []);
  const ip = bracketed ?? plain ?? "";
  if (!isIP(ip)) throw new ERR_INVALID_IP_ADDRESS(server);
  return port === "53" ? ip : `${isIP(ip) === 6 ? `[${ip}]` : ip}:${port}`;
}

export class ResolverBase {
  #servers: string[] = [];
  readonly #pending = new Set<() => void>();

  constructor(options?: { timeout?: unknown; tries?: unknown }) {
    const { timeout = -1, tries = 4 } = { ...options };
    assertInt32(timeout, "options.timeout", -1);
    assertInt32(tries, "options.tries", 1);
  }

  getServers(): string[] {
    return [...this.#servers];
  }

  setServers(servers: unknown): void {
    assertStringArray(servers, "servers");
    this.#servers = servers.flatMap(normalizeServer);
  }

  setLocalAddress(ipv4: unknown, ipv6?: unknown): void {
    assertString(ipv4, "ipv4");
    if (ipv6 !== undefined) assertString(ipv6, "ipv6");
    for (const ip of [ipv4, ipv6 ?? ipv4]) if (!isIP(ip)) throw new ERR_INVALID_ARG_VALUE("ip", ip);
  }

  cancel(): void {
    for (const cancel of this.#pending) deferCompletion(cancel, "QUERYWRAP");
  }

  /** Checks the arguments of `method` now, and returns a function that runs it. */
  _prepare(method: string, name: unknown, detail: unknown): (done: Done) => void {
    if (method === "resolve") {
      if (detail !== undefined) assertString(detail, "rrtype");
      if (!Object.hasOwn(METHOD_SUFFIXES, detail ?? "A")) throw new ERR_INVALID_ARG_VALUE("rrtype", detail);
      return this._prepare(`resolve${METHOD_SUFFIXES[detail ?? "A"]}`, name, undefined);
    }
    assertString(name, "name");
    const family = Number(method.slice("resolve".length));
    const syscall =
      method === "reverse"
        ? "getHostByAddr"
        : family === 4
          ? "queryA"
          : family === 6
            ? "queryAaaa"
            : method.replace("resolve", "query");
    return (done) => {
      const settle: Done = (...outcome) => void (this.#pending.delete(cancel) && done(...outcome));
      const cancel = (): void => settle(dnsError("ECANCELLED", syscall, name));
      this.#pending.add(cancel);
      if (!family || this.#servers.length > 0)
        return deferCompletion(() => settle(dnsError("ENOTIMP", syscall, name, UNSUPPORTED)), "QUERYWRAP");
      resolveName(name, syscall, (error, addresses) => {
        const found = addresses.filter((address) => isIP(address) === family);
        if (error || found.length === 0) settle(error ?? dnsError("ENODATA", syscall, name));
        else settle(null, Object(detail).ttl ? found.map((address) => ({ address, ttl: 0 })) : found);
      });
    };
  }
}

export class Resolver extends ResolverBase {}
export class PromisesResolver extends ResolverBase {}

for (const method of QUERY_METHODS) {
  const withCallback = function (this: Resolver, name: unknown, ...rest: unknown[]): void {
    const run = this._prepare(method, name, rest.length > 1 ? rest[0] : undefined);
    const callback = rest[rest.length > 1 ? 1 : 0];
    assertFunction(callback, "callback");
    run(callback);
  };
  const withPromise = function (this: PromisesResolver, name: unknown, detail?: unknown): Promise<unknown> {
    const run = this._prepare(method, name, detail);
    return new Promise((resolve, reject) => run((error, records) => (error ? reject(error) : resolve(records))));
  };
  Reflect.set(Resolver.prototype, method, withCallback);
  Reflect.set(PromisesResolver.prototype, method, withPromise);
}

const defaultResolver = new ResolverBase();

/** The module-level functions of `dns` or `dns/promises`, which share one resolver. */
export function defaultMethods({ prototype }: typeof ResolverBase): Record<string, Function> {
  const bind = (method: string): [string, Function] => [
    method,
    (Reflect.get(prototype, method) as Function).bind(defaultResolver),
  ];
  return Object.fromEntries([...QUERY_METHODS, "getServers", "setServers"].map(bind));
}

const CODE_NAMES =
  `NODATA FORMERR SERVFAIL NOTFOUND NOTIMP REFUSED BADQUERY BADNAME BADFAMILY BADRESP CONNREFUSED TIMEOUT FILE
  NOMEM DESTRUCTION BADSTR BADFLAGS NONAME BADHINTS NOTINITIALIZED LOADIPHLPAPI ADDRGETNETWORKPARAMS CANCELLED`.split(
    /\s+/,
  );
export const ERROR_CODES = { ...Object.fromEntries(CODE_NAMES.map((name) => [name, `E${name}`])), EOF: "EOF" };
