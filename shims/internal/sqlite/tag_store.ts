// Template tags that run SQL, keeping the most recently used statements.

import type { Link, StatementSync } from "internal/sqlite/statement";
import { failure } from "internal/sqlite/checks";

interface Database {
  prepare(sql: string): StatementSync;
}

export class SQLTagStore {
  #database: Database;
  #capacity: number;
  #statements = new Map<string, StatementSync>();
  #currentLink: () => Link;
  #link: Link;

  constructor(database: Database, capacity: number, currentLink: () => Link) {
    this.#database = database;
    this.#capacity = capacity;
    this.#currentLink = currentLink;
    this.#link = currentLink();
    Object.defineProperties(this, {
      capacity: { enumerable: true, get: () => capacity },
      db: { enumerable: true, get: () => database },
      size: { enumerable: true, get: () => this.#statements.size },
    });
  }

  #prepare(strings: unknown): StatementSync {
    if (!this.#link.isOpen) {
      this.#link = this.#currentLink();
      this.clear();
    }
    if (!Array.isArray(strings)) {
      throw failure(
        "ERR_INVALID_ARG_TYPE",
        "First argument must be an array of strings (template literal).",
        TypeError,
      );
    }
    const sql = strings.join("?");
    const statements = this.#statements;
    const statement = statements.get(sql) ?? this.#database.prepare(sql);
    statements.delete(sql);
    statements.set(sql, statement);
    if (statements.size > this.#capacity) statements.delete(statements.keys().next().value as string);
    return statement;
  }

  // The empty object keeps a first value from being taken for named parameters.
  get(strings: unknown, ...values: unknown[]): object | undefined {
    return this.#prepare(strings).get({}, ...values);
  }

  all(strings: unknown, ...values: unknown[]): object[] {
    return this.#prepare(strings).all({}, ...values);
  }

  iterate(strings: unknown, ...values: unknown[]): Iterator<object, null> {
    return this.#prepare(strings).iterate({}, ...values);
  }

  run(strings: unknown, ...values: unknown[]): object {
    return this.#prepare(strings).run({}, ...values);
  }

  clear(): void {
    this.#statements.clear();
  }
}
