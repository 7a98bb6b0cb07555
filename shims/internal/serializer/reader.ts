import { readFloat } from "binding:buffer";
import { readValue, type Source } from "binding:serializer";
import { defineHidden } from "internal/define";
import {
  ERROR_TYPES,
  ErrorTag,
  OLDEST_VERSION,
  REGEXP_FLAGS,
  Tag,
  VERSION,
  VIEW_TRACKS_LENGTH,
  VIEW_TYPES,
} from "internal/serializer/format";

export interface ReaderHooks {
  readHostObject(): unknown;
  /** The buffer, shared or not, that travelled beside the bytes under this number. */
  bufferWithId(id: number): ArrayBufferLike | undefined;
}

/** From this version on, a view has flags. */
const VIEW_FLAGS_VERSION = 14;

function malformed(): never {
  throw new Error("Unable to deserialize cloned data.");
}

export class Reader implements Source {
  readonly bytes: Uint8Array;
  readonly objects: unknown[] = [];
  position = 0;
  version = 0;
  readonly #hooks: ReaderHooks;

  constructor(bytes: Uint8Array, hooks: ReaderHooks) {
    this.bytes = bytes;
    this.#hooks = hooks;
  }

  readByte(): number {
    return this.bytes[this.position++] ?? malformed();
  }

  /** A view of the source, not a copy. */
  readBytes(count: number): Uint8Array {
    if (count > this.bytes.length - this.position) malformed();
    return this.bytes.subarray(this.position, (this.position += count));
  }

  readVarint(): number {
    for (let number = 0, scale = 1; ; scale *= 0x80) {
      const byte = this.readByte();
      number += (byte & 0x7f) * scale;
      if (byte < 0x80) return number;
    }
  }

  readDouble(): number {
    return readFloat(this.readBytes(8), 0, 8, true);
  }

  readHeader(): void {
    if (this.bytes[this.position] === Tag.version) {
      this.position++;
      this.version = this.readVarint();
    }
    if (this.version < OLDEST_VERSION || this.version > VERSION) {
      throw new Error("Unable to deserialize cloned data due to invalid or unsupported version.");
    }
  }

  readValue(): unknown {
    return readValue(this);
  }

  readSpecial(tag: number): unknown {
    if (tag === Tag.bigInt) return this.#readBigInt();
    const id = this.objects.push(undefined) - 1;
    return (this.objects[id] = this.#readObject(tag, id));
  }

  readView(buffer: ArrayBufferLike): unknown {
    const type = VIEW_TYPES[String.fromCharCode(this.readByte())] ?? malformed();
    const [offset, size] = [this.readVarint(), this.readVarint()];
    const flags = this.version < VIEW_FLAGS_VERSION ? 0 : this.readVarint();
    if (offset + size > buffer.byteLength) malformed();
    const view = new type(
      buffer,
      offset,
      flags & VIEW_TRACKS_LENGTH ? undefined : size / (type.BYTES_PER_ELEMENT ?? 1),
    );
    this.objects.push(view);
    return view;
  }

  #readObject(tag: number, id: number): unknown {
    switch (tag) {
      case Tag.date:
        return new Date(this.readDouble());
      case Tag.numberObject:
        return Object(this.readDouble());
      case Tag.trueObject:
      case Tag.falseObject:
        return Object(tag === Tag.trueObject);
      case Tag.bigIntObject:
        return Object(this.#readBigInt());
      case Tag.stringObject:
        return Object(this.#readString());
      case Tag.regExp: {
        const [source, bits] = [this.#readString(), this.readVarint()];
        return new RegExp(source, [...REGEXP_FLAGS].filter((_, bit) => bits & (1 << bit)).join(""));
      }
      case Tag.map: {
        const map = (this.objects[id] = new Map());
        while (!this.#isAtEnd(Tag.mapEnd)) map.set(readValue(this), readValue(this));
        return map;
      }
      case Tag.set: {
        const set = (this.objects[id] = new Set());
        while (!this.#isAtEnd(Tag.setEnd)) set.add(readValue(this));
        return set;
      }
      case Tag.error:
        return this.#readError(id);
      case Tag.buffer:
        return this.readBytes(this.readVarint()).slice().buffer;
      case Tag.resizableBuffer: {
        const [size, maxByteLength] = [this.readVarint(), this.readVarint()];
        const contents = this.readBytes(size);
        const buffer = new ArrayBuffer(size, { maxByteLength });
        new Uint8Array(buffer).set(contents);
        return buffer;
      }
      case Tag.transferredBuffer:
      case Tag.sharedBuffer:
        return this.#hooks.bufferWithId(this.readVarint()) ?? malformed();
      case Tag.hostObject:
        return this.#hooks.readHostObject();
      default:
        return malformed();
    }
  }

  /** If the closing tag is next, also passes it and the count that follows. */
  #isAtEnd(tag: number): boolean {
    if (this.bytes[this.position] !== tag) return false;
    this.position++;
    this.readVarint();
    return true;
  }

  #readString(): string {
    const text = readValue(this);
    return typeof text === "string" ? text : malformed();
  }

  #readBigInt(): bigint {
    const header = this.readVarint();
    const magnitude = BigInt(
      `0x0${this.readBytes(Math.floor(header / 2))
        .toReversed()
        .toHex()}`,
    );
    return header % 2 === 1 ? -magnitude : magnitude;
  }

  #readError(id: number): Error {
    const Type = ERROR_TYPES[String.fromCharCode(this.bytes[this.position])];
    if (Type) this.position++;
    const error = (this.objects[id] = new (Type ?? Error)());
    error.stack = undefined;
    for (let tag = this.readByte(); tag !== ErrorTag.end; tag = this.readByte()) {
      if (tag === ErrorTag.stack) error.stack = this.#readString();
      else if (tag === ErrorTag.message) defineHidden(error, { message: this.#readString() });
      else if (tag === ErrorTag.cause) defineHidden(error, { cause: readValue(this) });
      else malformed();
    }
    return error;
  }
}
