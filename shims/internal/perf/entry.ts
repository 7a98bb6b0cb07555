// The entries of the performance timeline.

import { shapeAsWebInterface } from "internal/define";
import { ERR_ILLEGAL_CONSTRUCTOR, ERR_INVALID_THIS } from "internal/errors";
import { inspect, inspectFields, type InspectOptions } from "internal/util/inspect";

/** Only code that has this can construct the classes that Web IDL gives no constructor. */
export const kInternal: unique symbol = Symbol("kInternal");

export interface EntryFields {
  name: string;
  entryType: string;
  startTime: number;
  duration: number;
  [other: string]: unknown;
}

export let fieldsOf: (entry: PerformanceEntry) => EntryFields;

export class PerformanceEntry {
  readonly #fields: EntryFields;
  declare readonly name: string;
  declare readonly entryType: string;
  declare readonly startTime: number;
  declare readonly duration: number;

  static {
    fieldsOf = (entry) => {
      if (Object(entry) !== entry || !(#fields in entry)) throw new ERR_INVALID_THIS("PerformanceEntry");
      return entry.#fields;
    };
  }

  constructor(key: unknown = undefined, fields?: EntryFields) {
    if (key !== kInternal || !fields) throw new ERR_ILLEGAL_CONSTRUCTOR();
    this.#fields = fields;
  }

  toJSON(): EntryFields {
    return { ...fieldsOf(this) };
  }

  [inspect.custom](depth: number, options: InspectOptions): string {
    return inspectFields(this.constructor.name, this.toJSON(), depth, options);
  }
}

/** Gives a class a read-only accessor for each of these fields, and Web IDL's shape. */
export function exposeFields(type: { name: string; prototype: PerformanceEntry }, names: string[]): void {
  for (const name of names) {
    const accessor: ThisType<PerformanceEntry> = {
      get [name](): unknown {
        return fieldsOf(this)[name];
      },
    };
    Object.defineProperties(type.prototype, Object.getOwnPropertyDescriptors(accessor));
  }
  shapeAsWebInterface(type);
}

export class PerformanceMeasure extends PerformanceEntry {}

/** What Node itself reports: timed functions, HTTP requests and so on. */
export class PerformanceNodeEntry extends PerformanceEntry {}

exposeFields(PerformanceEntry, ["name", "entryType", "startTime", "duration"]);
exposeFields(PerformanceMeasure, ["detail"]);
exposeFields(PerformanceNodeEntry, ["detail"]);

/** In order of time. `undefined` stands for any name or type. */
export function selectEntries(entries: Iterable<PerformanceEntry>, name?: string, type?: string): PerformanceEntry[] {
  return [...entries]
    .filter((entry) => (name === undefined || entry.name === name) && (type === undefined || entry.entryType === type))
    .sort((a, b) => a.startTime - b.startTime);
}
