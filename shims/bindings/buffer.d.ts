// Encodings are the numbers of `internal/buffer/encodings`. A range is cut short where its bytes end.
declare module "binding:buffer" {
  type Bytes = ArrayBufferView | ArrayBufferLike;

  export function decode(bytes: Bytes, encoding: number, start: number, end: number): string;
  /** Writes as much as fits, never part of a character, and returns how many bytes that was. */
  export function write(target: Bytes, text: string, encoding: number, start: number, end: number): number;
  export function writeUtf8(target: Bytes, text: string): [unitsRead: number, bytesWritten: number];
  /** For base64 and hex, the length if all of the text is valid. */
  export function byteLength(text: string, encoding: number): number;
  export function compare(a: Bytes, b: Bytes): -1 | 0 | 1;
  /** Returns how many bytes it copied. The two may overlap. */
  export function copy(source: Bytes, start: number, end: number, target: Bytes, at: number): number;
  /** False if the pattern comes to no bytes. */
  export function fill(target: Bytes, pattern: Bytes | string, encoding: number, start: number, end: number): boolean;
  export function indexOf(
    haystack: Bytes,
    needle: Bytes | string,
    encoding: number,
    from: number,
    isForward: boolean,
  ): number;
  export function swap(bytes: Bytes, size: 2 | 4 | 8): void;
  export function readFloat(bytes: Bytes, at: number, size: 4 | 8, isLittleEndian: boolean): number;
  export function writeFloat(bytes: Bytes, at: number, size: 4 | 8, isLittleEndian: boolean, value: number): void;
  export function isUtf8(bytes: Bytes): boolean;
  export function isAscii(bytes: Bytes): boolean;
  export function isLatin1(text: string): boolean;
  export function columnWidth(text: string): number;
  /** -1 for a character that does not belong, -2 for a length that base64 cannot have. */
  export function atob(text: string): string | -1 | -2;
}
