import { collectGarbage } from "binding:engine";
import { kInternal, PerformanceNodeEntry } from "internal/perf/entry";
import { notifyObservers } from "internal/perf/observer";
import { elapsed } from "internal/process/clock";

export const GC_MAJOR = 4;
export const GC_FORCED = 4;

/** The collections that a program asks for are the only ones that observers hear of. */
export function collectAndReport(): void {
  const startTime = elapsed();
  collectGarbage();
  const detail = { kind: GC_MAJOR, flags: GC_FORCED };
  const fields = { name: "gc", entryType: "gc", startTime, duration: elapsed() - startTime, detail };
  notifyObservers(Object.assign(new PerformanceNodeEntry(kInternal, fields), detail));
}
