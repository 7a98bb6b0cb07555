// The Diffie-Hellman groups of RFC 2409 and RFC 3526. Each prime is 2^n - 2^(n-64) - 1 + 2^64 * (floor(2^(n-130) * pi) + offset).

const GROUPS = new Map([
  ["modp1", { bits: 768n, offset: 149686n }],
  ["modp2", { bits: 1024n, offset: 129093n }],
  ["modp5", { bits: 1536n, offset: 741804n }],
  ["modp14", { bits: 2048n, offset: 124476n }],
  ["modp15", { bits: 3072n, offset: 1690314n }],
  ["modp16", { bits: 4096n, offset: 240904n }],
  ["modp17", { bits: 6144n, offset: 929484n }],
  ["modp18", { bits: 8192n, offset: 4743158n }],
]);

/** floor(2^bits * pi), by Machin's formula with 64 guard bits. */
function scaledPi(bits: bigint): bigint {
  const arctanOfInverse = (x: bigint): bigint => {
    let term = (1n << (bits + 64n)) / x;
    let sum = term;
    for (let divisor = 3n; term !== 0n; divisor += 2n) {
      term /= -x * x;
      sum += term / divisor;
    }
    return sum;
  };
  return (16n * arctanOfInverse(5n) - 4n * arctanOfInverse(239n)) >> 64n;
}

export function groupPrime(name: string): bigint | undefined {
  const { bits, offset } = GROUPS.get(name.toLowerCase()) ?? {};
  return bits && (1n << bits) - (1n << (bits - 64n)) - 1n + ((scaledPi(bits - 130n) + offset!) << 64n);
}
