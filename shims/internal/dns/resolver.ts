// `Resolver`. It asks the servers that it was given, and until then the host, which answers for addresses only.

import type { Answer } from "binding:dns";
import { dnsError, resolveName } from "internal/dns/lookup";
import { ask, type Failure, formatServer, type Route, type Server } from "internal/dns/query";
import { isAddressType, RECORD_TYPES, reverseName, shapeAnswers } from "internal/dns/records";
import { EINVAL } from "internal/errno";
import { defineError, ERR_INVALID_ARG_VALUE } from "internal/errors";
import { deferCompletion } from "internal/loop";
import { isIP, parsePort } from "internal/net/address";
import { ERR_INVALID_IP_ADDRESS } from "internal/net/errors";
import { assertArray, assertFunction, assertInt32, assertString, assertUint32, INT32_MAX } from "internal/validate";

type Done = (error: Error | null, records?: unknown) => void;

const ERR_DNS_SET_SERVERS_FAILED = defineError(
  "ERR_DNS_SET_SERVERS_FAILED",
  Error,
  (servers: unknown) => `c-ares failed to set servers: "There are pending queries." [${servers}]`,
);

const TYPES_BY_METHOD = new Map(Object.entries(RECORD_TYPES).map(([type, { suffix }]) => [`resolve${suffix}`, type]));
const QUERY_METHODS = ["resolve", "reverse", ...TYPES_BY_METHOD.keys()];
const DNS_PORT = 53;
const DEFAULT_TIMEOUT = 2000;
const UNSUPPORTED = ": the host resolves only A and AAAA records for a sandbox; name a DNS server with setServers";

function parseServer(server: unknown, index: number): Server {
  assertString(server, `servers[${index}]`);
  if (isIP(server)) return { ip: server, port: DNS_PORT };
  const [, bracketed, plain, port = DNS_PORT] = /^(?:\[(.*)\]|(.*?))(?::(\d+))?$/.exec(server) ?? [];
  const ip = bracketed ?? plain ?? "";
  if (!isIP(ip)) throw new ERR_INVALID_IP_ADDRESS(server);
  return { ip, port: parsePort(port) || DNS_PORT };
}

export class ResolverBase {
  /** `undefined` until the program names some. */
  #servers: Server[] | undefined;
  readonly #route: Omit<Route, "servers">;
  /** How to cancel each query. */
  readonly #pending = new Set<() => void>();

  constructor(options?: { timeout?: unknown; tries?: unknown; maxTimeout?: unknown }) {
    const { timeout = -1, tries = 4, maxTimeout = 0 } = { ...options };
    assertInt32(timeout, "options.timeout", -1);
    assertInt32(tries, "options.tries", 1);
    assertUint32(maxTimeout, "options.maxTimeout");
    this.#route = {
      sources: { 4: "0.0.0.0", 6: "::" },
      timeout: timeout < 0 ? DEFAULT_TIMEOUT : timeout,
      maxTimeout: Math.min(maxTimeout || INT32_MAX, INT32_MAX),
      tries,
    };
  }

  getServers(): string[] {
    return (this.#servers ?? []).map((server) => (server.port === DNS_PORT ? server.ip : formatServer(server)));
  }

  setServers(servers: unknown): void {
    assertArray(servers, "servers");
    const parsed = servers.flatMap(parseServer);
    if (this.#pending.size > 0 && this !== defaultResolver) throw new ERR_DNS_SET_SERVERS_FAILED(servers);
    this.#servers = parsed;
  }

  setLocalAddress(ipv4: unknown, ipv6?: unknown): void {
    assertString(ipv4, "ipv4");
    if (ipv6 !== undefined) assertString(ipv6, "ipv6");
    const given = ipv6 === undefined ? [ipv4] : [ipv4, ipv6];
    for (const ip of given) if (!isIP(ip)) throw new ERR_INVALID_ARG_VALUE("ip", ip);
    if (isIP(ipv4) === isIP(ipv6)) throw new ERR_INVALID_ARG_VALUE("ipv6", ipv6, "must be of the other family");
    for (const ip of given) this.#route.sources[isIP(ip)] = ip;
  }

  cancel(): void {
    for (const cancel of this.#pending) cancel();
  }

  #run(type: string, name: string, syscall: string, wantsTtl: boolean, done: Done): void {
    const settle = (outcome: Answer[] | Failure): void => {
      if (!this.#pending.delete(cancel)) return;
      if ("code" in outcome) return done(dnsError(outcome.code, syscall, name, outcome.explanation));
      const records = shapeAnswers(type, outcome, wantsTtl);
      if (records.length === 0) done(dnsError("ENODATA", syscall, name));
      else done(null, type === "SOA" ? records[0] : records);
    };
    let stop: (() => void) | undefined;
    const cancel = (): void => {
      this.#pending.delete(cancel);
      stop?.();
      deferCompletion(() => done(dnsError("ECANCELLED", syscall, name)), "QUERYWRAP");
    };
    this.#pending.add(cancel);
    const { code, suffix } = RECORD_TYPES[type];
    if (this.#servers) {
      const asked = syscall === "getHostByAddr" ? reverseName(name) : name;
      stop = ask(asked, code, { ...this.#route, servers: this.#servers }, settle);
    } else if (isAddressType(type)) {
      resolveName(name, syscall, (error, addresses) => {
        if (error) return void (this.#pending.delete(cancel) && done(error));
        settle(addresses.filter((ip) => isIP(ip) === Number(suffix)).map((ip) => [code, 0, [ip]]));
      });
    } else {
      deferCompletion(() => settle({ code: "ENOTIMP", explanation: UNSUPPORTED }), "QUERYWRAP");
    }
  }

  /** Checks the arguments of `method` now, and returns a function that runs it. */
  _prepare(method: string, name: unknown, detail: unknown): (done: Done) => void {
    if (method === "resolve") {
      if (detail !== undefined) assertString(detail, "rrtype");
      if (!Object.hasOwn(RECORD_TYPES, detail ?? "A")) throw new ERR_INVALID_ARG_VALUE("rrtype", detail);
      return this._prepare(`resolve${RECORD_TYPES[detail ?? "A"].suffix}`, name, undefined);
    }
    assertString(name, "name");
    const type = TYPES_BY_METHOD.get(method) ?? "PTR";
    const syscall = method === "reverse" ? "getHostByAddr" : `query${type[0]}${type.slice(1).toLowerCase()}`;
    return (done) => {
      if (method === "reverse" && !isIP(name))
        throw Object.assign(dnsError("EINVAL", syscall, name), { errno: EINVAL });
      this.#run(type, name, syscall, Boolean(Object(detail).ttl), done);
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

const defaultResolver: ResolverBase = new ResolverBase();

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
