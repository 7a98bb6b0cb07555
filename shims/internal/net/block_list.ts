// `SocketAddress` and `BlockList`.

import { describeIp } from "binding:net";
import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE } from "internal/errors";
import { parsePort } from "internal/net/address";
import { ERR_INVALID_ADDRESS } from "internal/net/errors";
import { URL } from "internal/url/url";
import { inspect } from "internal/util/inspect";
import { assertInt32, assertObject, assertString, assertUint32 } from "internal/validate";

const kInspect = Symbol.for("nodejs.util.inspect.custom");
const isAddress = (value: unknown): value is SocketAddress => value instanceof SocketAddress;

export class SocketAddress {
  readonly #fields: { address: string; port: number; family: string; flowlabel: number };

  static isSocketAddress = isAddress;

  constructor(options: unknown = {}) {
    assertObject(options, "options");
    const { family: given = "ipv4", port = 0, flowlabel = 0 } = options;
    const family = typeof given === "string" ? given.toLowerCase() : given;
    if (family !== "ipv4" && family !== "ipv6") throw new ERR_INVALID_ARG_VALUE("options.family", given);
    const { address = family === "ipv4" ? "127.0.0.1" : "::" } = options;
    assertString(address, "options.address");
    const number = parsePort(port, "options.port");
    assertUint32(flowlabel, "options.flowlabel");
    const ip = describeIp(address);
    if (!ip || `ipv${ip[0]}` !== family) throw new ERR_INVALID_ADDRESS();
    this.#fields = { address: ip[1], port: number, family, flowlabel: family === "ipv6" ? flowlabel : 0 };
  }

  static parse(input: unknown): SocketAddress | undefined {
    assertString(input, "input");
    const url = URL.parse(`x://${input}`) && URL.parse(`http://${input}`);
    const address = url?.hostname.replace(/^\[(.*)\]$/, "$1") ?? "";
    const family = describeIp(address)?.[0];
    return (
      family && new SocketAddress({ address, port: Number(URL.parse(`x://${input}`)!.port), family: `ipv${family}` })
    );
  }

  get address(): string {
    return this.#fields.address;
  }

  get port(): number {
    return this.#fields.port;
  }

  get family(): string {
    return this.#fields.family;
  }

  get flowlabel(): number {
    return this.#fields.flowlabel;
  }

  toJSON(): object {
    return { ...this.#fields };
  }

  [kInspect](depth: number, options: object): unknown {
    return depth < 0 ? this : `SocketAddress ${inspect(this.#fields, options)}`;
  }
}

function toSocketAddress(given: unknown, name: string, family: unknown): SocketAddress {
  if (isAddress(given)) return given;
  assertString(given, name);
  assertString(family, "family");
  return new SocketAddress({ address: given, family });
}

const valueOf = (address: string): bigint => BigInt(`0x${describeIp(address)![2]}`);
const label = ({ family, address }: SocketAddress): string => `IP${family.slice(2)} ${address}`;

export class BlockList {
  /** Newest first. Each is a range of IPv6, into which IPv4 is mapped. */
  readonly #rules: { text: string; first: bigint; last: bigint }[] = [];

  static isBlockList(value: unknown): value is BlockList {
    return value instanceof BlockList;
  }

  addAddress(given: unknown, family: unknown = "ipv4"): void {
    const address = toSocketAddress(given, "address", family);
    const value = valueOf(address.address);
    this.#rules.unshift({ text: `Address: ${label(address)}`, first: value, last: value });
  }

  addRange(from: unknown, to: unknown, family: unknown = "ipv4"): void {
    const [start, end] = [toSocketAddress(from, "start", family), toSocketAddress(to, "end", family)];
    const [first, last] = [valueOf(start.address), valueOf(end.address)];
    if (first > last) throw new ERR_INVALID_ARG_VALUE("start", start, "must come before end");
    this.#rules.unshift({ text: `Range: ${label(start)}-${end.address}`, first, last });
  }

  addSubnet(given: unknown, prefix: unknown, family: unknown = "ipv4"): void {
    const network = toSocketAddress(given, "network", family);
    const bits = network.family === "ipv4" ? 32 : 128;
    assertInt32(prefix, "prefix", 0, bits);
    const hostMask = (1n << BigInt(bits - prefix)) - 1n;
    const last = valueOf(network.address) | hostMask;
    this.#rules.unshift({ text: `Subnet: ${label(network)}/${prefix}`, first: last - hostMask, last });
  }

  check(given: unknown, family: unknown = "ipv4"): boolean {
    if (!isAddress(given)) {
      assertString(given, "address");
      assertString(family, "family");
      if (`ipv${describeIp(given)?.[0]}` !== family.toLowerCase()) return false;
    }
    const value = valueOf(isAddress(given) ? given.address : given);
    return this.#rules.some(({ first, last }) => first <= value && value <= last);
  }

  get rules(): string[] {
    return this.#rules.map(({ text }) => text);
  }

  toJSON(): string[] {
    return this.rules;
  }

  fromJSON(data: unknown): void {
    const rules: unknown = typeof data === "string" ? JSON.parse(data) : data;
    if (!Array.isArray(rules) || rules.some((rule) => typeof rule !== "string")) {
      throw new ERR_INVALID_ARG_TYPE("data", ["string", "string[]"], data);
    }
    for (const rule of rules) {
      const [, kind, family, first, second] = /^(Address|Range|Subnet): (IPv[46]) ([^-/]+)[-/]?(.*)$/.exec(rule) ?? [];
      if (kind === "Address") this.addAddress(first, family);
      else if (kind === "Range") this.addRange(first, second, family);
      else if (kind === "Subnet") this.addSubnet(first, Number(second), family);
    }
  }

  [kInspect](depth: number, options: object): unknown {
    return depth < 0 ? this : `BlockList ${inspect({ rules: this.rules }, options)}`;
  }
}

export function optionalBlockList(value: unknown, name: string): BlockList | undefined {
  if (value && !BlockList.isBlockList(value)) throw new ERR_INVALID_ARG_TYPE(name, "net.BlockList", value);
  return (value || undefined) as BlockList | undefined;
}
