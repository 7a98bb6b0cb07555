import * as binding from "binding:zlib";
import { ERR_INVALID_ARG_TYPE } from "internal/errors";
import { es5Class } from "internal/es5_class";
import { warnDeprecated } from "internal/util/deprecate";
import { assertUint32 } from "internal/validate";
import { codes, constants } from "internal/zlib/constants";
import type { Options } from "internal/zlib/formats";
import { callbackForm, type Engine, syncForm } from "internal/zlib/one_shot";
import { ZlibStream } from "internal/zlib/stream";

const MODES = {
  Deflate: constants.DEFLATE,
  Inflate: constants.INFLATE,
  Gzip: constants.GZIP,
  Gunzip: constants.GUNZIP,
  DeflateRaw: constants.DEFLATERAW,
  InflateRaw: constants.INFLATERAW,
  Unzip: constants.UNZIP,
  BrotliCompress: constants.BROTLI_ENCODE,
  BrotliDecompress: constants.BROTLI_DECODE,
  ZstdCompress: constants.ZSTD_COMPRESS,
  ZstdDecompress: constants.ZSTD_DECOMPRESS,
};

type Name = keyof typeof MODES;
type Exports = Record<Name, Engine> &
  Record<`create${Name}`, (options?: Options) => ZlibStream> &
  Record<Uncapitalize<Name>, ReturnType<typeof callbackForm>> &
  Record<`${Uncapitalize<Name>}Sync`, ReturnType<typeof syncForm>>;

function crc32(data: unknown, start: unknown = 0): number {
  if (typeof data !== "string" && !ArrayBuffer.isView(data)) {
    throw new ERR_INVALID_ARG_TYPE("data", ["Buffer", "TypedArray", "DataView", "string"], data);
  }
  assertUint32(start, "value");
  return binding.crc32(data, start) >>> 0;
}

const zlib = { crc32 } as Exports & { crc32: typeof crc32; constants: typeof constants; codes: typeof codes };
const fixed = (value: unknown, enumerable = true): PropertyDescriptor => ({ value, enumerable });

for (const [name, mode] of Object.entries(MODES)) {
  const Class: Engine = es5Class(class extends ZlibStream {}, function (options?: Options): unknown {
    if ((this as unknown) instanceof Class) return ZlibStream.call(this, options, mode);
    warnDeprecated(`Instantiating ${name} without the 'new' keyword has been deprecated.`, "DEP0184");
    return new Class(options);
  });
  Object.defineProperty(Class, "name", { value: name });
  const verb = name[0].toLowerCase() + name.slice(1);
  Object.assign(zlib, { [name]: Class, [verb]: callbackForm(Class), [`${verb}Sync`]: syncForm(Class) });
  Object.defineProperty(zlib, `create${name}`, {
    ...fixed((options?: Options) => new Class(options)),
    configurable: true,
  });
}

Object.defineProperties(zlib, { constants: fixed(constants), codes: fixed(codes) });
for (const [name, value] of Object.entries(constants)) {
  if (!name.startsWith("BROTLI")) Object.defineProperty(zlib, name, fixed(value, false));
}

export default zlib;
