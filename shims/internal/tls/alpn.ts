// Lists of application protocols, as names and as ALPN sends them: each name after its length.

import { asBuffer, Buffer } from "internal/buffer";
import { ERR_OUT_OF_RANGE } from "internal/errors";

/** Takes a list of names, or ALPN's wire format. */
export function parseProtocols(given: unknown): (string | Uint8Array)[] {
  if (Array.isArray(given)) {
    const index = given.findIndex((name) => Buffer.byteLength(name) > 255);
    if (index >= 0) {
      const message = `The byte length of the protocol at index ${index} exceeds the maximum length. It must be <= 255. Received ${Buffer.byteLength(given[index])}`;
      throw Object.assign(new ERR_OUT_OF_RANGE("protocols", "<= 255", index), { message });
    }
    return given;
  }
  const names: Uint8Array[] = [];
  const wire = ArrayBuffer.isView(given) ? asBuffer(given) : new Uint8Array();
  for (let at = 0; at < wire.length; at += 1 + wire[at]) names.push(wire.subarray(at + 1, at + 1 + wire[at]));
  return names;
}

export function convertALPNProtocols(given: unknown, out: { ALPNProtocols?: Buffer }): void {
  if (ArrayBuffer.isView(given)) out.ALPNProtocols = Buffer.from(asBuffer(given));
  if (!Array.isArray(given)) return;
  const names = parseProtocols(given).map((name) => Buffer.from(name));
  out.ALPNProtocols = Buffer.concat(names.flatMap((name) => [Uint8Array.of(name.length), name]));
}
