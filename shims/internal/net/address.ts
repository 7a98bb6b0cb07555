// IP addresses and ports as programs give them.

import { describeIp } from "binding:net";
import { ERR_SOCKET_BAD_PORT } from "internal/net/errors";
import type { Address } from "internal/net/handle";

export function isIP(input: unknown): 0 | 4 | 6 {
  return describeIp(`${input}`)?.[0] ?? 0;
}

export const isIPv4 = (input: unknown): boolean => isIP(input) === 4;
export const isIPv6 = (input: unknown): boolean => isIP(input) === 6;

export function parsePort(given: unknown, name = "Port", allowsZero = true): number {
  const isNumeric = typeof given === "number" || (typeof given === "string" && given.trim() !== "");
  const port = isNumeric ? Number(given) : Number.NaN;
  if (!Number.isInteger(port) || port < (allowsZero ? 0 : 1) || port > 0xffff)
    throw new ERR_SOCKET_BAD_PORT(name, given, allowsZero);
  return port;
}

/** What the binding said of a socket's end. `undefined` for a Unix socket or an error. */
export function toAddress(found: [host: string, port: number | undefined] | number): Address | undefined {
  if (typeof found === "number" || found[1] === undefined) return undefined;
  return { address: found[0], family: found[0].includes(":") ? "IPv6" : "IPv4", port: found[1] };
}

const kNormalized = Symbol("normalizedArgs");

/** Takes `(options)`, `(path)` or `([port][, host])`, and then perhaps a callback. */
export function normalizeArguments(args: unknown[]): [options: Record<string, unknown>, callback: (() => void) | null] {
  const [first, second] = args;
  if (Array.isArray(first) && kNormalized in first) return first as never;
  const last = args.at(-1);
  let options: Record<string, unknown> = {};
  if (typeof first === "object" && first !== null) options = first as typeof options;
  else if (typeof first === "string" && !(Number(first) >= 0)) options.path = first;
  else if (args.length > 0) options = typeof second === "string" ? { port: first, host: second } : { port: first };
  const normalized: ReturnType<typeof normalizeArguments> = [
    options,
    typeof last === "function" ? (last as () => void) : null,
  ];
  return Object.defineProperty(normalized, kNormalized, { value: true });
}
