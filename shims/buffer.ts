import { Buffer } from "internal/buffer";
import { MAX_LENGTH, MAX_STRING_LENGTH } from "internal/buffer/bytes";
import { inspection } from "internal/buffer/methods";
import { atob, btoa, isAscii, isUtf8, transcode } from "internal/buffer/text";
import { deprecate } from "internal/util/deprecate";
import { assertNumber } from "internal/validate";
import { Blob, File, resolveObjectURL } from "internal/web/blob";

export { Blob, Buffer, File };

function SlowBuffer(size: number): Buffer {
  return Buffer.allocUnsafeSlow(size);
}
Object.setPrototypeOf(SlowBuffer, Uint8Array);
Object.setPrototypeOf(SlowBuffer.prototype, Uint8Array.prototype);

export default {
  Buffer,
  SlowBuffer: deprecate(SlowBuffer, "SlowBuffer() is deprecated. Please use Buffer.allocUnsafeSlow()", "DEP0030"),
  transcode,
  isUtf8,
  isAscii,
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: MAX_STRING_LENGTH,
  btoa,
  atob,
  constants: Object.freeze({ MAX_LENGTH, MAX_STRING_LENGTH }),
  get INSPECT_MAX_BYTES(): number {
    return inspection.maxBytes;
  },
  set INSPECT_MAX_BYTES(count: number) {
    assertNumber(count, "INSPECT_MAX_BYTES", 0);
    inspection.maxBytes = count;
  },
  Blob,
  resolveObjectURL,
  File,
};
