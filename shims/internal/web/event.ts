// `Event` and its subclasses.

import { shapeAsWebInterface } from "internal/define";
import { ERR_INVALID_THIS, ERR_MISSING_ARGS } from "internal/errors";
import { elapsed } from "internal/process/clock";
import { inspect, inspectFields, type InspectOptions } from "internal/util/inspect";
import { assertObject } from "internal/validate";
import type { EventTarget } from "internal/web/event_target";

export interface EventInit {
  bubbles?: boolean;
  cancelable?: boolean;
  composed?: boolean;
}

/** The part of an event that dispatching changes. */
export interface EventState extends Required<EventInit> {
  type: string;
  timeStamp: number;
  target: EventTarget | null;
  isTrusted: boolean;
  isDispatching: boolean;
  isInPassiveListener: boolean;
  isCanceled: boolean;
  isStopped: boolean;
  isStoppedAtOnce: boolean;
}

const PHASES = { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 };

export let isEvent: (value: unknown) => value is Event;
export let stateOf: (event: Event) => EventState;

export class Event {
  readonly #state: EventState;

  static {
    isEvent = (value): value is Event => typeof value === "object" && value !== null && #state in value;
    stateOf = (event) => {
      if (!isEvent(event)) throw new ERR_INVALID_THIS("Event");
      return event.#state;
    };
  }

  constructor(type: string, options: EventInit | null | undefined = undefined) {
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("type");
    if (options !== undefined && options !== null) assertObject(options, "options");
    this.#state = {
      type: `${type}`,
      bubbles: Boolean(options?.bubbles),
      cancelable: Boolean(options?.cancelable),
      composed: Boolean(options?.composed),
      timeStamp: elapsed(),
      target: null,
      isTrusted: false,
      isDispatching: false,
      isInPassiveListener: false,
      isCanceled: false,
      isStopped: false,
      isStoppedAtOnce: false,
    };
  }

  initEvent(type: string, bubbles = false, cancelable = false): void {
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("type");
    const state = stateOf(this);
    if (!state.isDispatching)
      Object.assign(state, { type: `${type}`, bubbles: Boolean(bubbles), cancelable: Boolean(cancelable) });
  }

  stopImmediatePropagation(): void {
    Object.assign(stateOf(this), { isStopped: true, isStoppedAtOnce: true });
  }

  stopPropagation(): void {
    stateOf(this).isStopped = true;
  }

  preventDefault(): void {
    const state = stateOf(this);
    if (state.cancelable && !state.isInPassiveListener) state.isCanceled = true;
  }

  composedPath(): EventTarget[] {
    const { currentTarget } = this;
    return stateOf(this).isDispatching && currentTarget ? [currentTarget] : [];
  }

  get target(): EventTarget | null {
    return stateOf(this).target;
  }

  get currentTarget(): EventTarget | null {
    const { isDispatching, target } = stateOf(this);
    return isDispatching ? target : null;
  }

  get srcElement(): EventTarget | null {
    return stateOf(this).target;
  }

  get type(): string {
    return stateOf(this).type;
  }

  get cancelable(): boolean {
    return stateOf(this).cancelable;
  }

  get defaultPrevented(): boolean {
    return stateOf(this).isCanceled;
  }

  get timeStamp(): number {
    return stateOf(this).timeStamp;
  }

  get returnValue(): boolean {
    return !stateOf(this).isCanceled;
  }

  get bubbles(): boolean {
    return stateOf(this).bubbles;
  }

  get composed(): boolean {
    return stateOf(this).composed;
  }

  get eventPhase(): number {
    return stateOf(this).isDispatching ? PHASES.AT_TARGET : PHASES.NONE;
  }

  get cancelBubble(): boolean {
    return stateOf(this).isStopped;
  }

  set cancelBubble(value: boolean) {
    stateOf(this).isStopped ||= Boolean(value);
  }

  get isTrusted(): boolean {
    return stateOf(this).isTrusted;
  }

  [inspect.custom](depth: number, options: InspectOptions): string {
    const { type, isCanceled, cancelable, timeStamp } = stateOf(this);
    const { name } = this.constructor;
    return depth < 0
      ? name
      : inspectFields(name, { type, defaultPrevented: isCanceled, cancelable, timeStamp }, depth, options);
  }
}

/** Marks an event as the runtime's own. */
export function trusted<T extends Event>(event: T): T {
  stateOf(event).isTrusted = true;
  return event;
}

export class CustomEvent extends Event {
  readonly #detail: unknown;

  constructor(type: string, options: (EventInit & { detail?: unknown }) | undefined = undefined) {
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("type");
    super(type, options);
    this.#detail = options?.detail ?? null;
  }

  get detail(): unknown {
    if (!(isEvent(this) && #detail in this)) throw new ERR_INVALID_THIS("CustomEvent");
    return this.#detail;
  }
}

interface Message {
  data: unknown;
  origin: string;
  lastEventId: string;
  source: object | null;
  ports: readonly object[];
}

function assertPort(value: unknown, name: string): void {
  // By its tag, since ports are built on top of this module.
  if (Object.prototype.toString.call(value) === "[object MessagePort]") return;
  throw new TypeError(
    `MessageEvent constructor: Expected ${name} ("${inspect(value)}") to be an instance of MessagePort.`,
  );
}

function messageFrom({
  data = null,
  origin = "",
  lastEventId = "",
  source = null,
  ports = [],
}: Partial<Message>): Message {
  if (typeof Object(ports)[Symbol.iterator] !== "function") {
    throw new TypeError(`MessageEvent constructor: eventInitDict.ports (${inspect(ports)}) is not iterable.`);
  }
  const list = [...ports];
  if (source !== null) assertPort(source, "eventInitDict.source");
  for (const [index, port] of list.entries()) assertPort(port, `eventInitDict.ports[${index}]`);
  return { data, origin: `${origin}`, lastEventId: `${lastEventId}`, source, ports: Object.freeze(list) };
}

export class MessageEvent extends Event {
  #message: Message;

  constructor(type: string, options: (EventInit & Partial<Message>) | null | undefined = undefined) {
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("type");
    super(type, options);
    this.#message = messageFrom(options ?? {});
  }

  get data(): unknown {
    return this.#message.data;
  }

  get origin(): string {
    return this.#message.origin;
  }

  get lastEventId(): string {
    return this.#message.lastEventId;
  }

  get source(): object | null {
    return this.#message.source;
  }

  get ports(): readonly object[] {
    return this.#message.ports;
  }

  initMessageEvent(
    type: string,
    bubbles = false,
    cancelable = false,
    ...rest: [unknown?, string?, string?, object?, object[]?]
  ): void {
    const [data, origin, lastEventId, source, ports] = rest;
    this.initEvent(type, bubbles, cancelable);
    this.#message = messageFrom({ data, origin, lastEventId, source, ports });
  }
}

for (const type of [Event, CustomEvent, MessageEvent]) shapeAsWebInterface(type);
for (const [name, value] of Object.entries(PHASES)) Object.defineProperty(Event, name, { value, enumerable: true });
