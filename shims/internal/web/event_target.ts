import { shapeAsWebInterface } from "internal/define";
import { defineError, ERR_INVALID_ARG_TYPE, ERR_INVALID_THIS, ERR_MISSING_ARGS } from "internal/errors";
import { kResistStopPropagation } from "internal/events/abort";
import { EventEmitter } from "internal/events/emitter";
import { nextTick } from "internal/ticks";
import { inspect, type InspectOptions } from "internal/util/inspect";
import { assertAbortSignal, type SignalLike } from "internal/validate";
import { emitWarning } from "internal/warnings";
import { type Event, type EventState, isEvent, stateOf } from "internal/web/event";

const ERR_EVENT_RECURSION = defineError(
  "ERR_EVENT_RECURSION",
  Error,
  (type: string) => `The event "${type}" is already being dispatched`,
);

/** A subclass's method, called with an event type and its new number of listeners. */
export const kListenersChanged: unique symbol = Symbol("kListenersChanged");
/** An option of `addEventListener`: the listener is given the event's payload, as an emitter's would be. */
export const kNodeStyle: unique symbol = Symbol("kNodeStyle");

export type Callback = ((event: never) => unknown) | { handleEvent(event: Event): unknown };

export interface ListenerOptions {
  capture?: boolean;
  once?: boolean;
  passive?: boolean;
  signal?: SignalLike;
  [kResistStopPropagation]?: boolean;
  [kNodeStyle]?: boolean;
}

interface Listener {
  callback: Callback;
  capture: boolean;
  once: boolean;
  passive: boolean;
  resistsStop: boolean;
  isNodeStyle: boolean;
  isRemoved: boolean;
  /** Stops watching the signal that would remove this listener. */
  release: (() => void) | undefined;
}

interface Registry {
  /** By `keyOf`, in the order of their addition. A type with no listeners has no entry. */
  byType: Map<string, Map<object, Listener>>;
  /** `undefined` follows `EventEmitter.defaultMaxListeners`, and 0 is no limit. */
  maxListeners: number | undefined;
  hasWarned: boolean;
}

export let isEventTarget: (value: unknown) => value is EventTarget;
export let registryOf: (target: EventTarget) => Registry;

const captureKeys = new WeakMap<Callback, object>();

/** A callback can be added twice, once for each phase. */
function keyOf(callback: Callback, capture: boolean): object {
  if (capture && !captureKeys.has(callback)) captureKeys.set(callback, {});
  return (capture && captureKeys.get(callback)) || callback;
}

function throwLater(error: unknown): void {
  nextTick(() => {
    throw error;
  });
}

function isUsable(callback: unknown): callback is Callback {
  if (callback === null || callback === undefined) return false;
  if (typeof callback === "function" || typeof callback === "object") return true;
  throw new ERR_INVALID_ARG_TYPE("listener", "EventListener", callback);
}

function readOptions(options: unknown): ListenerOptions {
  if (typeof options === "boolean") return { capture: options };
  if (options === null || options === undefined) return {};
  if (typeof options === "object" || typeof options === "function") return options;
  throw new ERR_INVALID_ARG_TYPE("options", "Object", options);
}

function warnOfLeak(target: EventTarget, type: string, count: number): void {
  const registry = registryOf(target);
  const limit = registry.maxListeners ?? EventEmitter.defaultMaxListeners;
  if (limit === 0 || count <= limit || registry.hasWarned) return;
  registry.hasWarned = true;
  const message =
    `Possible EventTarget memory leak detected. ${count} ${type} listeners added to ${inspect(target, { depth: -1 })}. ` +
    `MaxListeners is ${limit}. Use events.setMaxListeners() to increase limit`;
  emitWarning(Object.assign(new Error(message), { name: "MaxListenersExceededWarning", target, type, count }));
}

export function removeListener(target: EventTarget, type: string, listener: Listener): void {
  const { byType } = registryOf(target);
  const listeners = byType.get(type);
  if (listener.isRemoved || !listeners) return;
  listener.isRemoved = true;
  listener.release?.();
  listeners.delete(keyOf(listener.callback, listener.capture));
  if (listeners.size === 0) byType.delete(type);
  target[kListenersChanged]?.(type, listeners.size);
}

/** A copy, which later changes leave alone. */
export function listenersOf(target: EventTarget, type: string): Listener[] {
  const listeners = registryOf(target).byType.get(type);
  return listeners ? [...listeners.values()] : [];
}

function call(target: EventTarget, callback: Callback, argument: unknown): void {
  try {
    const result: unknown =
      typeof callback === "function"
        ? callback.call(target, argument as never)
        : callback.handleEvent?.(argument as Event);
    const then = (result as PromiseLike<unknown> | undefined)?.then;
    if (typeof then === "function") then.call(result, undefined, throwLater);
  } catch (error) {
    throwLater(error);
  }
}

