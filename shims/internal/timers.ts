export { clearImmediate, Immediate, setImmediate } from "internal/timers/immediate";
export { clearInterval, clearTimeout, setInterval, setTimeout, Timeout, TIMEOUT_MAX } from "internal/timers/timeout";
