// Marks and measures.

import { defineError, ERR_INVALID_ARG_VALUE, ERR_MISSING_ARGS } from "internal/errors";
import { exposeFields, kInternal, PerformanceEntry, PerformanceMeasure } from "internal/perf/entry";
import { MILESTONES } from "internal/perf/loop_timing";
import { notifyObservers, timeline } from "internal/perf/observer";
import { elapsed } from "internal/process/clock";
import { structuredClone } from "internal/serializer/message";
import { assertNumber, assertObject, assertString } from "internal/validate";
import { DOMException } from "internal/web/dom_exception";

const ERR_PERFORMANCE_INVALID_TIMESTAMP = defineError(
  "ERR_PERFORMANCE_INVALID_TIMESTAMP",
  TypeError,
  (time: number) => `${time} is not a valid timestamp`,
);
const ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS = defineError(
  "ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS",
  TypeError,
  (rule: string) => rule,
);

/** When each name was last marked. */
const markTimes = new Map<string, number>();

function checkedName(given: unknown): string {
  const name = `${given}`;
  if (Object.hasOwn(MILESTONES, name)) throw new ERR_INVALID_ARG_VALUE("name", name);
  return name;
}

function checkedTime(time: unknown): number {
  assertNumber(time, "startTime");
  if (time < 0) throw new ERR_PERFORMANCE_INVALID_TIMESTAMP(time);
  return time;
}

export class PerformanceMark extends PerformanceEntry {
  constructor(name: string, options: { startTime?: number; detail?: unknown } | null | undefined = undefined) {
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("name");
    const label = checkedName(name);
    if (options !== undefined && options !== null) assertObject(options, "options");
    const startTime = checkedTime(options?.startTime ?? elapsed());
    super(kInternal, {
      name: label,
      entryType: "mark",
      startTime,
      duration: 0,
      detail: structuredClone(options?.detail ?? null),
    });
  }
}

exposeFields(PerformanceMark, ["detail"]);

export function mark(name: string, options?: object): PerformanceMark {
  const entry = new PerformanceMark(name, options);
  markTimes.set(entry.name, entry.startTime);
  timeline.mark.push(entry);
  notifyObservers(entry);
  return entry;
}

export function clearMarks(name?: unknown): void {
  const label = name === undefined ? undefined : checkedName(name);
  if (label === undefined) markTimes.clear();
  else markTimes.delete(label);
  timeline.mark = timeline.mark.filter((entry) => label !== undefined && entry.name !== label);
}

function timeOf(point: unknown): number | undefined {
  if (point === undefined) return undefined;
  if (typeof point === "number") return checkedTime(point);
  const name = `${point}`;
  const time = Object.hasOwn(MILESTONES, name) ? MILESTONES[name]() : markTimes.get(name);
  if (time === undefined) throw new DOMException(`The "${name}" performance mark has not been set`, "SyntaxError");
  return time;
}

export function measure(name: unknown, startOrOptions: unknown, endMark: unknown): PerformanceMeasure {
  assertString(name, "name");
  const isOptions = typeof startOrOptions === "object";
  const options = (isOptions ? (startOrOptions ?? {}) : { start: startOrOptions }) as Record<string, unknown>;
  const given = [options.start, options.end, options.duration].map((value) => value !== undefined);
  if (isOptions && (given[0] || given[1]) && endMark !== undefined)
    throw new ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS("endMark must not be specified");
  if (given.every(Boolean)) {
    throw new ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS(
      "Must not have options.start, options.end, and options.duration specified",
    );
  }
  const [start, duration] = [timeOf(options.start), timeOf(options.duration)];
  const end =
    timeOf(endMark ?? options.end) ?? (start !== undefined && duration !== undefined ? start + duration : elapsed());
  const startTime = start ?? (duration === undefined ? 0 : end - duration);
  const detail = structuredClone(options.detail ?? null);
  const entry = new PerformanceMeasure(kInternal, {
    name,
    entryType: "measure",
    startTime,
    duration: end - startTime,
    detail,
  });
  timeline.measure.push(entry);
  notifyObservers(entry);
  return entry;
}
