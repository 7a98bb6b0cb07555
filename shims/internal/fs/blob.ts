import * as binding from "binding:fs";
import { close } from "binding:pipes";
import { ERR_INVALID_ARG_VALUE } from "internal/errors";
import { toPath } from "internal/fs/arguments";
import { constants } from "internal/fs/constants";
import { lastStats, typeOf } from "internal/fs/stats";
import { resolve } from "internal/path/posix";
import { assertObject, assertString } from "internal/validate";
import { type Blob, lazyBlob } from "internal/web/blob";
import { DOMException } from "internal/web/dom_exception";

/** A blob that reads the file on demand, and refuses to once the file has changed. */
export function openAsBlob(given: unknown, options: unknown = {}): Promise<Blob> {
  assertObject(options, "options");
  const type = options.type || "";
  assertString(type, "options.type");
  const path = resolve(toPath(given));
  if (typeOf(path, true) < 0)
    throw Object.assign(new ERR_INVALID_ARG_VALUE("path", path), { message: "Unable to open file as blob" });
  const { size, mtimeMs } = lastStats();

  function read(start: number, end: number): Uint8Array {
    const bytes = new Uint8Array(end - start);
    const fd = binding.open(path, constants.O_RDONLY, 0);
    const isUnchanged = fd >= 0 && typeOf(fd, true) > 0 && lastStats().size === size && lastStats().mtimeMs === mtimeMs;
    let filled = 0;
    for (let count = Number(isUnchanged); count > 0 && filled < bytes.length; filled += count) {
      count = binding.read(fd, bytes, filled, bytes.length - filled, start + filled);
    }
    if (fd >= 0) close(fd);
    if (!isUnchanged || filled < bytes.length) throw new DOMException("The blob could not be read", "NotReadableError");
    return bytes;
  }
  return Promise.resolve(lazyBlob(size, read, type));
}
