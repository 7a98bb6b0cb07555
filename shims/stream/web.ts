import { ReadableByteStreamController, ReadableStreamBYOBRequest } from "internal/webstream/byte_source";
import { CompressionStream, DecompressionStream } from "internal/webstream/compression";
import { ReadableStreamDefaultController } from "internal/webstream/default_source";
import { ReadableStream } from "internal/webstream/readable";
import { ReadableStreamBYOBReader, ReadableStreamDefaultReader } from "internal/webstream/readers";
import { WritableStreamDefaultController } from "internal/webstream/sink";
import { ByteLengthQueuingStrategy, CountQueuingStrategy } from "internal/webstream/strategies";
import { TextDecoderStream, TextEncoderStream } from "internal/webstream/text";
import { TransformStream, TransformStreamDefaultController } from "internal/webstream/transform";
import { WritableStream, WritableStreamDefaultWriter } from "internal/webstream/writable";

export default {
  ReadableStream,
  ReadableStreamDefaultReader,
  ReadableStreamBYOBReader,
  ReadableStreamBYOBRequest,
  ReadableByteStreamController,
  ReadableStreamDefaultController,
  TransformStream,
  TransformStreamDefaultController,
  WritableStream,
  WritableStreamDefaultWriter,
  WritableStreamDefaultController,
  ByteLengthQueuingStrategy,
  CountQueuingStrategy,
  TextEncoderStream,
  TextDecoderStream,
  CompressionStream,
  DecompressionStream,
};
