import { PerformanceEntry, PerformanceMeasure } from "internal/perf/entry";
import { GC_FORCED, GC_MAJOR } from "internal/perf/gc";
import { createHistogram, monitorEventLoopDelay } from "internal/perf/histogram";
import { eventLoopUtilization } from "internal/perf/loop_timing";
import { PerformanceObserver, PerformanceObserverEntryList } from "internal/perf/observer";
import { Performance, performance, timerify } from "internal/perf/performance";
import { PerformanceResourceTiming } from "internal/perf/resource_timing";
import { PerformanceMark } from "internal/perf/user_timing";

export const classes = {
  Performance,
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  PerformanceObserver,
  PerformanceObserverEntryList,
  PerformanceResourceTiming,
};

export default {
  ...classes,
  monitorEventLoopDelay,
  eventLoopUtilization,
  timerify,
  createHistogram,
  performance,
  constants: {
    NODE_PERFORMANCE_GC_MAJOR: GC_MAJOR,
    NODE_PERFORMANCE_GC_MINOR: 1,
    NODE_PERFORMANCE_GC_INCREMENTAL: 8,
    NODE_PERFORMANCE_GC_WEAKCB: 16,
    NODE_PERFORMANCE_GC_FLAGS_NO: 0,
    NODE_PERFORMANCE_GC_FLAGS_CONSTRUCT_RETAINED: 2,
    NODE_PERFORMANCE_GC_FLAGS_FORCED: GC_FORCED,
    NODE_PERFORMANCE_GC_FLAGS_SYNCHRONOUS_PHANTOM_PROCESSING: 8,
    NODE_PERFORMANCE_GC_FLAGS_ALL_AVAILABLE_GARBAGE: 16,
    NODE_PERFORMANCE_GC_FLAGS_ALL_EXTERNAL_MEMORY: 32,
    NODE_PERFORMANCE_GC_FLAGS_SCHEDULE_IDLE: 64,
  },
};
