import { shapeAsWebInterface } from "internal/define";
import { ERR_MISSING_OPTION } from "internal/errors";
import { assertObject } from "internal/validate";
import { inspectAs } from "internal/webstream/support";

function markOf(init: unknown): number {
  assertObject(init, "init");
  if (init.highWaterMark === undefined) throw new ERR_MISSING_OPTION("init.highWaterMark");
  return Number(init.highWaterMark);
}

// Methods, so that each is named `size`.
const { size: byteLengthOf } = { size: (chunk: ArrayBufferView): number => chunk.byteLength };
const { size: one } = { size: (): number => 1 };

export class ByteLengthQueuingStrategy {
  #highWaterMark: number;
  #size = byteLengthOf;

  constructor(init: { highWaterMark: number }) {
    this.#highWaterMark = markOf(init);
  }

  get highWaterMark(): number {
    return this.#highWaterMark;
  }

  get size(): typeof byteLengthOf {
    return this.#size;
  }
}

export class CountQueuingStrategy {
  #highWaterMark: number;
  #size = one;

  constructor(init: { highWaterMark: number }) {
    this.#highWaterMark = markOf(init);
  }

  get highWaterMark(): number {
    return this.#highWaterMark;
  }

  get size(): typeof one {
    return this.#size;
  }
}

for (const Strategy of [ByteLengthQueuingStrategy, CountQueuingStrategy]) {
  shapeAsWebInterface(Strategy);
  inspectAs<{ highWaterMark: number }>(Strategy, ({ highWaterMark }) => ({ highWaterMark }));
}
