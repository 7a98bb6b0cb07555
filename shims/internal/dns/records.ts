// The types of DNS record, and the shapes in which programs get them.

import type { Answer } from "binding:dns";
import { describeIp } from "binding:net";

type Shape = Record<string, unknown>;

interface RecordType {
  code: number;
  /** What follows "resolve" in its method's name. */
  suffix: string;
  /** Its fields by name. A type without this has one plain value. */
  describe?: (fields: unknown[]) => Shape;
}

/** `order` gives the place on the wire of each name's field. Node labels only some types. */
const named =
  (order: Record<string, number>, type?: string) =>
  (fields: unknown[]): Shape => ({
    ...Object.fromEntries(Object.entries(order).map(([name, place]) => [name, fields[place]])),
    type,
  });

const describeCaa = ([critical, tag, value]: unknown[]): Shape => ({ critical, type: "CAA", [tag as string]: value });

function describeTlsa([bytes]: unknown[]): Shape {
  const [certUsage, selector, match] = bytes as Uint8Array;
  return { certUsage, selector, match, data: (bytes as Uint8Array).slice(3).buffer };
}

export const RECORD_TYPES: Record<string, RecordType> = {
  A: { code: 1, suffix: "4" },
  AAAA: { code: 28, suffix: "6" },
  ANY: { code: 255, suffix: "Any" },
  CAA: { code: 257, suffix: "Caa", describe: describeCaa },
  CNAME: { code: 5, suffix: "Cname" },
  MX: { code: 15, suffix: "Mx", describe: named({ exchange: 1, priority: 0 }, "MX") },
  NAPTR: {
    code: 35,
    suffix: "Naptr",
    describe: named({ flags: 2, service: 3, regexp: 4, replacement: 5, order: 0, preference: 1 }),
  },
  NS: { code: 2, suffix: "Ns" },
  PTR: { code: 12, suffix: "Ptr" },
  SOA: {
    code: 6,
    suffix: "Soa",
    describe: named({ nsname: 0, hostmaster: 1, serial: 2, refresh: 3, retry: 4, expire: 5, minttl: 6 }),
  },
  SRV: { code: 33, suffix: "Srv", describe: named({ name: 3, port: 2, priority: 0, weight: 1 }, "SRV") },
  TLSA: { code: 52, suffix: "Tlsa", describe: describeTlsa },
  TXT: { code: 16, suffix: "Txt" },
};

export const isAddressType = (type: string): boolean => type === "A" || type === "AAAA";

function shapeAmongOthers([code, ttl, fields]: Answer): Shape[] {
  const type = Object.keys(RECORD_TYPES).find((name) => RECORD_TYPES[name].code === code);
  if (!type || !fields || type === "ANY") return [];
  if (isAddressType(type)) return [{ address: fields[0], ttl, type }];
  const plain = type === "TXT" ? { entries: fields } : { value: fields[0] };
  return [{ ...(RECORD_TYPES[type].describe?.(fields) ?? plain), type }];
}

/** The answers that are of `type`, so without the aliases that led to them. */
export function shapeAnswers(type: string, answers: Answer[], wantsTtl: boolean): unknown[] {
  if (type === "ANY") return answers.flatMap(shapeAmongOthers);
  const { code, describe } = RECORD_TYPES[type];
  return answers.flatMap(([found, ttl, fields]): unknown[] => {
    if (found !== code || !fields) return [];
    if (type === "TXT") return [fields];
    return [describe?.(fields) ?? (wantsTtl && isAddressType(type) ? { address: fields[0], ttl } : fields[0])];
  });
}

/** The name whose PTR records name the host at `ip`. */
export function reverseName(ip: string): string {
  const [family, spelling, digits] = describeIp(ip)!;
  return family === 4
    ? `${spelling.split(".").reverse().join(".")}.in-addr.arpa`
    : `${Array.from(digits).reverse().join(".")}.ip6.arpa`;
}
