import { EventEmitter } from "internal/events/emitter";
import { assertNumber, assertString } from "internal/validate";
import { CustomEvent, type Event } from "internal/web/event";
import {
  type Callback,
  deliver,
  EventTarget,
  kNodeStyle,
  listenersOf,
  registryOf,
  removeListener,
} from "internal/web/event_target";

/** The method that wraps what `emit` was given, for listeners added with `addEventListener`. */
export const kCreateEvent: unique symbol = Symbol("kCreateEvent");

/** An `EventTarget` with enough of `EventEmitter`'s methods to pass for one, as `MessagePort` must. */
export class NodeEventTarget extends EventTarget {
  [kCreateEvent](type: string, payload: unknown): Event {
    return new CustomEvent(type, { detail: payload });
  }

  setMaxListeners(count: number): void {
    assertNumber(count, "setMaxListeners", 0);
    registryOf(this).maxListeners = count;
  }

  getMaxListeners(): number {
    return registryOf(this).maxListeners ?? EventEmitter.defaultMaxListeners;
  }

  eventNames(): string[] {
    return [...registryOf(this).byType.keys()];
  }

  listenerCount(type: string): number {
    return listenersOf(this, String(type)).length;
  }

  on(type: string, listener: Callback): this {
    this.addEventListener(type, listener, { [kNodeStyle]: true });
    return this;
  }

  addListener(type: string, listener: Callback): this {
    return this.on(type, listener);
  }

  once(type: string, listener: Callback): this {
    this.addEventListener(type, listener, { once: true, [kNodeStyle]: true });
    return this;
  }

  off(type: string, listener: Callback, options?: { capture?: boolean }): this {
    this.removeEventListener(type, listener, options);
    return this;
  }

  removeListener(type: string, listener: Callback, options?: { capture?: boolean }): this {
    return this.off(type, listener, options);
  }

  emit(type: string, payload?: unknown): boolean {
    assertString(type, "type");
    const hasListeners = registryOf(this).byType.has(type);
    deliver(this, type, payload, () => this[kCreateEvent](type, payload));
    return hasListeners;
  }

  removeAllListeners(type?: string): this {
    for (const name of type === undefined ? this.eventNames() : [String(type)]) {
      for (const listener of listenersOf(this, name)) removeListener(this, name, listener);
    }
    return this;
  }
}
