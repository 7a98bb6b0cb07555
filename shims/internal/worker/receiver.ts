// Hands an endpoint's messages to the program from the event loop, and keeps the loop alive meanwhile.

import { capture, type Frame, release } from "internal/async_context";
import { deferArrival, deferClose, Hold } from "internal/loop";
import type { Message } from "internal/serializer/message";
import { dispatch } from "internal/ticks";
import type { Endpoint } from "internal/worker/endpoint";

/** At least this many are delivered in a turn. Beyond it, those that the listeners send wait for the next. */
const BATCH = 1000;

export interface Listener {
  onMessage(message: Message): void;
  onClose?(): void;
}

export class Receiver {
  /** `undefined` once it is closed or transferred. */
  endpoint: Endpoint | undefined;
  /** Catches up with what was sent earlier by another way. */
  beforeDelivery: (() => void) | undefined;
  readonly #listener: Listener;
  readonly #frame: Frame;
  readonly #hold = new Hold("MessagePort");
  /** A listener that closes its port still gets the rest of the batch. */
  #closed: Endpoint | undefined;
  #isStarted = false;
  #isScheduled = false;

  /** `resource` is what `async_hooks` shows for it. */
  constructor(endpoint: Endpoint, listener: Listener, resource: object = listener) {
    this.endpoint = endpoint;
    this.#listener = listener;
    this.#frame = capture("MESSAGEPORT", resource);
    endpoint.onNews = () => this.#schedule();
    this.#schedule();
  }

  get isReferenced(): boolean {
    return this.#hold.isOn;
  }

  set isReferenced(isOn: boolean) {
    this.#hold.isOn = isOn && this.endpoint !== undefined;
  }

  set isStarted(isOn: boolean) {
    this.#isStarted = isOn;
    this.#schedule();
  }

  #schedule(): void {
    const { endpoint } = this;
    if (this.#isScheduled || endpoint === undefined) return;
    if (endpoint.waiting > 0 ? !this.#isStarted : endpoint.isConnected) return;
    this.#isScheduled = true;
    deferArrival(() => this.#deliver());
  }

  #deliver(): void {
    this.beforeDelivery?.();
    if (this.endpoint === undefined) return;
    for (let left = Math.max(this.endpoint.waiting, BATCH); left > 0 && this.#isStarted; left--) {
      const message = (this.endpoint ?? this.#closed)?.take();
      if (message === undefined) break;
      dispatch(this.#frame, this.#listener.onMessage, this.#listener, [message]);
    }
    this.#isScheduled = false;
    if (this.endpoint?.waiting === 0 && !this.endpoint.isConnected) this.close();
    else this.#schedule();
  }

  /** Delivers all that has been sent, now. */
  drain(): void {
    this.beforeDelivery?.();
    for (let message; (message = this.endpoint?.takeNow());)
      dispatch(this.#frame, this.#listener.onMessage, this.#listener, [message]);
  }

  /** Gives up the endpoint, which stays open. */
  detach(): Endpoint | undefined {
    const { endpoint } = this;
    if (endpoint === undefined) return undefined;
    this.endpoint = endpoint.onNews = undefined;
    deferClose(() => {
      this.#hold.isOn = false;
      this.#closed?.close();
      dispatch(this.#frame, () => this.#listener.onClose?.());
      release(this.#frame);
    });
    return endpoint;
  }

  close(): void {
    this.#closed ??= this.detach();
    this.#closed?.disconnect();
  }
}
