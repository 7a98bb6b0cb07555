declare module "binding:encoding" {
  /** Gives `undefined` if it is fatal and the bytes are malformed. That, or `isLast`, starts a new stream. */
  export type Decode = (bytes: ArrayBufferView | ArrayBufferLike, isLast: boolean) => string | undefined;

  export function encodingForLabel(label: string): string | undefined;
  /** `name` comes from `encodingForLabel`. */
  export function newDecoder(name: string, isFatal: boolean, keepsBom: boolean): Decode;
}
