// `createHook` and the ids of asynchronous operations. Promises are not operations here: their
// callbacks count as part of the operation that chained them.

import { currentFrame, type Observer, observeOperations, type Operation } from "internal/async_context";
import { defineError } from "internal/errors";
import { describeFatal } from "internal/process/fatal_report";
import { process } from "internal/process/object";
import { writeStandard } from "internal/process/stdio";
import { setImmediate } from "internal/timers";

export const ERR_ASYNC_CALLBACK = defineError(
  "ERR_ASYNC_CALLBACK",
  TypeError,
  (name: string) => `${name} must be a function`,
);

const EVENTS = ["init", "before", "after", "destroy", "promiseResolve"] as const;
type Callbacks = Partial<Record<(typeof EVENTS)[number], Function>>;

const TOP_LEVEL: Operation = { asyncId: 1, triggerAsyncId: 0, resource: {} };

let lastId = TOP_LEVEL.asyncId;
let enabled = new Map<AsyncHook, Callbacks>();
let ended: number[] = [];
let isFlushing = false;

export const currentOperation = (): Operation => currentFrame()?.operation ?? TOP_LEVEL;
export const hasEnabledHooks = (): boolean => enabled.size > 0;

function emit(event: keyof Callbacks, ...args: unknown[]): void {
  try {
    for (const [hook, callbacks] of enabled) callbacks[event]?.apply(hook, args);
  } catch (error) {
    // No handler may see this: it would run inside the hooks that have just failed.
    writeStandard(2, describeFatal(error));
    process.exit(1);
  }
}

function flushEnded(): void {
  const ids = ended;
  ended = [];
  for (const id of ids) emit("destroy", id);
}

export function beginOperation(type: string, resource: object, triggerAsyncId = currentOperation().asyncId): Operation {
  const operation = { asyncId: ++lastId, triggerAsyncId, resource };
  if (enabled.size > 0 && !isFlushing) emit("init", operation.asyncId, type, triggerAsyncId, resource);
  return operation;
}

/** Our own immediate is hidden from the hooks, or each flush would ask for another. */
const HIDDEN: Operation = { asyncId: 0, triggerAsyncId: 0, resource: {} };

export const observer: Observer = {
  begin: (type, resource) => (isFlushing ? HIDDEN : beginOperation(type, resource)),
  before: (operation) => void (operation !== HIDDEN && emit("before", operation.asyncId)),
  after: (operation) => void (operation !== HIDDEN && emit("after", operation.asyncId)),
  end(operation) {
    if (operation === HIDDEN || enabled.size === 0 || ended.push(operation.asyncId) > 1) return;
    isFlushing = true;
    setImmediate(flushEnded);
    isFlushing = false;
  },
};

export class AsyncHook {
  readonly #callbacks: Callbacks = {};

  constructor(callbacks: Record<string, unknown>) {
    for (const event of EVENTS) {
      const callback = callbacks[event];
      if (callback !== undefined && typeof callback !== "function") throw new ERR_ASYNC_CALLBACK(`hook.${event}`);
      this.#callbacks[event] = callback;
    }
  }

  // Both replace the map, so that an event under way reaches the hooks that it began with.
  enable(): this {
    observeOperations(observer);
    enabled = new Map(enabled).set(this, this.#callbacks);
    return this;
  }

  disable(): this {
    enabled = new Map(enabled);
    enabled.delete(this);
    return this;
  }
}
