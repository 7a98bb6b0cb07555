// `BroadcastChannel`.

import { shapeAsWebInterface } from "internal/define";
import { ERR_INVALID_THIS, ERR_MISSING_ARGS } from "internal/errors";
import { inspect, type InspectOptions } from "internal/util/inspect";
import { DOMException } from "internal/web/dom_exception";
import { defineEventHandler, EventTarget } from "internal/web/event_target";
import { broadcast, subscribers } from "internal/worker/bus";
import { Endpoint } from "internal/worker/endpoint";
import { emitMessage } from "internal/worker/port";
import { Receiver } from "internal/worker/receiver";

export let broadcastReceiverOf: (channel: unknown) => Receiver | undefined;

function checkedReceiver(channel: unknown): Receiver {
  const receiver = broadcastReceiverOf(channel);
  if (receiver === undefined) throw new ERR_INVALID_THIS("BroadcastChannel");
  return receiver;
}

export class BroadcastChannel extends EventTarget {
  readonly #name: string;
  readonly #receiver: Receiver;

  static {
    broadcastReceiverOf = (value) =>
      Object(value) === value && #receiver in (value as object) ? (value as BroadcastChannel).#receiver : undefined;
  }

  constructor(name: unknown) {
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("name");
    super();
    this.#name = `${name}`;
    // The other end is never used, but keeps this one open.
    const [endpoint] = Endpoint.pair();
    subscribers.set(this.#name, (subscribers.get(this.#name) ?? new Set<Endpoint>()).add(endpoint));
    this.#receiver = new Receiver(endpoint, { onMessage: (message) => emitMessage(this, message) });
    this.#receiver.isStarted = this.#receiver.isReferenced = true;
  }

  get name(): string {
    checkedReceiver(this);
    return this.#name;
  }

  close(): void {
    const receiver = checkedReceiver(this);
    const siblings = subscribers.get(this.#name);
    if (siblings?.delete(receiver.endpoint!) && siblings.size === 0) subscribers.delete(this.#name);
    receiver.close();
  }

  postMessage(message: unknown): void {
    const { endpoint } = checkedReceiver(this);
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("message");
    if (endpoint === undefined) throw new DOMException("BroadcastChannel is closed.", "InvalidStateError");
    broadcast(this.#name, message, endpoint);
  }

  ref(): this {
    checkedReceiver(this).isReferenced = true;
    return this;
  }

  unref(): this {
    checkedReceiver(this).isReferenced = false;
    return this;
  }

  override [inspect.custom](depth: number, options?: InspectOptions): string {
    const active = checkedReceiver(this).endpoint !== undefined;
    return depth < 0 ? "BroadcastChannel" : `BroadcastChannel ${inspect({ name: this.#name, active }, options)}`;
  }
}

defineEventHandler(BroadcastChannel.prototype, "message");
defineEventHandler(BroadcastChannel.prototype, "messageerror");
shapeAsWebInterface(BroadcastChannel);
