// Prepared statements: their parameters and rows.

import * as binding from "binding:sqlite";
import {
  assertInternal,
  checked,
  failure,
  invalidState,
  isValue,
  type Option,
  overflows,
} from "internal/sqlite/checks";

export interface Manners {
  readBigInts: boolean;
  returnArrays: boolean;
  allowBareNamedParameters: boolean;
  allowUnknownNamedParameters: boolean;
}

export const DEFAULT_MANNERS: Manners = {
  readBigInts: false,
  returnArrays: false,
  allowBareNamedParameters: true,
  allowUnknownNamedParameters: false,
};

export function readManners(option: Option, defaults: Manners): Manners {
  const manners = { ...defaults };
  for (const name of Object.keys(manners) as (keyof Manners)[])
    manners[name] = option(name, "a boolean") ?? manners[name];
  return manners;
}

/** One opening of a database. */
export interface Link {
  connection: binding.Connection;
  isOpen: boolean;
}

function bind(handle: binding.Statement, index: number, value: unknown): void {
  if (!isValue(value)) {
    throw failure("ERR_INVALID_ARG_TYPE", `Provided value cannot be bound to SQLite parameter ${index}.`, TypeError);
  }
  if (overflows(value)) throw failure("ERR_INVALID_ARG_VALUE", "BigInt value is too large to bind.", TypeError);
  binding.bind(handle, index, value);
}

const isNamed = (name: string | undefined): name is string => name !== undefined && name[0] !== "?";

export class StatementSync {
  #link: Link;
  #handle: binding.Statement;
  #manners: Manners;
  #names: (string | undefined)[];
  #bareNames: Map<string, number> | undefined;
  /** Counts executions, so that an iterator notices a later one. */
  #round = 0;

  constructor(key: unknown, link: Link, sql: string, manners: Manners) {
    assertInternal(key);
    this.#link = link;
    this.#handle = binding.prepare(link.connection, sql);
    this.#manners = manners;
    this.#names = binding.parameterNames(this.#handle);
    Object.defineProperties(this, {
      sourceSQL: { enumerable: true, get: () => binding.sql(this.#live(), false) },
      expandedSQL: { enumerable: true, get: () => binding.sql(this.#live(), true) },
    });
  }

  #live(): binding.Statement {
    if (!this.#link.isOpen) throw invalidState("statement has been finalized");
    return this.#handle;
  }

  #indexBareNames(): Map<string, number> {
    const indexes = new Map<string, number>();
    this.#names.forEach((name, index) => {
      if (name === undefined) return;
      const bare = name.slice(1);
      const other = indexes.get(bare);
      if (other !== undefined) {
        throw invalidState(
          `Cannot create bare named parameter '${bare}' because of conflicting names '${this.#names[other]}' and '${name}'.`,
        );
      }
      indexes.set(bare, index);
    });
    return indexes;
  }

  #bindNamed(values: Record<string, unknown>): void {
    const bareNames = this.#manners.allowBareNamedParameters ? (this.#bareNames ??= this.#indexBareNames()) : undefined;
    for (const key of Object.keys(values)) {
      const index = bareNames?.get(key) ?? this.#names.indexOf(key);
      if (index >= 0) bind(this.#handle, index + 1, values[key]);
      else if (!this.#manners.allowUnknownNamedParameters) throw invalidState(`Unknown named parameter '${key}'`);
    }
  }

  #start(values: unknown[]): void {
    const handle = this.#live();
    binding.clear(handle);
    this.#round++;
    const first = values[0];
    const hasNamed = typeof first === "object" && first !== null && !ArrayBuffer.isView(first);
    if (hasNamed) this.#bindNamed(first as Record<string, unknown>);
    for (let at = hasNamed ? 1 : 0, index = 0; at < values.length; at++) {
      while (isNamed(this.#names[index])) index++;
      bind(handle, ++index, values[at]);
    }
  }

  #read(most: number): object[] {
    try {
      return binding.readRows(this.#handle, most, this.#manners.readBigInts, this.#manners.returnArrays);
    } catch (error) {
      binding.reset(this.#handle);
      throw error;
    }
  }

  iterate(...values: unknown[]): Iterator<object, null> {
    this.#start(values);
    const round = this.#round;
    let isDone = false;
    const result = (value: object | null) => ({ __proto__: null, done: isDone, value });
    const next = () => {
      this.#live();
      if (isDone) return result(null);
      if (round !== this.#round)
        throw invalidState(
          "iterator was invalidated by calling get(), all(), run(), or iterate() on the backing statement",
        );
      const [row] = this.#read(1);
      isDone = row === undefined;
      return result(row ?? null);
    };
    const finish = () => {
      binding.reset(this.#live());
      isDone = true;
      return result(null);
    };
    return Object.create({ __proto__: Iterator.prototype, next, return: finish });
  }

  all(...values: unknown[]): object[] {
    this.#start(values);
    return this.#read(Infinity);
  }

  get(...values: unknown[]): object | undefined {
    this.#start(values);
    const row = this.#read(1)[0];
    binding.reset(this.#handle);
    return row;
  }

  run(...values: unknown[]): object {
    this.#start(values);
    return binding.run(this.#handle, this.#manners.readBigInts);
  }

  columns(): object[] {
    const [columns, databases, tables, types] = binding.columnOrigins(this.#live());
    return binding.columnNames(this.#handle).map((name, index) => ({
      __proto__: null,
      column: columns[index] ?? null,
      database: databases[index] ?? null,
      name,
      table: tables[index] ?? null,
      type: types[index] ?? null,
    }));
  }

  #set(manner: keyof Manners, value: unknown, name: string = manner): void {
    this.#live();
    this.#manners[manner] = checked(value, name, "a boolean");
  }

  setAllowBareNamedParameters(isOn: unknown): void {
    this.#set("allowBareNamedParameters", isOn);
  }

  setAllowUnknownNamedParameters(isOn: unknown): void {
    this.#set("allowUnknownNamedParameters", isOn, "enabled");
  }

  setReadBigInts(isOn: unknown): void {
    this.#set("readBigInts", isOn);
  }

  setReturnArrays(isOn: unknown): void {
    this.#set("returnArrays", isOn);
  }
}
