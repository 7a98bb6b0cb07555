// `Blob`, `File`, and the URLs that stand for them.

import { Buffer } from "internal/buffer";
import { bytesOf } from "internal/buffer/bytes";
import { builtins } from "internal/builtins";
import { shapeAsWebInterface } from "internal/define";
import {
  ERR_INVALID_ARG_TYPE,
  ERR_INVALID_ARG_VALUE,
  ERR_INVALID_STATE,
  ERR_INVALID_THIS,
  ERR_MISSING_ARGS,
} from "internal/errors";
import { defineHostType } from "internal/serializer/host";
import { URL } from "internal/url/url";
import { inspect, type InspectOptions } from "internal/util/inspect";
import { isAnyArrayBuffer } from "internal/util/types";
import { TextDecoder } from "internal/web/encoding";

/** Bytes that are fetched when wanted. `read` throws a NotReadableError if they have changed. */
export type LazyBytes = (start: number, end: number) => Uint8Array;

interface Piece {
  /** Never written to, so that blobs can share it. */
  source: Uint8Array | LazyBytes;
  start: number;
  end: number;
}

interface Contents {
  pieces: Piece[];
  size: number;
  type: string;
}

interface BlobOptions {
  type?: string;
  endings?: "transparent" | "native";
}

interface ByteController {
  enqueue(chunk: Uint8Array): void;
  close(): void;
  byobRequest?: { respond(count: number): void } | null;
}

const CHUNK_SIZE = 64 * 1024;

export let isBlob: (value: unknown) => value is Blob;
let contentsOf: (blob: Blob) => Contents;

const normalizeType = (type: string): string => (/[^ -~]/.test(type) ? "" : type.toLowerCase());
const read = (source: Piece["source"], start: number, end: number): Uint8Array =>
  typeof source === "function" ? source(start, end) : source.subarray(start, end);

function piecesOf(part: unknown, endings: string): Piece[] {
  if (isBlob(part)) return contentsOf(part).pieces;
  const isBytes = ArrayBuffer.isView(part) || isAnyArrayBuffer(part);
  const text = isBytes ? "" : `${part}`;
  const source = isBytes
    ? bytesOf(part).slice()
    : Buffer.from(endings === "native" ? text.replace(/\r\n?/g, "\n") : text);
  return [{ source, start: 0, end: source.length }];
}

function withPieces<T extends Blob>(blob: T, pieces: Piece[]): T {
  Object.assign(contentsOf(blob), { pieces, size: pieces.reduce((size, { start, end }) => size + end - start, 0) });
  return blob;
}

function readAll(blob: Blob): Uint8Array<ArrayBuffer> {
  const { pieces, size } = contentsOf(blob);
  const bytes = new Uint8Array(size);
  let at = 0;
  for (const { source, start, end } of pieces) {
    bytes.set(read(source, start, end), at);
    at += end - start;
  }
  return bytes;
}

function* chunksOf(pieces: Piece[]): Generator<Uint8Array> {
  for (const { source, start, end } of pieces) {
    const step = typeof source === "function" ? CHUNK_SIZE : Infinity;
    // An empty piece is read too, in case it has changed.
    for (let at = start; at === start || at < end; at += step) {
      const chunk = new Uint8Array(read(source, at, Math.min(at + step, end)));
      if (chunk.length > 0) yield chunk;
    }
  }
}

/** Web IDL rounds halves to the even neighbour. */
function resolveIndex(index: number, size: number): number {
  const number = +index || 0;
  const whole = Math.abs(number % 1) === 0.5 ? 2 * Math.round(number / 2) : Math.round(number);
  return whole < 0 ? Math.max(size + whole, 0) : Math.min(whole, size);
}

export class Blob {
  readonly #contents: Contents = { pieces: [], size: 0, type: "" };

  static {
    isBlob = (value): value is Blob => typeof value === "object" && value !== null && #contents in value;
    contentsOf = (blob) => {
      if (!isBlob(blob)) throw new ERR_INVALID_THIS("Blob");
      return blob.#contents;
    };
  }

  constructor(parts: Iterable<unknown> = [], options: BlobOptions | null | undefined = undefined) {
    if (typeof parts !== "object" || typeof parts?.[Symbol.iterator] !== "function")
      throw new ERR_INVALID_ARG_TYPE("sources", "a sequence", parts);
    if (options !== undefined && options !== null && Object(options) !== options)
      throw new ERR_INVALID_ARG_TYPE("options", "a dictionary", options);
    const { endings = "transparent", type = "" } = options ?? {};
    if (`${endings}` !== "transparent" && `${endings}` !== "native")
      throw new ERR_INVALID_ARG_VALUE("options.endings", endings);
    withPieces(
      this,
      [...parts].flatMap((part) => piecesOf(part, `${endings}`)),
    );
    this.#contents.type = normalizeType(`${type}`);
  }

