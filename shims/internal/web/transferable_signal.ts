import { defineHostType, type HostType, hostTypeOf, markAs } from "internal/serializer/host";
import { AbortController, type AbortSignal } from "internal/web/abort";

const transferables = {} as AbortSignal;

defineHostType(transferables, {
  name: "AbortSignal",
  transfer: (signal) => signal,
  revive(source) {
    const controller = new AbortController();
    if (source.aborted) controller.abort(source.reason);
    else source.addEventListener("abort", () => controller.abort(source.reason), { once: true });
    return controller.signal;
  },
});

/** Lets the signal be put in a transfer list. The signal that arrives follows it. */
export function markTransferable(signal: AbortSignal): AbortSignal {
  markAs(signal, hostTypeOf(transferables) as HostType);
  return signal;
}
