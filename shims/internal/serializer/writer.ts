import { copy, writeFloat } from "binding:buffer";
import { type Sink, writeValues } from "binding:serializer";
import { kindOf, peekEntries } from "binding:types";
import {
  ERROR_TYPES,
  ErrorTag,
  REGEXP_FLAGS,
  Tag,
  VERSION,
  VIEW_IS_RESIZABLE,
  VIEW_TRACKS_LENGTH,
  VIEW_TYPES,
} from "internal/serializer/format";
import { env } from "internal/process/env";
import { hostTypeOf, kHostType } from "internal/serializer/host";
import { className } from "internal/util/inspect/naming";
import { dateValue, functionSource, isDetached, objectToString, plainRegExp, unbox } from "internal/util/intrinsics";

export interface WriterHooks {
  cloneError(message: string): unknown;
  /** Writes whatever the reader's hook will need. */
  writeHostObject(value: object): void;
  sharedBufferId(buffer: SharedArrayBuffer): number;
}

export function describeUncloneable(value: unknown): string {
  if (typeof value === "function") return functionSource(value);
  if (typeof value === "symbol") return value.toString();
  const kind = kindOf(value);
  if (kind === "Generator" || kind === "Module" || kind?.endsWith("Iterator")) return objectToString(value);
  return `#<${(kind !== "Proxy" && className(value as object)) || "Object"}>`;
}

const letterOf = (table: object, name: unknown): number | undefined =>
  Object.entries(table)
    .find(([, type]) => type.name === name)?.[0]
    .charCodeAt(0);

const NO_BYTES = new Uint8Array();

export class Writer implements Sink {
  readonly ids = new Map<unknown, number>();
  /** Buffers that travel beside the bytes, each with its number. */
  readonly transferred = new Map<ArrayBufferLike, number>();
  readonly environment: object = env;
  length = 0;
  treatsViewsAsHostObjects = false;
  #bytes = NO_BYTES;
  readonly #hooks: WriterHooks;

  constructor(hooks: WriterHooks) {
    this.#hooks = hooks;
  }

  /** Returns where the new bytes go. */
  #extend(count: number): number {
    const start = this.length;
    this.length += count;
    if (this.length > this.#bytes.length) {
      const grown = new Uint8Array(Math.max(this.length + 32, 2 * start));
      if (start > 0) grown.set(this.#bytes);
      this.#bytes = grown;
    }
    return start;
  }

