// Modes, flushes, parameters and error numbers are those of `zlib.constants`.
declare module "binding:zlib" {
  export type Codec = { readonly brand: unique symbol };

  export interface Settings {
    dictionary: ArrayBufferView;
    /** For deflate. */
    windowBits?: number;
    level?: number;
    memLevel?: number;
    strategy?: number;
    /** Whether to go on with the next member of a gzip file. */
    manyMembers?: boolean;
    /** For Brotli and Zstandard. */
    parameters?: [key: number, value: number][];
    pledgedSize?: number;
  }

  /** `undefined` if a parameter is refused. */
  export function create(mode: number, settings: Settings): Codec | undefined;
  /** Works until `output` is full, `input` is used up and flushed as asked, or the stream ends. */
  export function step(
    codec: Codec,
    input: Uint8Array,
    output: Uint8Array,
    flush: number,
  ): [consumed: number, produced: number, ended: boolean] | [message: string, errno: number];
  export function setLevel(codec: Codec, level: number): void;
  export function close(codec: Codec): void;
  export function crc32(data: string | ArrayBufferView, start: number): number;
}
