import { currentFrame, type Frame, type Operation, runInFrame } from "internal/async_context";
import { beginOperation, currentOperation, hasEnabledHooks, observer } from "internal/async_hooks/hooks";
import { defineError } from "internal/errors";
import { assertFunction, assertString } from "internal/validate";

const ERR_ASYNC_TYPE = defineError(
  "ERR_ASYNC_TYPE",
  TypeError,
  (type: string) => `Invalid name for async "type": ${type}`,
);
const ERR_INVALID_ASYNC_ID = defineError(
  "ERR_INVALID_ASYNC_ID",
  RangeError,
  (name: string, id: unknown) => `Invalid ${name} value: ${id}`,
);

type Options = number | { triggerAsyncId?: unknown; requireManualDestroy?: unknown };

export class AsyncResource {
  readonly #frame: NonNullable<Frame> & { operation: Operation };

  constructor(type: unknown, options: Options = {}) {
    assertString(type, "type");
    const given = typeof options === "number" ? options : options.triggerAsyncId;
    const trigger = given === undefined ? currentOperation().asyncId : (given as number);
    if (!Number.isSafeInteger(trigger) || trigger < -1) throw new ERR_INVALID_ASYNC_ID("triggerAsyncId", trigger);
    if (type === "" && hasEnabledHooks()) throw new ERR_ASYNC_TYPE(type);
    this.#frame = { stores: currentFrame()?.stores, operation: beginOperation(type, this, trigger) };
  }

  runInAsyncScope<T>(callback: Function, self?: unknown, ...args: unknown[]): T {
    return runInFrame(this.#frame, callback, self, args);
  }

  emitDestroy(): this {
    observer.end(this.#frame.operation);
    return this;
  }

  asyncId(): number {
    return this.#frame.operation.asyncId;
  }

  triggerAsyncId(): number {
    return this.#frame.operation.triggerAsyncId;
  }

  bind(callback: unknown, self?: unknown): Function {
    assertFunction(callback, "fn");
    const run = (caller: unknown, args: unknown[]): unknown =>
      this.runInAsyncScope(callback, self === undefined ? caller : self, ...args);
    function bound(this: unknown, ...args: unknown[]): unknown {
      return run(this, args);
    }
    return Object.defineProperty(bound, "length", { value: callback.length });
  }

  static bind(callback: unknown, type?: string, self?: unknown): Function {
    assertFunction(callback, "fn");
    return new AsyncResource(type || callback.name || "bound-anonymous-fn").bind(callback, self);
  }
}
