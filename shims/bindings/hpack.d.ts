// Lists alternate names and values, in Latin-1.
declare module "binding:hpack" {
  export interface Decoder {
    readonly decoder: unique symbol;
  }

  export function createDecoder(tableLimit: number): Decoder;
  /** `undefined` if the block is broken. A list that outweighs `limit` comes back with one lone item. */
  export function decode(decoder: Decoder, block: Uint8Array, limit: number): string[] | undefined;
  export function encode(fields: string[], sensitiveNames: string[]): Uint8Array<ArrayBuffer>;
  /** Which fields of a block, counted from 0, are marked never to be indexed. */
  export function sensitivePlaces(block: Uint8Array): number[];
}
