import { queueMicrotask } from "internal/ticks";
import { clearImmediate, clearInterval, clearTimeout, setImmediate, setInterval, setTimeout } from "internal/timers";
import process from "process";

Object.defineProperty(globalThis, Symbol.toStringTag, { value: "global", configurable: true });

let current: unknown = process;
Object.defineProperty(globalThis, "process", {
  get: () => current,
  set(value: unknown) {
    current = value;
  },
  configurable: true,
});

// The engine has this, and V8 does not.
Reflect.deleteProperty(globalThis, "InternalError");
// Deleted first, so that it is enumerable unlike the engine's own.
Reflect.deleteProperty(globalThis, "queueMicrotask");
Object.assign(globalThis, {
  global: globalThis,
  clearImmediate,
  setImmediate,
  clearInterval,
  clearTimeout,
  setInterval,
  setTimeout,
  queueMicrotask,
});
