// Histograms that keep a set number of significant figures, in buckets laid out as HdrHistogram's are.

import { ERR_ILLEGAL_CONSTRUCTOR, ERR_INVALID_ARG_TYPE, ERR_OUT_OF_RANGE } from "internal/errors";
import { kInternal } from "internal/perf/entry";
import { elapsed } from "internal/process/clock";
import { defineHostType } from "internal/serializer/host";
import { clearInterval, setInterval, type Timeout } from "internal/timers";
import { inspect, inspectFields, type InspectOptions } from "internal/util/inspect";
import { assertInteger, assertNumber, assertObject } from "internal/validate";

const INT64_MAX = 2n ** 63n - 1n;
const NANOSECONDS_PER_MILLISECOND = 1e6;

interface Samples {
  /** The count for each bucket, by its lowest value. */
  counts: Map<number, number>;
  exceeds: number;
  lowest: number;
  highest: number;
  figures: number;
}

const emptySamples = (lowest = 1, highest = Number.MAX_SAFE_INTEGER, figures = 3): Samples => ({
  counts: new Map(),
  exceeds: 0,
  lowest,
  highest,
  figures,
});

function bucketWidth({ lowest, figures }: Samples, value: number): number {
  const precisionBits = Math.ceil(Math.log2(2 * 10 ** figures));
  return 2 ** Math.max(Math.floor(Math.log2(lowest)), Math.floor(Math.log2(value)) + 1 - precisionBits);
}

function record(samples: Samples, value: number, count = 1): void {
  const bucket = value - (value % bucketWidth(samples, value));
  if (value > samples.highest) samples.exceeds += count;
  else samples.counts.set(bucket, (samples.counts.get(bucket) ?? 0) + count);
}

let samplesOf: (histogram: Histogram) => Samples;

export class Histogram {
  readonly #samples: Samples;

  static {
    samplesOf = (histogram) => histogram.#samples;
  }

  constructor(key: unknown = undefined, samples = emptySamples()) {
    if (key !== kInternal) throw new ERR_ILLEGAL_CONSTRUCTOR();
    this.#samples = samples;
  }

