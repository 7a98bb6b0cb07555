// A curve that a key spells out number by number, where others name it. Only the known curves are read.

import * as binding from "binding:keys";
import type { Buffer } from "internal/buffer";
import { fromBigInt, toBigInt } from "internal/crypto/bytes";
import * as der from "internal/crypto/der";

const PRIME_FIELD = "1.2.840.10045.1.1";

/** The library shows no constants but the order, so the others follow from the generator and its negative. */
export function spellOutCurve(curve: string): Buffer {
  const largest = binding.onCurve(curve, "largest", [])!;
  const size = largest.length;
  const [generator, negative] = [fromBigInt(1n, size), largest].map((scalar) =>
    binding.onCurve(curve, "public", [scalar])!,
  );
  const [x, y] = [generator.subarray(1, 1 + size), generator.subarray(1 + size)].map(toBigInt);
  const prime = y + toBigInt(negative.subarray(1 + size));
  const a = curve === "secp256k1" ? 0n : prime - 3n;
  const b = (((y * y - x ** 3n - a * x) % prime) + prime) % prime;
  return der.sequence(
    der.integer(1),
    der.sequence(der.oid(PRIME_FIELD), der.integer(fromBigInt(prime))),
    der.sequence(der.octets(fromBigInt(a, size)), der.octets(fromBigInt(b, size))),
    der.octets(generator),
    der.integer(fromBigInt(toBigInt(largest) + 1n)),
    der.integer(1),
  );
}

/** What defines the group, without the optional seed and cofactor. */
function essenceOf(parameters: der.Element): string {
  const [, field, equation, generator, order] = der.childrenOf(parameters);
  return [field, ...der.childrenOf(equation).slice(0, 2), generator, order]
    .map((part) => part && toBigInt(part.body))
    .join();
}

export function recogniseCurve(parameters: der.Element, curves: string[]): string | undefined {
  const essence = essenceOf(parameters);
  return curves.find((curve) => essenceOf(der.parseFirst(spellOutCurve(curve))) === essence);
}
