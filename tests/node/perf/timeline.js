const { createHistogram, PerformanceObserver } = require("node:perf_hooks");

new PerformanceObserver((list) => console.log(list.getEntries())).observe({ entryTypes: ["mark", "measure"] });
performance.mark("end", { startTime: 30, detail: { step: 2 } });
performance.mark("start", { startTime: 10 });
performance.measure("between", "start", "end");
performance.measure("before", { end: "start", duration: 4 });
performance.clearMarks("start");
console.log(performance.getEntries().map(({ name }) => name));
try {
  performance.measure("again", "start");
} catch (error) {
  console.log(error.name, error.message);
}
console.log(Math.abs(performance.timeOrigin + performance.now() - Date.now()) < 1000);

const histogram = createHistogram();
for (const value of [1, 5, 5, 900, 123456, 7654321]) histogram.record(value);
console.log(histogram.min, histogram.max, histogram.mean, histogram.percentile(80), histogram.count);
