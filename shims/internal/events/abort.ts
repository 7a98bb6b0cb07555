import { ERR_INVALID_ARG_TYPE } from "internal/errors";
import { assertAbortSignal, assertFunction, type SignalLike } from "internal/validate";

/** An option of `addEventListener`: the listener runs even after `stopImmediatePropagation`. */
export const kResistStopPropagation: unique symbol = Symbol.for("nodejs.event_target.resist_stop_propagation");

/** Calls `listener` once when `signal` aborts, or soon if it has. Disposing of the result cancels that. */
export function addAbortListener(signal: SignalLike, listener: () => void): Disposable {
  if (signal === undefined) throw new ERR_INVALID_ARG_TYPE("signal", "AbortSignal", signal);
  assertAbortSignal(signal, "signal");
  assertFunction(listener, "listener");
  if (signal.aborted) void Promise.resolve().then(() => listener());
  else signal.addEventListener("abort", listener, { once: true, [kResistStopPropagation]: true });
  return { [Symbol.dispose]: () => signal.removeEventListener("abort", listener) };
}
