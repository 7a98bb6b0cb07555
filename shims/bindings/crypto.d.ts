// Strings are taken as UTF-8.
declare module "binding:crypto" {
  type Bytes = ArrayBufferView | ArrayBufferLike;
  export interface Hasher {
    readonly hasher: unique symbol;
  }

  export const HASH_NAMES: string[];
  /** With a key, an HMAC. `undefined` for a name that is not in `HASH_NAMES`. */
  export function createHasher(name: string, key: string | Bytes | undefined): Hasher | undefined;
  export function forkHasher(hasher: Hasher): Hasher;
  export function update(hasher: Hasher, data: string | Bytes): void;
  export function digest(hasher: Hasher): Uint8Array<ArrayBuffer>;
  /** `undefined` unless the hash can give that many bytes. */
  export function digestOfLength(hasher: Hasher, length: number): Uint8Array<ArrayBuffer> | undefined;
  export function fillRandom(bytes: Bytes): void;
  export function timingSafeEqual(left: Bytes, right: Bytes): boolean;
}
