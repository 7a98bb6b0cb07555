// Lists alternate names and values, in Latin-1.
declare module "binding:hpack" {
  export interface Decoder {
    readonly decoder: unique symbol;
  }

  export function createDecoder(tableLimit: number): Decoder;
  /** `undefined` if the block is broken. A list that outweighs `limit` comes back with one lone item. */
  export function decode(decoder: Decoder, block: Uint8Array, limit: number): string[] | undefined;
  export function encode(fields: string[]): Uint8Array<ArrayBuffer>;
}
