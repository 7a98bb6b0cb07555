// Time zones: those that `Intl` is given, and the local one that `TZ` selects.

import { setLocalZone, zoneOffsets, zoneSpelling } from "binding:intl";
import { env, onVariableChange } from "internal/process/env";
import { onStart } from "internal/startup";

export interface TimeZone {
  name: string;
  /** Seconds ahead of UTC, at a time in seconds since the epoch. */
  offsetAt(epochSeconds: number): number;
}

const UTC: TimeZone = { name: "UTC", offsetAt: () => 0 };
const UTC_ALIAS = /^(?:Etc\/)?(?:UTC|UCT|GMT(?:[+-]?0)?|Greenwich|Universal|Zulu)$/;

export function timeZoneNamed(given: string): TimeZone {
  const [, sign, hours, minutes = "00"] = /^([+-])([01]\d|2[0-3])(?::?([0-5]\d))?$/.exec(given) ?? [];
  if (sign) {
    const offset = (sign === "-" ? -60 : 60) * (Number(hours) * 60 + Number(minutes));
    return { name: `${offset < 0 ? "-" : "+"}${hours}:${minutes}`, offsetAt: () => offset };
  }
  const name = zoneSpelling(given);
  const offsetAt = name && zoneOffsets(name);
  if (!offsetAt) throw new RangeError(`Invalid time zone specified: ${given}`);
  return UTC_ALIAS.test(name) ? UTC : { name, offsetAt };
}

const configuredName = (): string | undefined => env.TZ?.replace(/^:/, "");

let local: TimeZone | undefined;

export function localTimeZone(): TimeZone {
  if (local) return local;
  const name = configuredName();
  if (name && zoneSpelling(name)) return (local = timeZoneNamed(name));
  const offsetAt = name && zoneOffsets(name);
  return (local = offsetAt ? { name: "Etc/Unknown", offsetAt } : UTC);
}

function applyLocalZone(): void {
  local = undefined;
  setLocalZone(configuredName());
}

onVariableChange("TZ", applyLocalZone);
onStart(() => {
  if (env.TZ !== undefined) applyLocalZone();
});