/** Node-style listeners get `payload`. `makeEvent` is called only if another kind needs the event. */
export function deliver(target: EventTarget, type: string, payload: unknown, makeEvent: () => Event): void {
  const listeners = listenersOf(target, type);
  let event: Event | undefined;
  let state: EventState | undefined;
  for (let index = 0; index < listeners.length; index++) {
    const listener = listeners[index];
    if (!listener.isNodeStyle && !state) {
      event = makeEvent();
      state = stateOf(event);
      state.target = target;
      state.isDispatching = true;
    }
    if (listener.isRemoved || (state?.isStoppedAtOnce && !listener.resistsStop)) continue;
    if (listener.once) removeListener(target, type, listener);
    if (state) state.isInPassiveListener = listener.passive;
    call(target, listener.callback, listener.isNodeStyle ? payload : event);
  }
  if (state) state.isDispatching = state.isInPassiveListener = false;
}

export class EventTarget {
  readonly #registry: Registry = { byType: new Map(), maxListeners: undefined, hasWarned: false };

  [kListenersChanged]?(type: string, count: number): void;

  static {
    isEventTarget = (value): value is EventTarget => typeof value === "object" && value !== null && #registry in value;
    registryOf = (target) => {
      if (!isEventTarget(target)) throw new ERR_INVALID_THIS("EventTarget");
      return target.#registry;
    };
  }

  addEventListener(
    eventType: string,
    callback: Callback | null,
    options: ListenerOptions | boolean | undefined = undefined,
  ): void {
    const { byType } = registryOf(this);
    if (arguments.length < 2) throw new ERR_MISSING_ARGS("type", "listener");
    const given = readOptions(options);
    const { once, passive, signal } = given;
    const capture = Boolean(given.capture);
    assertAbortSignal(signal, "options.signal");
    if (!isUsable(callback)) {
      const warning = new Error(`addEventListener called with ${callback} which has no effect.`);
      emitWarning(
        Object.assign(warning, { name: "AddEventListenerArgumentTypeWarning", target: this, type: eventType }),
      );
      return;
    }
    const type = `${eventType}`;
    const listeners = byType.get(type) ?? new Map<object, Listener>();
    const key = keyOf(callback, capture);
    if (signal?.aborted || listeners.has(key)) return;

    const listener: Listener = {
      callback,
      capture,
      once: Boolean(once),
      passive: Boolean(passive),
      resistsStop: Boolean(given[kResistStopPropagation]),
      isNodeStyle: Boolean(given[kNodeStyle]),
      isRemoved: false,
      release: undefined,
    };
    byType.set(type, listeners);
    listeners.set(key, listener);
    if (signal) {
      const remove = (): void => removeListener(this, type, listener);
      signal.addEventListener("abort", remove, { once: true, [kResistStopPropagation]: true });
      listener.release = () => signal.removeEventListener("abort", remove);
    }
    warnOfLeak(this, type, listeners.size);
    this[kListenersChanged]?.(type, listeners.size);
  }

  removeEventListener(
    eventType: string,
    callback: Callback | null,
    options: ListenerOptions | boolean | undefined = undefined,
  ): void {
    const { byType } = registryOf(this);
    if (arguments.length < 2) throw new ERR_MISSING_ARGS("type", "listener");
    if (!isUsable(callback)) return;
    const type = `${eventType}`;
    const capture = typeof options === "boolean" ? options : Boolean(options?.capture);
    const listener = byType.get(type)?.get(keyOf(callback, capture));
    if (listener) removeListener(this, type, listener);
  }

  dispatchEvent(event: Event): boolean {
    registryOf(this);
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("event");
    if (!isEvent(event)) throw new ERR_INVALID_ARG_TYPE("event", "Event", event);
    const state = stateOf(event);
    if (state.isDispatching) throw new ERR_EVENT_RECURSION(event.type);
    state.target = this;
    deliver(this, event.type, event, () => event);
    return !state.isCanceled;
  }

  [inspect.custom](depth: number, _options: InspectOptions): string {
    registryOf(this);
    return depth < 0 ? this.constructor.name : `${this.constructor.name} {}`;
  }
}

shapeAsWebInterface(EventTarget);

/** Adds a property such as `onabort`, whose handler keeps its place among the listeners when it is replaced. */
export function defineEventHandler(prototype: EventTarget, type: string): void {
  const slots = new WeakMap<EventTarget, { handler: unknown; listener: Callback }>();
  const name = `on${type}`;
  const accessors: Record<string, unknown> & ThisType<EventTarget> = {
    get [name](): unknown {
      registryOf(this);
      return slots.get(this)?.handler ?? null;
    },
    set [name](handler: unknown) {
      let slot = slots.get(this);
      if (!slot) {
        const listener = (event: Event): unknown =>
          typeof slot?.handler === "function" ? slot.handler.call(this, event) : undefined;
        slots.set(this, (slot = { handler, listener }));
      }
      slot.handler = handler;
      if (typeof handler === "function") EventTarget.prototype.addEventListener.call(this, type, slot.listener);
      else EventTarget.prototype.removeEventListener.call(this, type, slot.listener);
    },
  };
  Object.defineProperties(prototype, Object.getOwnPropertyDescriptors(accessors));
}
