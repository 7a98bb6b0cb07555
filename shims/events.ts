import { addAbortListener } from "internal/events/abort";
import { captureRejectionSymbol, errorMonitor, EventEmitter, type EventName } from "internal/events/emitter";
import { on, once } from "internal/events/waiting";

export { addAbortListener, EventEmitter, on, once };

function listenerCount(emitter: EventEmitter, type: EventName): number {
  const count =
    typeof emitter.listenerCount === "function" ? emitter.listenerCount : EventEmitter.prototype.listenerCount;
  return count.call(emitter, type);
}

Object.assign(EventEmitter, {
  addAbortListener,
  once,
  on,
  listenerCount,
  EventEmitter,
  usingDomains: false,
  captureRejectionSymbol,
  errorMonitor,
});

export default EventEmitter;
