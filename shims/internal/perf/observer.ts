// The timeline's buffers, and the observers that hear of new entries.

import { shapeAsWebInterface } from "internal/define";
import {
  ERR_ILLEGAL_CONSTRUCTOR,
  ERR_INVALID_ARG_TYPE,
  ERR_INVALID_ARG_VALUE,
  ERR_MISSING_ARGS,
} from "internal/errors";
import { kInternal, type PerformanceEntry, selectEntries } from "internal/perf/entry";
import { setImmediate } from "internal/timers";
import { inspect, inspectFields, type InspectOptions } from "internal/util/inspect";
import { assertFunction, assertObject, type Callback } from "internal/validate";
import { DOMException } from "internal/web/dom_exception";

const SUPPORTED_TYPES = Object.freeze(["dns", "function", "gc", "http", "http2", "mark", "measure", "net", "resource"]);

/** The entries that are kept until they are cleared. Those of other types reach only observers. */
export const timeline: Record<"mark" | "measure" | "resource", PerformanceEntry[]> = {
  mark: [],
  measure: [],
  resource: [],
};

export class PerformanceObserverEntryList {
  readonly #entries: PerformanceEntry[];

  constructor(key: unknown = undefined, entries: PerformanceEntry[] = []) {
    if (key !== kInternal) throw new ERR_ILLEGAL_CONSTRUCTOR();
    this.#entries = entries;
  }

  getEntries(): PerformanceEntry[] {
    return selectEntries(this.#entries);
  }

  getEntriesByType(type: string): PerformanceEntry[] {
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("type");
    return selectEntries(this.#entries, undefined, `${type}`);
  }

  getEntriesByName(name: string, type: string | undefined = undefined): PerformanceEntry[] {
    if (arguments.length === 0) throw new ERR_MISSING_ARGS("name");
    return selectEntries(this.#entries, `${name}`, type ?? undefined);
  }

  [inspect.custom](depth: number, options: InspectOptions): string {
    return inspectFields("PerformanceObserverEntryList", this.getEntries(), depth, options);
  }
}

const observers = new Set<PerformanceObserver>();

export let notifyObservers: (entry: PerformanceEntry) => void;
/** Ask before measuring something that only an observer would see. */
export let isObserved: (type: string) => boolean;

export class PerformanceObserver {
  readonly #callback: Callback;
  readonly #types = new Set<string>();
  #pending: PerformanceEntry[] = [];
  /** An observer is given either single types or lists of them, never both. */
  #takesLists: boolean | undefined;

  static {
    isObserved = (type) => observers.size > 0 && observers.values().some((observer) => observer.#types.has(type));
    notifyObservers = (entry) => {
      for (const observer of observers) if (observer.#types.has(entry.entryType)) observer.#enqueue(entry);
    };
  }

  constructor(callback: unknown) {
    assertFunction(callback, "callback");
    this.#callback = callback;
  }

  static get supportedEntryTypes(): readonly string[] {
    return SUPPORTED_TYPES;
  }

  #enqueue(entry: PerformanceEntry): void {
    if (this.#pending.push(entry) > 1) return;
    setImmediate(() => {
      const entries = this.takeRecords();
      if (entries.length > 0) this.#callback(new PerformanceObserverEntryList(kInternal, entries), this);
    });
  }

  observe(options: unknown = {}): void {
    assertObject(options, "options");
    const { entryTypes, type, buffered } = options;
    const isList = entryTypes !== undefined;
    if (!isList && type === undefined) throw new ERR_MISSING_ARGS("options.entryTypes", "options.type");
    if (isList && type !== undefined) {
      throw new ERR_INVALID_ARG_VALUE(
        "options.entryTypes",
        entryTypes,
        "options.entryTypes can not set with options.type together",
      );
    }
    if ((this.#takesLists ??= isList) !== isList) {
      throw new DOMException(
        `PerformanceObserver can not change to ${isList ? "multiple observations" : "single observation"}`,
        "InvalidModificationError",
      );
    }
    if (isList && !Array.isArray(entryTypes))
      throw new ERR_INVALID_ARG_TYPE("options.entryTypes", "string[]", entryTypes);
    if (isList) this.#types.clear();
    for (const name of (entryTypes ?? [type]) as string[]) if (SUPPORTED_TYPES.includes(name)) this.#types.add(name);
    if (this.#types.size === 0) return this.disconnect();
    observers.add(this);
    if (buffered && Object.hasOwn(timeline, `${type}`))
      for (const entry of timeline[type as "mark"]) this.#enqueue(entry);
  }

  disconnect(): void {
    observers.delete(this);
    this.#types.clear();
    this.#pending = [];
    this.#takesLists = undefined;
  }

  takeRecords(): PerformanceEntry[] {
    return this.#pending.splice(0);
  }

  [inspect.custom](depth: number, options: InspectOptions): string {
    const fields = {
      connected: observers.has(this),
      pending: this.#pending.length > 0,
      entryTypes: [...this.#types],
      buffer: this.#pending,
    };
    return inspectFields("PerformanceObserver", fields, depth, options);
  }
}

shapeAsWebInterface(PerformanceObserver);
shapeAsWebInterface(PerformanceObserverEntryList);
