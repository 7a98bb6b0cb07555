// The `v8` module's serializers, which subclasses customize through methods that start with an underscore.

import { kindOf } from "binding:types";
import { asBuffer, Buffer } from "internal/buffer";
import { bytesOf } from "internal/buffer/bytes";
import { type ViewType, VIEW_TYPES } from "internal/serializer/format";
import { Reader } from "internal/serializer/reader";
import { describeUncloneable, Writer } from "internal/serializer/writer";
import { inspect } from "internal/util/inspect";
import { isAnyArrayBuffer } from "internal/util/types";

export class Serializer {
  readonly #writer: Writer;
  declare _getDataCloneError: (message: string) => unknown;
  _writeHostObject?(value: object): void;
  _getSharedArrayBufferId?(buffer: SharedArrayBuffer): number;

  constructor() {
    const cloneError = (message: string): unknown => this._getDataCloneError(message);
    const refuse = (value: object): never => {
      throw cloneError(`${describeUncloneable(value)} could not be cloned.`);
    };
    this.#writer = new Writer({
      cloneError,
      writeHostObject: (value) => (this._writeHostObject ?? refuse).call(this, value),
      sharedBufferId: (buffer) => (this._getSharedArrayBufferId ?? refuse).call(this, buffer),
    });
  }

  writeHeader(): void {
    this.#writer.writeHeader();
  }

  writeValue(value: unknown): boolean {
    this.#writer.writeValue(value);
    return true;
  }

  releaseBuffer(): Buffer {
    return asBuffer(this.#writer.release());
  }

  transferArrayBuffer(id: number, buffer: ArrayBuffer): void {
    if (!isAnyArrayBuffer(buffer)) throw new TypeError("arrayBuffer must be an ArrayBuffer");
    this.#writer.transferred.set(buffer, id >>> 0);
  }

  writeUint32(number: number): void {
    this.#writer.writeVarint(number >>> 0);
  }

  writeUint64(high: number, low: number): void {
    let rest = (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
    for (; rest >= 0x80n; rest >>= 7n) this.#writer.writeByte(Number(rest & 0x7fn) | 0x80);
    this.#writer.writeByte(Number(rest));
  }

  writeDouble(number: number): void {
    this.#writer.writeDouble(+number);
  }

  writeRawBytes(source: ArrayBufferView): void {
    if (!ArrayBuffer.isView(source)) throw new TypeError("source must be a TypedArray or a DataView");
    this.#writer.writeBytes(source);
  }

  _setTreatArrayBufferViewsAsHostObjects(isOn: boolean): void {
    this.#writer.treatsViewsAsHostObjects = Boolean(isOn);
  }
}

Serializer.prototype._getDataCloneError = Error;

export class Deserializer {
  readonly buffer: ArrayBufferView;
  readonly #reader: Reader;
  readonly #buffers = new Map<number, ArrayBufferLike>();
  _readHostObject?(): unknown;

  constructor(buffer: ArrayBufferView) {
    if (!ArrayBuffer.isView(buffer)) throw new TypeError("buffer must be a TypedArray or a DataView");
    this.buffer = buffer;
    this.#reader = new Reader(bytesOf(buffer), {
      bufferWithId: (id) => this.#buffers.get(id),
      readHostObject: () => {
        const value = this._readHostObject?.();
        if (Object(value) !== value) throw new TypeError("readHostObject must return an object");
        return value;
      },
    });
  }

  #attempt<T>(name: string, read: (reader: Reader) => T): T {
    try {
      return read(this.#reader);
    } catch {
      throw new Error(`${name}() failed`);
    }
  }

  readHeader(): boolean {
    this.#reader.readHeader();
    return true;
  }

  readValue(): unknown {
    return this.#reader.readValue();
  }

  getWireFormatVersion(): number {
    return this.#reader.version;
  }

  transferArrayBuffer(id: number, buffer: ArrayBufferLike): void {
    if (!isAnyArrayBuffer(buffer)) throw new TypeError("arrayBuffer must be an ArrayBuffer or SharedArrayBuffer");
    this.#buffers.set(id >>> 0, buffer);
  }

  readUint32(): number {
    return this.#attempt("ReadUint32", (reader) => reader.readVarint() >>> 0);
  }

  readUint64(): [high: number, low: number] {
    let number = 0n;
    for (let shift = 0n, byte = 0x80; byte >= 0x80; shift += 7n) {
      byte = this.#attempt("ReadUint64", (reader) => reader.readByte());
      number |= BigInt(byte & 0x7f) << shift;
    }
    return [Number(number >> 32n) >>> 0, Number(number & 0xffffffffn)];
  }

  readDouble(): number {
    return this.#attempt("ReadDouble", (reader) => reader.readDouble());
  }

  readRawBytes(count: number): Buffer {
    return asBuffer(this.#attempt("ReadRawBytes", (reader) => reader.readBytes(count)));
  }
}

/** Node's own numbering of views, which tells a Buffer from a Uint8Array. */
const HOST_VIEWS =
  "Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array Float32Array Float64Array DataView Buffer BigInt64Array BigUint64Array Float16Array".split(
    " ",
  );

/** Writes only the part of a buffer that a view covers. */
export class DefaultSerializer extends Serializer {
  constructor() {
    super();
    this._setTreatArrayBufferViewsAsHostObjects(true);
  }

  override _writeHostObject(value: object): void {
    if (!ArrayBuffer.isView(value)) throw this._getDataCloneError(`Unserializable host object: ${inspect(value)}`);
    this.writeUint32(HOST_VIEWS.indexOf(value.constructor === Buffer ? "Buffer" : (kindOf(value) ?? "")));
    this.writeUint32(value.byteLength);
    this.writeRawBytes(value);
  }
}

export class DefaultDeserializer extends Deserializer {
  override _readHostObject(): unknown {
    const name = HOST_VIEWS[this.readUint32()];
    const bytes = this.readRawBytes(this.readUint32());
    if (name === "Buffer") return bytes;
    const type: ViewType | undefined = Object.values(VIEW_TYPES).find((each) => each.name === name);
    const size = type?.BYTES_PER_ELEMENT ?? 1;
    const aligned = bytes.byteOffset % size === 0 ? bytes : new Uint8Array(bytes);
    return type && new type(aligned.buffer, aligned.byteOffset, bytes.length / size);
  }
}

export function serialize(value: unknown): Buffer {
  const serializer = new DefaultSerializer();
  serializer.writeHeader();
  serializer.writeValue(value);
  return serializer.releaseBuffer();
}

export function deserialize(buffer: ArrayBufferView): unknown {
  const deserializer = new DefaultDeserializer(buffer);
  deserializer.readHeader();
  return deserializer.readValue();
}
