// A database connection.

import * as binding from "binding:sqlite";
import { checked, failure, invalidState, kInternal, readOptions, toLocation, wrongType } from "internal/sqlite/checks";
import { LIMITS, SWITCHES } from "internal/sqlite/constants";
import { defineAggregate, defineFunction, toAuthorizer } from "internal/sqlite/functions";
import { applyChangeset, Session } from "internal/sqlite/session";
import { DEFAULT_MANNERS, type Link, type Manners, readManners, StatementSync } from "internal/sqlite/statement";
import { SQLTagStore } from "internal/sqlite/tag_store";
import { INT32_MAX } from "internal/validate";

function noExtensions(): Error {
  return failure("ERR_LOAD_SQLITE_EXTENSION", "SQLite extensions are native code, which cannot run in the sandbox");
}

function toLimit(value: unknown, name: string): number {
  const limit = value === Infinity ? INT32_MAX : checked(value, name, "an integer");
  if (limit < 0) throw failure("ERR_OUT_OF_RANGE", `The "${name}" argument must be non-negative.`, RangeError);
  return limit;
}

export let connectionOf: (database: unknown, name: string) => binding.Connection;

export class Database {
  #link: Link | undefined;
  #connect: () => binding.Connection;
  #manners: Manners;

  static {
    connectionOf = (database, name) => {
      if (!(#link in checked(database, name, "an object"))) throw wrongType(name, "an object");
      return (database as Database).#live().connection;
    };
  }

  constructor(path: unknown, options?: unknown) {
    const location = toLocation(path);
    const option = readOptions(options);
    const opensNow = option("open", "a boolean") ?? true;
    const readOnly = option("readOnly", "a boolean") ?? false;
    const foreignKeys = option("enableForeignKeyConstraints", "a boolean") ?? true;
    const quotedStrings = option("enableDoubleQuotedStringLiterals", "a boolean") ?? false;
    if (option("allowExtension", "a boolean")) throw noExtensions();
    const timeout = option("timeout", "an integer") ?? 0;
    this.#manners = readManners(option, DEFAULT_MANNERS);
    const defensive = option("defensive", "a boolean") ?? true;
    const wanted = option("limits", "an object") ?? {};
    const startLimits = Object.entries(LIMITS)
      .filter(([name]) => wanted[name] !== undefined)
      .map(([name, which]) => [which, toLimit(wanted[name], `options.limits.${name}`)] as const);

    this.#connect = () => {
      const connection = binding.open(location, readOnly);
      binding.setSwitch(connection, SWITCHES.foreignKeys, foreignKeys);
      binding.setSwitch(connection, SWITCHES.quotedStringsInQueries, quotedStrings);
      binding.setSwitch(connection, SWITCHES.quotedStringsInSchema, quotedStrings);
      binding.setSwitch(connection, SWITCHES.defensive, defensive);
      binding.setBusyTimeout(connection, timeout);
      for (const [which, limit] of startLimits) binding.limit(connection, which, limit);
      return connection;
    };
    let limits: object | undefined;
    Object.defineProperties(this, {
      isOpen: { enumerable: true, get: () => this.#link !== undefined },
      isTransaction: { enumerable: true, get: () => binding.isInTransaction(this.#live().connection) },
      limits: { enumerable: true, get: () => (limits ??= this.#exposeLimits()) },
      [Symbol.for("sqlite-type")]: { enumerable: true, value: "node:sqlite" },
    });
    if (opensNow) this.open();
  }

  #live(): Link {
    if (!this.#link) throw invalidState("database is not open");
    return this.#link;
  }

  #exposeLimits(): object {
    const limits = {};
    for (const [name, which] of Object.entries(LIMITS)) {
      Object.defineProperty(limits, name, {
        enumerable: true,
        get: () => binding.limit(this.#live().connection, which, -1),
        set: (value: unknown) => {
          binding.limit(this.#live().connection, which, toLimit(value, name));
        },
      });
    }
    return limits;
  }

  open(): void {
    if (this.#link) throw invalidState("database is already open");
    this.#link = { connection: this.#connect(), isOpen: true };
  }

  close(): void {
    const link = this.#live();
    binding.close(link.connection);
    link.isOpen = false;
    this.#link = undefined;
  }

  [Symbol.dispose](): void {
    if (this.#link) this.close();
  }

  prepare(sql: unknown, options?: unknown): StatementSync {
    return new StatementSync(
      kInternal,
      this.#live(),
      checked(sql, "sql", "a string"),
      readManners(readOptions(options), this.#manners),
    );
  }

  exec(sql: unknown): void {
    binding.execute(this.#live().connection, checked(sql, "sql", "a string"));
  }

  function(name: unknown, ...rest: unknown[]): void {
    const [options, body] = rest.length < 2 ? [undefined, rest[0]] : rest;
    defineFunction(this.#live().connection, checked(name, "name", "a string"), options, body);
  }

  aggregate(name: unknown, options: unknown): void {
    defineAggregate(this.#live().connection, checked(name, "name", "a string"), options);
  }

  setAuthorizer(callback: unknown): void {
    const { connection } = this.#live();
    if (callback !== null && typeof callback !== "function") throw wrongType("callback", "a function or null");
    binding.setAuthorizer(
      connection,
      callback === null ? undefined : toAuthorizer(checked(callback, "callback", "a function")),
    );
  }

  createTagStore(capacity: unknown = 1000): SQLTagStore {
    return new SQLTagStore(this, checked(capacity, "maxSize", "an integer"), () => this.#live());
  }

  location(dbName: unknown = "main"): string | null {
    return binding.location(this.#live().connection, checked(dbName, "dbName", "a string")) ?? null;
  }

  createSession(options?: unknown): Session {
    return new Session(kInternal, this.#live(), options);
  }

  applyChangeset(changeset: unknown, options?: unknown): boolean {
    return applyChangeset(this.#live().connection, changeset, options);
  }

  serialize(dbName: unknown = "main"): Uint8Array {
    return binding.serialize(this.#live().connection, checked(dbName, "dbName", "a string"));
  }

  deserialize(buffer: unknown, options?: unknown): void {
    const { connection } = this.#live();
    const image = checked(buffer, "buffer", "a Uint8Array");
    if (image.length === 0)
      throw failure("ERR_INVALID_ARG_VALUE", 'The "buffer" argument must not be empty.', TypeError);
    binding.deserialize(connection, readOptions(options)("dbName", "a string") ?? "main", image);
  }

  enableDefensive(active: unknown): void {
    binding.setSwitch(this.#live().connection, SWITCHES.defensive, checked(active, "active", "a boolean"));
  }

  enableLoadExtension(allow: unknown): void {
    if (checked(allow, "allow", "a boolean")) throw noExtensions();
  }

  loadExtension(): never {
    this.#live();
    throw invalidState("extension loading is not allowed");
  }
}
