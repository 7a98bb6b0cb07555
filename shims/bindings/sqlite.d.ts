// Calls throw ERR_SQLITE_ERROR, ERR_INVALID_STATE, ERR_OUT_OF_RANGE, or what a callback threw.
declare module "binding:sqlite" {
  export type Connection = { readonly brand: unique symbol };
  export type Statement = { readonly brand: unique symbol };
  export type Session = { readonly brand: unique symbol };
  export type Backup = { readonly brand: unique symbol };
  export type Value = null | undefined | number | bigint | string | ArrayBufferView;

  export const version: string;

  export function open(location: string, readOnly: boolean): Connection;
  /** Also frees its statements, sessions and backups. */
  export function close(connection: Connection): void;
  export function execute(connection: Connection, sql: string): void;
  /** `option` is an `SQLITE_DBCONFIG_` number. */
  export function setSwitch(connection: Connection, option: number, isOn: boolean): void;
  export function setBusyTimeout(connection: Connection, milliseconds: number): void;
  /** Returns the limit, and then sets it unless `value` is negative. */
  export function limit(connection: Connection, which: number, value: number): number;
  export function isInTransaction(connection: Connection): boolean;
  export function location(connection: Connection, schema: string): string | undefined;
  export function setAuthorizer(connection: Connection, decide: ((...request: Value[]) => number) | undefined): void;

  export interface Traits {
    /** -1 for any. */
    arity: number;
    flags: number;
    asBigInt: boolean;
    /** Present for an aggregate, whose calls begin with a phase and a number for the group. */
    isWindow?: boolean;
  }
  export function define(
    connection: Connection,
    name: string,
    traits: Traits,
    call: (...values: Value[]) => Value,
  ): void;

  export function prepare(connection: Connection, sql: string): Statement;
  export function reset(statement: Statement): void;
  /** Resets, and sets every parameter to null. */
  export function clear(statement: Statement): void;
  /** `index` counts from 1. */
  export function bind(statement: Statement, index: number, value: Value): void;
  export function run(statement: Statement, asBigInt: boolean): Record<"changes" | "lastInsertRowid", number | bigint>;
  /** Fewer than `most` means the end, at which the statement resets. */
  export function readRows(statement: Statement, most: number, asBigInt: boolean, asArrays: boolean): object[];
  export function parameterNames(statement: Statement): (string | undefined)[];
  export function columnNames(statement: Statement): string[];
  type Names = (string | undefined)[];
  export function columnOrigins(statement: Statement): [columns: Names, databases: Names, tables: Names, types: Names];
  export function sql(statement: Statement, isExpanded: boolean): string;

  export function startSession(connection: Connection, schema: string, table: string | undefined): Session;
  export function sessionChanges(session: Session, asPatchset: boolean): Uint8Array;
  export function endSession(session: Session): void;
  /** `decide` gets a table's name or a kind of conflict. False if it aborted. */
  export function applyChanges(
    connection: Connection,
    changes: Uint8Array,
    decide: (about: string | number) => number,
  ): boolean;
  export function serialize(connection: Connection, schema: string): Uint8Array;
  export function deserialize(connection: Connection, schema: string, image: Uint8Array): void;
  export function startBackup(connection: Connection, source: string, location: string, target: string): Backup;
  /** `remaining` is missing once it is done. */
  export function stepBackup(backup: Backup, pages: number): [total: number, remaining: number | undefined];
  export function endBackup(backup: Backup): void;
}
