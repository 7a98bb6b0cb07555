import { addAbortListener } from "internal/events/abort";
import { EventEmitterAsyncResource } from "internal/events/async_resource";
import { captureRejectionSymbol, errorMonitor, EventEmitter } from "internal/events/emitter";
import { getEventListeners, getMaxListeners, listenerCount, setMaxListeners } from "internal/events/listeners";
import { on, once } from "internal/events/waiting";

export { addAbortListener, EventEmitter, on, once };

Object.assign(EventEmitter, {
  addAbortListener,
  once,
  on,
  getEventListeners,
  getMaxListeners,
  setMaxListeners,
  listenerCount,
  EventEmitter,
  EventEmitterAsyncResource,
  usingDomains: false,
  captureRejectionSymbol,
  errorMonitor,
});

export default EventEmitter;