  /** Takes what has been written. */
  release(): Uint8Array {
    const bytes = this.length === 0 ? new Uint8Array() : new Uint8Array(this.#bytes.buffer.transfer(this.length));
    this.#bytes = NO_BYTES;
    this.length = 0;
    return bytes;
  }

  writeByte(byte: number): void {
    const at = this.#extend(1);
    this.#bytes[at] = byte;
  }

  writeBytes(bytes: ArrayBufferView | ArrayBufferLike): void {
    const at = this.#extend(bytes.byteLength);
    copy(bytes, 0, Infinity, this.#bytes, at);
  }

  writeVarint(number: number): void {
    for (; number >= 0x80; number = Math.floor(number / 0x80)) this.writeByte((number % 0x80) | 0x80);
    this.writeByte(number);
  }

  writeDouble(number: number): void {
    const at = this.#extend(8);
    writeFloat(this.#bytes, at, 8, true, number);
  }

  writeHeader(): void {
    this.writeByte(Tag.version);
    this.writeByte(VERSION);
  }

  writeValue(value: unknown): void {
    writeValues(this, [value], kHostType);
  }

  writeSpecial(value: unknown): void {
    if (typeof value === "bigint") return this.#writeBigInt(Tag.bigInt, value);
    if (ArrayBuffer.isView(value) && !this.treatsViewsAsHostObjects) return this.#writeView(value);
    const kind = kindOf(value);
    const hostType = kind === "Object" || kind === "Error" ? hostTypeOf(value) : undefined;
    const object = value as object;
    if (hostType?.isInstance?.(object) === false) {
      const plain = { ...object };
      this.writeValue(plain);
      this.ids.set(object, this.ids.get(plain) ?? 0).delete(plain);
      return;
    }
    this.ids.set(value, this.ids.size);
    if (!hostType && !ArrayBuffer.isView(value)) return this.#writeBuiltIn(object, kind);
    this.writeByte(Tag.hostObject);
    this.#hooks.writeHostObject(object);
  }

  #writeBuiltIn(object: object, kind: string | undefined): void {
    switch (kind) {
      case "Date":
      case "Number":
        this.writeByte(kind === "Date" ? Tag.date : Tag.numberObject);
        return this.writeDouble(kind === "Date" ? dateValue(object) : (unbox(object, kind) as number));
      case "Boolean":
        return this.writeByte(unbox(object, kind) ? Tag.trueObject : Tag.falseObject);
      case "BigInt":
        return this.#writeBigInt(Tag.bigIntObject, unbox(object, kind) as bigint);
      case "String":
        return this.#writeTagged(Tag.stringObject, unbox(object, kind));
      case "RegExp": {
        const { source, flags } = plainRegExp(object as RegExp);
        this.#writeTagged(Tag.regExp, source);
        return this.writeVarint([...flags].reduce((bits, flag) => bits | (1 << REGEXP_FLAGS.indexOf(flag)), 0));
      }
      case "Map":
      case "Set": {
        const [items] = peekEntries(object);
        this.writeByte(kind === "Map" ? Tag.map : Tag.set);
        writeValues(this, items, kHostType);
        this.writeByte(kind === "Map" ? Tag.mapEnd : Tag.setEnd);
        return this.writeVarint(items.length);
      }
      case "Error":
        return this.#writeError(object as Error);
      case "ArrayBuffer":
        return this.#writeBuffer(object as ArrayBuffer);
      case "SharedArrayBuffer":
        this.writeByte(Tag.sharedBuffer);
        return this.writeVarint(this.#hooks.sharedBufferId(object as SharedArrayBuffer));
      default:
        throw this.#hooks.cloneError(`${describeUncloneable(object)} could not be cloned.`);
    }
  }

  #writeTagged(tag: number, value: unknown): void {
    this.writeByte(tag);
    this.writeValue(value);
  }

  /** The magnitude is whole 64-bit words, least significant byte first. */
  #writeBigInt(tag: number, value: bigint): void {
    const hex = value === 0n ? "" : (value < 0n ? -value : value).toString(16);
    const magnitude = Uint8Array.fromHex(hex.padStart(Math.ceil(hex.length / 16) * 16, "0")).reverse();
    this.writeByte(tag);
    this.writeVarint(magnitude.length * 2 + Number(value < 0n));
    this.writeBytes(magnitude);
  }

  #writeError(error: Error): void {
    const [message, cause] = ["message", "cause"].map((key) => Object.getOwnPropertyDescriptor(error, key));
    const type = letterOf(ERROR_TYPES, `${error.name}`);
    this.writeByte(Tag.error);
    if (type !== undefined) this.writeByte(type);
    if (message && "value" in message) this.#writeTagged(ErrorTag.message, `${message.value}`);
    if (typeof error.stack === "string") this.#writeTagged(ErrorTag.stack, error.stack);
    if (cause && "value" in cause) this.#writeTagged(ErrorTag.cause, cause.value);
    this.writeByte(ErrorTag.end);
  }

  #writeBuffer(buffer: ArrayBuffer): void {
    const id = this.transferred.get(buffer);
    if (id === undefined && isDetached(buffer))
      throw this.#hooks.cloneError("An ArrayBuffer is detached and could not be cloned.");
    this.writeByte(id !== undefined ? Tag.transferredBuffer : buffer.resizable ? Tag.resizableBuffer : Tag.buffer);
    this.writeVarint(id ?? buffer.byteLength);
    if (id !== undefined) return;
    if (buffer.resizable) this.writeVarint(buffer.maxByteLength);
    this.writeBytes(buffer);
  }

  #writeView(view: ArrayBufferView): void {
    const buffer = view.buffer as ArrayBuffer;
    this.writeValue(buffer);
    this.ids.set(view, this.ids.size);
    this.writeByte(Tag.view);
    // The engine does not say whether a view follows its buffer's length. One that reaches the end is taken to.
    const reachesEnd = view.byteOffset + view.byteLength === buffer.byteLength;
    const flags = buffer.resizable ? VIEW_IS_RESIZABLE | (reachesEnd ? VIEW_TRACKS_LENGTH : 0) : 0;
    for (const field of [letterOf(VIEW_TYPES, kindOf(view)) ?? 0, view.byteOffset, view.byteLength, flags])
      this.writeVarint(field);
  }
}
