declare module "binding:http" {
  export const METHODS: string[];

  /** `undefined` asks for more bytes. A string is a refusal: Node's code, a space, and its reason. */
  type Outcome<T> = T | undefined | string;

  /**
   * `body` is a length, -1 for chunks, or `Infinity` for the rest of the connection.
   * `flags`, from the lowest bit: HTTP/1.1, keep-alive, upgrade, has Host, has Expect.
   */
  export type Head = [
    length: number,
    methodOrStatus: string | number,
    targetOrReason: string,
    rawHeaders: string[],
    body: number,
    flags: number,
  ];

  export function parseHead(
    input: Uint8Array,
    offset: number,
    isRequest: boolean,
    maxSize: number,
    lenient: boolean,
  ): Outcome<Head>;
  export function parseChunkLine(input: Uint8Array, offset: number): Outcome<[length: number, size: number]>;
  export function parseTrailers(
    input: Uint8Array,
    offset: number,
    maxSize: number,
    lenient: boolean,
  ): Outcome<[length: number, fields: string[]]>;
  /** 0 for ASCII, 1 for Latin-1, 2 for what a field's value cannot hold. */
  export function classifyValue(value: string): 0 | 1 | 2;
  /** Applies a WebSocket frame's mask, in place. */
  export function mask(payload: Uint8Array, key: number): void;
}
