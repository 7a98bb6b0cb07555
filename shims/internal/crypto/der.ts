// Just enough ASN.1 for keys, signatures and certificates. Anything malformed throws.
// It is ours because a `der` crate type is needed for each structure, while the shims take theirs apart field by field.

import { asBuffer, Buffer } from "internal/buffer";
import { fromBigInt } from "internal/crypto/bytes";
import { opensslError } from "internal/crypto/errors";

export const INTEGER = 0x02;
export const BIT_STRING = 0x03;
export const OCTET_STRING = 0x04;
export const OID = 0x06;
export const SEQUENCE = 0x30;
/** Plus the number of an explicit tag. */
export const CONTEXT = 0xa0;

export interface Element {
  tag: number;
  body: Buffer;
  /** With its header. */
  raw: Buffer;
}

export function parseFirst(input: Uint8Array): Element {
  const bytes = asBuffer(input);
  const width = bytes[1] > 0x80 ? bytes[1] - 0x80 : 0;
  if (bytes.length < 2 + width || width > 4 || bytes[1] === 0x80) throw opensslError("unsupported");
  const end = 2 + width + (width > 0 ? bytes.readUIntBE(2, width) : bytes[1]);
  if (end > bytes.length) throw opensslError("unsupported");
  return { tag: bytes[0], body: bytes.subarray(2 + width, end), raw: bytes.subarray(0, end) };
}

export function bodyOf(element: Element | undefined, tag: number): Buffer {
  if (element?.tag !== tag) throw opensslError("unsupported");
  return element.body;
}

export function childrenOf(element: Element | undefined, tag = SEQUENCE): Element[] {
  const children: Element[] = [];
  for (let rest = bodyOf(element, tag); rest.length > 0; rest = rest.subarray(children.at(-1)!.raw.length))
    children.push(parseFirst(rest));
  return children;
}

export const parseSequence = (bytes: Uint8Array): Element[] => childrenOf(parseFirst(bytes));

/** Its magnitude, without the zero that keeps it positive. */
export function integerOf(element: Element | undefined): Buffer {
  const body = bodyOf(element, INTEGER);
  return body.length > 1 && body[0] === 0 ? body.subarray(1) : body;
}

export const bitsOf = (element: Element | undefined): Buffer => bodyOf(element, BIT_STRING).subarray(1);

export function oidOf(element: Element | undefined): string {
  const arcs: bigint[] = [];
  let arc = 0n;
  for (const byte of bodyOf(element, OID)) {
    arc = (arc << 7n) | BigInt(byte & 0x7f);
    if (byte > 0x7f) continue;
    arcs.push(...(arcs.length > 0 ? [arc] : arc < 80n ? [arc / 40n, arc % 40n] : [2n, arc - 80n]));
    arc = 0n;
  }
  return arcs.join(".");
}

export function encode(tag: number, ...parts: Uint8Array[]): Buffer {
  const body = Buffer.concat(parts);
  const length = fromBigInt(BigInt(body.length));
  return Buffer.concat([Uint8Array.from(body.length < 0x80 ? [tag] : [tag, 0x80 + length.length]), length, body]);
}

export const NULL = Uint8Array.of(5, 0);
export const sequence = (...parts: Uint8Array[]): Buffer => encode(SEQUENCE, ...parts);
export const octets = (bytes: Uint8Array): Buffer => encode(OCTET_STRING, bytes);
export const bits = (bytes: Uint8Array): Buffer => encode(BIT_STRING, new Uint8Array(1), bytes);

/** `value` has no zeros in front. */
export function integer(value: Uint8Array | number): Buffer {
  const magnitude = typeof value === "number" ? fromBigInt(BigInt(value)) : value;
  return encode(INTEGER, new Uint8Array(magnitude[0] >> 7), magnitude);
}

export function oid(dotted: string): Buffer {
  const [first, second, ...rest] = dotted.split(".").map(Number);
  const digitsOf = (arc: number, more = 0): number[] => [
    ...(arc > 0x7f ? digitsOf(arc >> 7, 0x80) : []),
    (arc & 0x7f) | more,
  ];
  return encode(OID, Uint8Array.from([first * 40 + second, ...rest].flatMap((arc) => digitsOf(arc))));
}

/** The name under which `table` lists the identifier. */
export function nameOfOid(table: Record<string, string>, element: Element | undefined): string {
  const dotted = oidOf(element);
  const name = Object.keys(table).find((key) => table[key] === dotted);
  if (name === undefined) throw opensslError("unsupported");
  return name;
}
