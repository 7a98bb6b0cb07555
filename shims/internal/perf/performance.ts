// The `performance` object.

import { defineHidden, shapeAsWebInterface } from "internal/define";
import { ERR_ILLEGAL_CONSTRUCTOR, ERR_INVALID_ARG_TYPE, ERR_INVALID_THIS, ERR_MISSING_ARGS } from "internal/errors";
import { kInternal, type PerformanceEntry, PerformanceNodeEntry, selectEntries } from "internal/perf/entry";
import { RecordableHistogram } from "internal/perf/histogram";
import { eventLoopUtilization, nodeTiming } from "internal/perf/loop_timing";
import { notifyObservers, timeline } from "internal/perf/observer";
import { resourceEntry, type TimingInfo } from "internal/perf/resource_timing";
import { clearMarks, mark, measure } from "internal/perf/user_timing";
import { elapsed, timeOrigin } from "internal/process/clock";
import { setImmediate } from "internal/timers";
import { inspect, inspectFields, type InspectOptions } from "internal/util/inspect";
import { assertFunction, assertObject } from "internal/validate";
import { Event } from "internal/web/event";
import { defineEventHandler, EventTarget } from "internal/web/event_target";

const BUFFER_FULL = "resourcetimingbufferfull";

let resourceLimit = 250;
/** Resource entries that did not fit, until listeners have had a chance to make room. */
const overflow: PerformanceEntry[] = [];

const allEntries = (): PerformanceEntry[] => Object.values(timeline).flat();

function check(receiver: unknown): void {
  if (receiver !== performance && !(receiver instanceof Performance)) throw new ERR_INVALID_THIS("Performance");
}

export class Performance extends EventTarget {
  constructor(key: unknown = undefined) {
    if (key !== kInternal) throw new ERR_ILLEGAL_CONSTRUCTOR();
    super();
  }

  now(): number {
    check(this);
    return elapsed();
  }

  get timeOrigin(): number {
    check(this);
    return timeOrigin();
  }

  mark(name: string, options: object | undefined = undefined): PerformanceEntry {
    check(this);
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("name");
    return mark(name, options);
  }

  measure(name: string, startOrOptions: unknown = {}, endMark: unknown = undefined): PerformanceEntry {
    check(this);
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("name");
    return measure(name, startOrOptions, endMark);
  }

  clearMarks(name: string | undefined = undefined): void {
    check(this);
    clearMarks(name);
  }

  clearMeasures(name: string | undefined = undefined): void {
    check(this);
    timeline.measure = timeline.measure.filter((entry) => name !== undefined && entry.name !== `${name}`);
  }

  clearResourceTimings(name: string | undefined = undefined): void {
    check(this);
    timeline.resource = timeline.resource.filter((entry) => name !== undefined && entry.name !== `${name}`);
  }

  setResourceTimingBufferSize(maxSize: number): void {
    check(this);
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("maxSize");
    resourceLimit = Number.isFinite(maxSize) ? Math.trunc(maxSize) : 0;
  }

  getEntries(): PerformanceEntry[] {
    check(this);
    return selectEntries(allEntries());
  }

  getEntriesByName(name: string, type: string | undefined = undefined): PerformanceEntry[] {
    check(this);
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("name");
    return selectEntries(allEntries(), `${name}`, type === undefined ? undefined : `${type}`);
  }

  getEntriesByType(type: string): PerformanceEntry[] {
    check(this);
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("type");
    return selectEntries(allEntries(), undefined, `${type}`);
  }

  toJSON(): object {
    return { nodeTiming, timeOrigin: this.timeOrigin, eventLoopUtilization: eventLoopUtilization() };
  }

  override [inspect.custom](depth: number, options: InspectOptions): string {
    return inspectFields("Performance", { nodeTiming, timeOrigin: this.timeOrigin }, depth, options);
  }
}

export const performance = new Performance(kInternal);

function drainOverflow(): void {
  while (overflow.length > 0) {
    if (timeline.resource.length >= resourceLimit) performance.dispatchEvent(new Event(BUFFER_FULL));
    const room = resourceLimit - timeline.resource.length;
    if (room <= 0) overflow.length = 0;
    timeline.resource.push(...overflow.splice(0, room));
  }
}

function markResourceTiming(
  timing: TimingInfo,
  url: string,
  initiatorType: string,
  _global: object,
  cacheMode: string,
  _body?: object,
  responseStatus?: number,
  deliveryType?: string,
): PerformanceEntry {
  const entry = resourceEntry(timing, { url, initiatorType, cacheMode, responseStatus, deliveryType });
  if (timeline.resource.length < resourceLimit && overflow.length === 0) timeline.resource.push(entry);
  else if (overflow.push(entry) === 1) setImmediate(drainOverflow);
  notifyObservers(entry);
  return entry;
}

export function timerify(original: unknown, options: unknown = {}): Function {
  assertFunction(original, "fn");
  assertObject(options, "options");
  const { histogram } = options;
  if (histogram !== undefined && !(histogram instanceof RecordableHistogram)) {
    throw new ERR_INVALID_ARG_TYPE("options.histogram", "RecordableHistogram", histogram);
  }
  const { name, length } = original;
  const report = (startTime: number, args: unknown[]): void => {
    const duration = elapsed() - startTime;
    histogram?.record(Math.max(Math.ceil(duration * 1e6), 1));
    notifyObservers(
      Object.assign(
        new PerformanceNodeEntry(kInternal, { name, entryType: "function", startTime, duration, detail: args }),
        args,
      ),
    );
  };
  function timerified(this: unknown, ...args: unknown[]): unknown {
    const startTime = elapsed();
    const result = new.target
      ? Reflect.construct(original as Function, args)
      : Reflect.apply(original as Function, this, args);
    if (!new.target && typeof result?.finally === "function") return result.finally(() => report(startTime, args));
    report(startTime, args);
    return result;
  }
  return Object.defineProperties(timerified, {
    name: { value: `timerified ${name}`, enumerable: true },
    length: { value: length, enumerable: true },
  });
}

defineEventHandler(Performance.prototype, BUFFER_FULL);
shapeAsWebInterface(Performance);
defineHidden(Performance.prototype, { eventLoopUtilization, nodeTiming, markResourceTiming, timerify });
