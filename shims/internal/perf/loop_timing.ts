// When the process passed each milestone, and how busy its event loop has been.

import { PerformanceEntry, kInternal } from "internal/perf/entry";
import { elapsed, loopCounts, loopTimes } from "internal/process/clock";

export interface Utilization {
  idle: number;
  active: number;
  utilization: number;
}

/** Those before the loop were all passed in the snapshot, before this process's time began. */
export const MILESTONES: Record<string, () => number> = {
  nodeStart: () => 0,
  v8Start: () => 0,
  environment: () => 0,
  loopStart: () => loopTimes.start,
  loopExit: () => loopTimes.exit,
  bootstrapComplete: () => 0,
};

class PerformanceNodeTiming extends PerformanceEntry {
  override toJSON() {
    return { ...super.toJSON(), ...this };
  }
}

export const nodeTiming = new PerformanceNodeTiming(kInternal, {
  name: "node",
  entryType: "node",
  startTime: 0,
  duration: 0,
});
for (const [name, get] of Object.entries({ duration: elapsed, ...MILESTONES, idleTime: () => loopTimes.idle })) {
  Object.defineProperty(nodeTiming, name, { get, enumerable: true, configurable: true });
}

Object.defineProperty(nodeTiming, "uvMetricsInfo", {
  get: () => ({ loopCount: loopCounts.turns, events: loopCounts.events, eventsWaiting: loopCounts.lastEvents }),
  configurable: true,
});

/** The time between two earlier results, or since one, or since the loop started. */
export function eventLoopUtilization(first?: Utilization, second?: Utilization): Utilization {
  if (loopTimes.start < 0) return { idle: 0, active: 0, utilization: 0 };
  const current = { idle: loopTimes.idle, active: elapsed() - loopTimes.start - loopTimes.idle };
  const [later, earlier] = first && second ? [first, second] : [current, first];
  const idle = later.idle - (earlier?.idle ?? 0);
  const active = later.active - (earlier?.active ?? 0);
  return { idle, active, utilization: active / (idle + active) };
}
