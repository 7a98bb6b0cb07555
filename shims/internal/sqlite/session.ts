// Recording changes, and applying them to another database.

import * as binding from "binding:sqlite";
import { assertInternal, checked, invalidState, readOptions } from "internal/sqlite/checks";
import { constants } from "internal/sqlite/constants";
import type { Link } from "internal/sqlite/statement";

export class Session {
  #link: Link;
  #handle: binding.Session | undefined;

  constructor(key: unknown, link: Link, options: unknown) {
    assertInternal(key);
    const option = readOptions(options);
    const table = option("table", "a string") || undefined;
    this.#link = link;
    this.#handle = binding.startSession(link.connection, option("db", "a string") ?? "main", table);
  }

  #live(): binding.Session {
    if (!this.#link.isOpen) throw invalidState("database is not open");
    if (!this.#handle) throw invalidState("session is not open");
    return this.#handle;
  }

  changeset(): Uint8Array {
    return binding.sessionChanges(this.#live(), false);
  }

  patchset(): Uint8Array {
    return binding.sessionChanges(this.#live(), true);
  }

  close(): void {
    binding.endSession(this.#live());
    this.#handle = undefined;
  }

  [Symbol.dispose](): void {
    if (this.#link.isOpen && this.#handle) this.close();
  }
}

export function applyChangeset(connection: binding.Connection, changeset: unknown, options: unknown): boolean {
  const changes = checked(changeset, "changeset", "a Uint8Array");
  const option = readOptions(options);
  const onConflict = option("onConflict", "a function");
  const filter = option("filter", "a function");
  return binding.applyChanges(connection, changes, (about) => {
    if (typeof about === "string") return !filter || filter(about) ? 1 : 0;
    const resolution = onConflict ? onConflict(about) : constants.SQLITE_CHANGESET_ABORT;
    return Number.isInteger(resolution) ? (resolution as number) : -1;
  });
}