  /** The mean of `weigh` over all samples, each taken at the middle of its bucket. */
  #average(weigh: (value: number) => number): number {
    const middle = (bucket: number): number => bucket + Math.floor(bucketWidth(this.#samples, bucket) / 2);
    return (
      this.#samples.counts.entries().reduce((sum, [bucket, count]) => sum + count * weigh(middle(bucket)), 0) /
      this.count
    );
  }

  get count(): number {
    return this.#samples.counts.values().reduce((sum, count) => sum + count, 0);
  }

  get countBigInt(): bigint {
    return BigInt(this.count);
  }

  get min(): number {
    return this.#samples.counts.keys().reduce((least, bucket) => Math.min(least, bucket), Number(INT64_MAX));
  }

  get minBigInt(): bigint {
    return this.count === 0 ? INT64_MAX : BigInt(this.min);
  }

  get max(): number {
    return this.percentile(100);
  }

  get maxBigInt(): bigint {
    return BigInt(this.max);
  }

  get mean(): number {
    return this.#average((value) => value);
  }

  get stddev(): number {
    const { mean } = this;
    return Math.sqrt(this.#average((value) => (value - mean) ** 2));
  }

  get exceeds(): number {
    return this.#samples.exceeds;
  }

  get exceedsBigInt(): bigint {
    return BigInt(this.exceeds);
  }

  percentile(percentile: number): number {
    assertNumber(percentile, "percentile");
    if (!(percentile > 0 && percentile <= 100)) throw new ERR_OUT_OF_RANGE("percentile", "> 0 && <= 100", percentile);
    let remaining = Math.max(Math.round((percentile / 100) * this.count), 1);
    const found = [...this.#samples.counts].sort(([a], [b]) => a - b).find(([, count]) => (remaining -= count) <= 0);
    return found ? found[0] + bucketWidth(this.#samples, found[0]) - 1 : 0;
  }

  percentileBigInt(percentile: number): bigint {
    return BigInt(this.percentile(percentile));
  }

  /** At 0, 50, 75, 87.5 and so on until the maximum is reached, and then at 100. */
  get percentiles(): Map<number, number> {
    const { max, count } = this;
    const result = new Map<number, number>(count > 0 ? [[0, this.min]] : []);
    for (let rest = 50, value = this.percentile(Number.MIN_VALUE); value < max; rest /= 2) {
      result.set(100 - rest, (value = this.percentile(100 - rest)));
    }
    return result.set(100, max);
  }

  get percentilesBigInt(): Map<number, bigint> {
    return new Map(this.percentiles.entries().map(([percentile, value]) => [percentile, BigInt(value)]));
  }

  reset(): void {
    this.#samples.counts.clear();
    this.#samples.exceeds = 0;
  }

  toJSON(): object {
    const { count, min, max, mean, exceeds, stddev } = this;
    return { count, min, max, mean, exceeds, stddev, percentiles: Object.fromEntries(this.percentiles) };
  }

  [inspect.custom](depth: number | null, options: InspectOptions): string {
    const { min, max, mean, exceeds, stddev, count, percentiles } = this;
    const name = depth !== null && depth < 0 ? this.constructor.name : "Histogram";
    return inspectFields(name, { min, max, mean, exceeds, stddev, count, percentiles }, depth, options);
  }
}

export class RecordableHistogram extends Histogram {
  #previous: number | undefined;

  record(value: number | bigint): void {
    if (typeof value !== "bigint") assertInteger(value, "val", 1);
    else if (value < 1n) throw new ERR_OUT_OF_RANGE("val", ">= 1", value);
    record(samplesOf(this), Number(value));
  }

  recordDelta(): void {
    const now = Math.round(elapsed() * NANOSECONDS_PER_MILLISECOND);
    if (this.#previous !== undefined) record(samplesOf(this), now - this.#previous);
    this.#previous = now;
  }

  add(other: RecordableHistogram): void {
    if (!(other instanceof RecordableHistogram)) throw new ERR_INVALID_ARG_TYPE("other", "RecordableHistogram", other);
    for (const [bucket, count] of Array.from(samplesOf(other).counts)) record(samplesOf(this), bucket, count);
    samplesOf(this).exceeds += other.exceeds;
  }
}

class ELDHistogram extends Histogram {
  readonly #resolution: number;
  #timer: Timeout | undefined;

  constructor(key: unknown, resolution: number) {
    super(key, emptySamples(1000));
    this.#resolution = resolution;
  }

  enable(): boolean {
    if (this.#timer) return false;
    const recorder = new RecordableHistogram(kInternal, samplesOf(this));
    this.#timer = setInterval(() => recorder.recordDelta(), this.#resolution).unref();
    return true;
  }

  disable(): boolean {
    if (!this.#timer) return false;
    clearInterval(this.#timer);
    this.#timer = undefined;
    return true;
  }

  [Symbol.dispose](): void {
    this.disable();
  }
}

for (const Type of [Histogram, RecordableHistogram]) {
  defineHostType(Type.prototype, {
    name: Type.name,
    clone: samplesOf,
    revive: (samples) => new Type(kInternal, samples),
  });
}

export function createHistogram(options: unknown = {}): RecordableHistogram {
  assertObject(options, "options");
  const { lowest = 1, highest = Number.MAX_SAFE_INTEGER, figures = 3 } = options;
  const [least, most] = [lowest, highest].map((bound) =>
    typeof bound === "bigint" ? Math.min(Number(bound), Number.MAX_SAFE_INTEGER) : bound,
  );
  assertInteger(least, "options.lowest", 1);
  assertInteger(most, "options.highest", 2 * least);
  assertInteger(figures, "options.figures", 1, 5);
  return new RecordableHistogram(kInternal, emptySamples(least, most, figures));
}

export function monitorEventLoopDelay(options: unknown = {}): Histogram {
  assertObject(options, "options");
  const { resolution = 10 } = options;
  assertInteger(resolution, "options.resolution", 1);
  return new ELDHistogram(kInternal, resolution);
}
