// The text of modules.

import { readText } from "binding:modules";
import { asBuffer, Buffer } from "internal/buffer";
import { builtins } from "internal/builtins";
import { fileURLToPath } from "internal/url/file";
import { isAnyArrayBuffer } from "internal/util/types";

export type Source = string | ArrayBufferLike | ArrayBufferView;

interface FileSystem {
  readFileSync(path: string, encoding?: string): string | Buffer;
}

const fileSystem = (): FileSystem => builtins.get("fs") as FileSystem;
let ownReader: unknown;

/** Runs before the snapshot, once the built-ins are all there. */
export function noteOwnReader(): void {
  ownReader = fileSystem()?.readFileSync;
}

/** Tools change what `require` loads by replacing `fs.readFileSync`. */
export function readSource(path: string): string {
  const text = fileSystem()?.readFileSync === ownReader ? readText(path) : undefined;
  return typeof text === "string" ? text : toText(fileSystem().readFileSync(path, "utf8"));
}

export const readBytes = (path: string): Buffer => fileSystem().readFileSync(path) as Buffer;

export const isSource = (value: unknown): value is Source =>
  typeof value === "string" || ArrayBuffer.isView(value) || isAnyArrayBuffer(value);

export function toText(source: Source): string {
  if (typeof source === "string") return source;
  return (ArrayBuffer.isView(source) ? asBuffer(source) : Buffer.from(source)).toString();
}

export const withoutBom = (text: string): string => (text.charCodeAt(0) === 0xfe_ff ? text.slice(1) : text);

export function parseJson(text: string, name: string): unknown {
  try {
    return JSON.parse(withoutBom(text));
  } catch (error) {
    (error as Error).message = `${name}: ${(error as Error).message}`;
    throw error;
  }
}

/** The path of a `file:` URL, or any other URL as it is. */
export function nameOf(url: string): string {
  if (!url.startsWith("file:")) return url;
  return /^file:\/\/\/[^%?#]*$/.test(url) ? url.slice(7) : fileURLToPath(url);
}
