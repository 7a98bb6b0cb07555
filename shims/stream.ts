import { asBuffer } from "internal/buffer";
import { compose } from "internal/stream/compose";
import { Duplex } from "internal/stream/duplex";
import { duplexFrom } from "internal/stream/duplex_from";
import { addAbortSignal, finished } from "internal/stream/finished";
import { from } from "internal/stream/from";
import { Stream } from "internal/stream/legacy";
import { destroyAny } from "internal/stream/lifecycle";
import { operators } from "internal/stream/operators";
import { duplexPair } from "internal/stream/pair";
import { pipeline } from "internal/stream/pipeline";
import { isDestroyed, isDisturbed, isErrored, isReadable, isWritable } from "internal/stream/probe";
import { Readable } from "internal/stream/readable";
import { getDefaultHighWaterMark, setDefaultHighWaterMark } from "internal/stream/state";
import { PassThrough, Transform } from "internal/stream/transform";
import { Writable } from "internal/stream/writable";
import { defineHidden } from "internal/define";
import { kCustomPromisify } from "internal/util/promisify";
import { isUint8Array } from "internal/util/types";
import { duplexFromWeb, readableFromWeb, writableFromWeb } from "internal/webstream/from_web";
import { duplexToWeb, readableToWeb, writableToWeb } from "internal/webstream/to_web";
import promises from "stream/promises";

export { Duplex, finished, PassThrough, pipeline, Readable, Stream, Transform, Writable };

// These are built on the classes, which therefore cannot import them.
defineHidden(Readable.prototype, operators);
Object.assign(Readable, { from, fromWeb: readableFromWeb, toWeb: readableToWeb });
Object.assign(Writable, { fromWeb: writableFromWeb, toWeb: writableToWeb });
Object.assign(Duplex, { fromWeb: duplexFromWeb, toWeb: duplexToWeb, from: (body: unknown) => duplexFrom(body) });
Object.assign(pipeline, { [kCustomPromisify]: promises.pipeline });
Object.assign(finished, { [kCustomPromisify]: promises.finished });

export default Object.assign(Stream, {
  isDestroyed,
  isDisturbed,
  isErrored,
  isReadable,
  isWritable,
  Readable,
  Writable,
  Duplex,
  Transform,
  PassThrough,
  duplexPair,
  pipeline,
  addAbortSignal,
  finished,
  destroy: destroyAny,
  compose,
  setDefaultHighWaterMark,
  getDefaultHighWaterMark,
  promises,
  Stream,
  _isArrayBufferView: ArrayBuffer.isView,
  _isUint8Array: isUint8Array,
  _uint8ArrayToBuffer: asBuffer,
});
