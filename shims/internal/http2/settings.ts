import { asBuffer, Buffer } from "internal/buffer";
import { ERR_INVALID_ARG_TYPE } from "internal/errors";
import { http2Error, SettingRangeError, SettingTypeError } from "internal/http2/errors";
import { isTypedArray } from "internal/util/types";
import { assertObject, INT32_MAX, UINT32_MAX } from "internal/validate";

export const DEFAULT_WINDOW = 65_535;
export const DEFAULT_FRAME_SIZE = 16_384;

export function getDefaultSettings() {
  return {
    __proto__: null,
    headerTableSize: 4096,
    enablePush: true,
    initialWindowSize: DEFAULT_WINDOW,
    maxFrameSize: DEFAULT_FRAME_SIZE,
    maxConcurrentStreams: UINT32_MAX,
    maxHeaderSize: 65_535,
    maxHeaderListSize: 65_535,
    enableConnectProtocol: false,
  };
}

export type Settings = ReturnType<typeof getDefaultSettings> & { customSettings?: Record<number, number> };

/** Each one's id, and its range unless it is a flag. */
const KNOWN: [name: string, id: number, min?: number, max?: number][] = [
  ["headerTableSize", 1, 0, UINT32_MAX],
  ["enablePush", 2],
  ["maxConcurrentStreams", 3, 0, UINT32_MAX],
  ["initialWindowSize", 4, 0, INT32_MAX],
  ["maxFrameSize", 5, DEFAULT_FRAME_SIZE, 2 ** 24 - 1],
  ["maxHeaderSize", 6, 0, UINT32_MAX],
  ["maxHeaderListSize", 6, 0, UINT32_MAX],
  ["enableConnectProtocol", 8],
];

function checkValue(name: string, value: unknown, min?: number, max?: number): number {
  if (min === undefined && typeof value !== "boolean")
    throw Object.assign(new SettingTypeError(name, value), { actual: value });
  if (min !== undefined && !(typeof value === "number" && value >= min && value <= max!)) {
    throw Object.assign(new SettingRangeError(name, value), { actual: value, min, max });
  }
  return Number(value);
}

export function getPackedSettings(settings: unknown = {}): Buffer {
  assertObject(settings, "settings");
  const values = new Map<number, number>();
  for (const [name, id, min, max] of KNOWN)
    if (settings[name] !== undefined) values.set(id, checkValue(name, settings[name], min, max));
  for (const [id, value] of Object.entries(settings.customSettings ?? {})) {
    values.set(
      checkValue("customSettings:id", Number(id), 0, 0xffff),
      checkValue("customSettings:value", value, 0, UINT32_MAX),
    );
  }
  const packed = Buffer.alloc(6 * values.size);
  for (const [index, [id, value]] of [...values].entries())
    packed.writeUInt32BE(value, packed.writeUInt16BE(id, 6 * index));
  return packed;
}

export function getUnpackedSettings(given: unknown, options?: { validate?: unknown }): Partial<Settings> {
  if (!isTypedArray(given)) throw new ERR_INVALID_ARG_TYPE("buf", ["Buffer", "TypedArray"], given);
  if (given.length % 6 !== 0) throw http2Error("INVALID_PACKED_SETTINGS_LENGTH");
  const packed = asBuffer(Uint8Array.from(given as Uint8Array));
  const settings: Partial<Settings> = {};
  for (let at = 0; at < packed.length; at += 6) {
    const [id, value] = [packed.readUInt16BE(at), packed.readUInt32BE(at + 2)];
    const known = KNOWN.filter((entry) => entry[1] === id);
    for (const [name, , min] of known) Reflect.set(settings, name, min === undefined ? value !== 0 : value);
    if (known.length === 0) (settings.customSettings ??= {})[id] = value;
  }
  if (options?.validate) getPackedSettings(settings);
  return settings;
}
