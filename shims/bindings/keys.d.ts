// Numbers are big-endian bytes. `undefined` is a refusal, and a `verify` that succeeds gives no bytes.
declare module "binding:keys" {
  type Result = Uint8Array | undefined;
  export interface RsaKey {
    readonly rsaKey: unique symbol;
  }

  /** largest [] (scalar), public [secret], expand or compress [point], sign [secret, input], verify [point, input, signature], agree [secret, point]. */
  export function onCurve(
    name: string,
    operation: "largest" | "public" | "expand" | "compress" | "sign" | "verify" | "agree",
    inputs: Uint8Array[],
  ): Result;

  /** sign [p, q, g, y, secret, digest], verify [p, q, g, y, digest, signature]. */
  export function withDsa(operation: "sign" | "verify", inputs: Uint8Array[]): Result;

  /** From `n` and `e`, which for a private key are followed by `d`, `p` and `q`. */
  export function rsaKey(numbers: Uint8Array[]): RsaKey | undefined;
  /** A negative salt length verifies any. */
  export type Padding = [scheme: "none" | "pkcs1" | "oaep" | "pss", hash: string, saltLength: number];
  /** `extra` is OAEP's label, or the signature to verify. */
  export function withRsa(
    key: RsaKey,
    operation: "encrypt" | "decrypt" | "sign" | "verify",
    padding: Padding,
    input: Uint8Array,
    extra: Uint8Array,
  ): Result;
  export function generateRsa(
    bits: number,
    exponent: number,
  ): [n: Uint8Array, d: Uint8Array, p: Uint8Array, q: Uint8Array] | undefined;

  /** As long as `modulus`, which must be odd. */
  export function power(base: Uint8Array, exponent: Uint8Array, modulus: Uint8Array): Result;
  export function isPrime(candidate: Uint8Array, safe: boolean): boolean;
  /** Among `count` numbers that are `step` apart, the last of which fits the length of `start`. */
  export function firstPrime(start: Uint8Array, step: Uint8Array, count: number, safe: boolean): Result;
  export function randomPrime(bits: number, safe: boolean): Result;
}
