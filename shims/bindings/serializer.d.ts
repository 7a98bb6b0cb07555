declare module "binding:serializer" {
  export interface Sink {
    /** The bytes written so far. */
    readonly length: number;
    /** Each object written so far, numbered from 0. */
    readonly ids: Map<unknown, number>;
    /** The one proxy that is written as a plain object. */
    readonly environment: object;
    writeBytes(bytes: Uint8Array): void;
    /** Writes a value that is not plain data, and numbers it if it is an object. */
    writeSpecial(value: unknown): void;
  }

  export interface Source {
    readonly bytes: Uint8Array;
    position: number;
    /** Each object read so far, by its number. */
    readonly objects: unknown[];
    /** Reads and numbers what follows a tag that is not plain data's. */
    readSpecial(tag: number): unknown;
    readView(buffer: ArrayBufferLike): unknown;
  }

  /** An object that has or inherits the key `hostMarker` is not plain data. */
  export function writeValues(sink: Sink, values: readonly unknown[], hostMarker: symbol): void;
  export function readValue(source: Source): unknown;
}
