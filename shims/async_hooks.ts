import { observeOperations, type Operation } from "internal/async_context";
import { AsyncHook, currentOperation, observer } from "internal/async_hooks/hooks";
import { AsyncResource } from "internal/async_hooks/resource";
import { AsyncLocalStorage } from "internal/async_hooks/storage";

/** Operations are numbered only once a program has asked about them. */
function observed(): Operation {
  observeOperations(observer);
  return currentOperation();
}

const TYPES = ["NONE", "FSEVENTWRAP", "FSREQCALLBACK", "PIPEWRAP", "PROCESSWRAP", "SIGNALWRAP", "TCPWRAP", "TTYWRAP"];

export default {
  AsyncLocalStorage,
  createHook: (callbacks: Record<string, unknown>): AsyncHook => new AsyncHook(callbacks),
  executionAsyncId: (): number => observed().asyncId,
  triggerAsyncId: (): number => observed().triggerAsyncId,
  executionAsyncResource: (): object => observed().resource,
  asyncWrapProviders: Object.freeze({ __proto__: null, ...Object.fromEntries(TYPES.map((type, id) => [type, id])) }),
  AsyncResource,
};
