// The functions of `events` that take an emitter or an `EventTarget`.

import { ERR_INVALID_ARG_TYPE } from "internal/errors";
import { EventEmitter, type EventName } from "internal/events/emitter";
import { assertNumber } from "internal/validate";
import { isEventTarget, listenersOf, registryOf } from "internal/web/event_target";

const SOURCE_TYPES = ["EventEmitter", "EventTarget"];

export function getEventListeners(source: EventEmitter, type: EventName): unknown[] {
  if (typeof source?.listeners === "function") return source.listeners(type);
  if (!isEventTarget(source)) throw new ERR_INVALID_ARG_TYPE("emitter", SOURCE_TYPES, source);
  return listenersOf(source, type as string).map((listener) => listener.callback);
}

export function listenerCount(source: EventEmitter, type: EventName): number {
  return typeof source?.listenerCount === "function"
    ? source.listenerCount(type)
    : getEventListeners(source, type).length;
}

export function getMaxListeners(source: EventEmitter): number {
  if (typeof source?.getMaxListeners === "function") return source.getMaxListeners();
  if (!isEventTarget(source)) throw new ERR_INVALID_ARG_TYPE("emitter", SOURCE_TYPES, source);
  return registryOf(source).maxListeners ?? EventEmitter.defaultMaxListeners;
}

export function setMaxListeners(limit: unknown = EventEmitter.defaultMaxListeners, ...sources: unknown[]): void {
  assertNumber(limit, "setMaxListeners", 0);
  if (sources.length === 0) EventEmitter.defaultMaxListeners = limit;
  for (const source of sources) {
    if (isEventTarget(source)) Object.assign(registryOf(source), { maxListeners: limit, hasWarned: false });
    else if (typeof (source as EventEmitter)?.setMaxListeners === "function")
      (source as EventEmitter).setMaxListeners(limit);
    else throw new ERR_INVALID_ARG_TYPE("eventTargets", SOURCE_TYPES, source);
  }
}
