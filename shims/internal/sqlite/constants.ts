// SQLite's numbers.

function numbered(prefix: string, first: number, names: string): Record<string, number> {
  return Object.fromEntries(names.split(/\s+/).map((name, index) => [prefix + name, first + index]));
}

const ACTIONS = `CREATE_INDEX CREATE_TABLE CREATE_TEMP_INDEX CREATE_TEMP_TABLE CREATE_TEMP_TRIGGER CREATE_TEMP_VIEW
  CREATE_TRIGGER CREATE_VIEW DELETE DROP_INDEX DROP_TABLE DROP_TEMP_INDEX DROP_TEMP_TABLE DROP_TEMP_TRIGGER
  DROP_TEMP_VIEW DROP_TRIGGER DROP_VIEW INSERT PRAGMA READ SELECT TRANSACTION UPDATE ATTACH DETACH ALTER_TABLE
  REINDEX ANALYZE CREATE_VTABLE DROP_VTABLE FUNCTION SAVEPOINT`;

export const constants: Record<string, number> = {
  ...numbered("SQLITE_CHANGESET_", 0, "OMIT REPLACE ABORT"),
  ...numbered("SQLITE_CHANGESET_", 1, "DATA NOTFOUND CONFLICT CONSTRAINT FOREIGN_KEY"),
  ...numbered("SQLITE_", 0, "OK DENY IGNORE"),
  ...numbered("SQLITE_", 1, ACTIONS),
  SQLITE_COPY: 0,
  SQLITE_RECURSIVE: 33,
};

export const SWITCHES = {
  foreignKeys: 1002,
  defensive: 1010,
  quotedStringsInQueries: 1013,
  quotedStringsInSchema: 1014,
};

export const LIMITS = numbered(
  "",
  0,
  "length sqlLength column exprDepth compoundSelect vdbeOp functionArg attach likePatternLength variableNumber triggerDepth",
);
