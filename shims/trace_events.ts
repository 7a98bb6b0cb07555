// Tracing is V8's and cannot be switched on.

import { defineError } from "internal/errors";
import { assertObject, assertStringArray } from "internal/validate";

const ERR_TRACE_EVENTS_UNAVAILABLE = defineError("ERR_TRACE_EVENTS_UNAVAILABLE", Error, "Trace events are unavailable");
const ERR_TRACE_EVENTS_CATEGORY_REQUIRED = defineError(
  "ERR_TRACE_EVENTS_CATEGORY_REQUIRED",
  TypeError,
  "At least one category is required",
);

class Tracing {
  readonly enabled = false;
  readonly categories: string;

  constructor(categories: string[]) {
    this.categories = categories.join(",");
  }

  enable(): never {
    throw new ERR_TRACE_EVENTS_UNAVAILABLE();
  }

  disable(): void {}
}

function createTracing(options: unknown): Tracing {
  assertObject(options, "options");
  assertStringArray(options.categories, "options.categories");
  if (options.categories.length === 0) throw new ERR_TRACE_EVENTS_CATEGORY_REQUIRED();
  return new Tracing(options.categories);
}

export default { createTracing, getEnabledCategories: (): undefined => undefined };