  get type(): string {
    return contentsOf(this).type;
  }

  get size(): number {
    return contentsOf(this).size;
  }

  slice(from = 0, to: number = contentsOf(this).size, type = ""): Blob {
    const { pieces, size } = contentsOf(this);
    const [first, last] = [resolveIndex(from, size), resolveIndex(to, size)];
    const kept: Piece[] = [];
    let offset = 0;
    for (const piece of pieces) {
      const start = piece.start + Math.max(first - offset, 0);
      const end = Math.min(piece.start + last - offset, piece.end);
      if (start < end) kept.push({ source: piece.source, start, end });
      offset += piece.end - piece.start;
    }
    return withPieces(new Blob([], { type }), kept);
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return readAll(this).buffer;
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(readAll(this));
  }

  async bytes(): Promise<Uint8Array> {
    return readAll(this);
  }

  stream(): AsyncIterable<Uint8Array> {
    const chunks = chunksOf(contentsOf(this).pieces);
    const pull = (controller: ByteController): void => {
      const { done, value } = chunks.next();
      if (!done) return controller.enqueue(value);
      controller.close();
      controller.byobRequest?.respond(0);
    };
    // Found when needed, since streams are built on top of this module.
    const { ReadableStream } = builtins.get("stream/web") as {
      ReadableStream: new (source: object) => AsyncIterable<Uint8Array>;
    };
    return new ReadableStream({ type: "bytes", pull });
  }

  [inspect.custom](depth: number, options: InspectOptions): unknown {
    const fields = { size: this.size, type: this.type };
    const isFile = this instanceof File;
    if (depth < 0) return isFile ? "[File]" : "[Blob]";
    return `${isFile ? "File" : "Blob"} ${inspect(isFile ? { ...fields, name: this.name, lastModified: this.lastModified } : fields, options)}`;
  }
}

export class File extends Blob {
  readonly #name: string;
  readonly #lastModified: number;

  constructor(
    parts: Iterable<unknown>,
    name: string,
    options: (BlobOptions & { lastModified?: number }) | null | undefined = undefined,
  ) {
    if (arguments.length < 2) throw new ERR_MISSING_ARGS("fileBits", "fileName");
    super(parts, options);
    const lastModified = options?.lastModified;
    this.#name = `${name}`.toWellFormed();
    this.#lastModified = lastModified === undefined ? Date.now() : +lastModified || 0;
  }

  get name(): string {
    return this.#name;
  }

  get lastModified(): number {
    return this.#lastModified;
  }
}

shapeAsWebInterface(Blob);
shapeAsWebInterface(File);

/** A blob whose bytes stay where they are, as `fs.openAsBlob` wants. */
export function lazyBlob(size: number, source: LazyBytes, type = ""): Blob {
  return withPieces(new Blob([], { type }), [{ source, start: 0, end: size }]);
}

function cloneableBytes(blob: Blob): Uint8Array {
  if (contentsOf(blob).pieces.some(({ source }) => typeof source === "function"))
    throw new ERR_INVALID_STATE("File-backed Blobs are not cloneable");
  return readAll(blob);
}

defineHostType(Blob.prototype, {
  name: "Blob",
  isInstance: isBlob,
  clone: (blob) => ({ bytes: cloneableBytes(blob), type: blob.type }),
  revive: (data) => new Blob([data.bytes], data),
});
defineHostType(File.prototype, {
  name: "File",
  isInstance: isBlob,
  clone: (file) => ({ bytes: cloneableBytes(file), type: file.type, name: file.name, lastModified: file.lastModified }),
  revive: (data) => new File([data.bytes], data.name, data),
});

const objectUrls = new Map<string, Blob>();

export function resolveObjectURL(url: string): Blob | undefined {
  const blob = objectUrls.get(`${url}`.replace(/[?#].*/s, ""));
  return blob?.slice(0, blob.size, blob.type);
}

Object.assign(URL, {
  createObjectURL(blob: Blob): string {
    if (!isBlob(blob)) throw new ERR_INVALID_ARG_TYPE("obj", "Blob", blob);
    const id = "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => Math.floor(Math.random() * 16).toString(16));
    objectUrls.set(`blob:nodedata:${id}`, blob);
    return `blob:nodedata:${id}`;
  },
  revokeObjectURL(url: string): void {
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("url");
    objectUrls.delete(`${url}`);
  },
});
