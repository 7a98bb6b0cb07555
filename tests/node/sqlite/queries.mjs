import { DatabaseSync } from "node:sqlite";

function show(name, action) {
  try {
    console.log(name, action());
  } catch (error) {
    console.log(name, error.name, error.message, { ...error });
  }
}

const db = new DatabaseSync(":memory:");
const one = (sql, ...values) => db.prepare(sql).get(...values);
show("version", () =>
  [one("SELECT sqlite_version() v").v, process.versions.sqlite].map((text) => /^3\.\d+\.\d+$/.test(text)),
);
db.exec("CREATE TABLE t(id INTEGER PRIMARY KEY, value)");
const insert = db.prepare("INSERT INTO t(value) VALUES (?)");
for (const value of [1.5, 7n, "é\0😀", "", "\ud800", new Uint8Array(), new Uint16Array([258]), null, true, 2n ** 63n]) {
  show("insert", () => insert.run(value));
}
show("rows", () => db.prepare("SELECT *, typeof(value) type FROM t").all());
show("columns", () => db.prepare("SELECT id AS key, 1 FROM t").columns());
show("iterate", () => [...db.prepare("SELECT id FROM t WHERE id < ?", { returnArrays: true }).iterate(3)]);
show("named", () => one("SELECT $a, ?, :b", { a: 1, ":b": 2 }, 3));
show("unknown", () => one("SELECT $a", { b: 1 }));
show("too many", () => one("SELECT ?", 1, 2));
show("large", () => one("SELECT 9007199254740993"));
show("bigint", () => db.prepare("SELECT 9007199254740993 n", { readBigInts: true }).get());
show("constraint", () => db.exec("INSERT INTO t VALUES (1, 1)"));
show("syntax", () => db.prepare("SELEC"));
show("built in", () => one("SELECT '{\"a\":[4]}' ->> '$.a[0]' json, pow(2, 10) math, date(0, 'unixepoch') date"));
db.exec("CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('quick fox'), ('slow dog')");
show("search", () => one("SELECT body FROM notes WHERE notes MATCH 'fox'"));
show("tag", () => db.createTagStore().get`SELECT ${"'; --"} text`);

db.function("twice", (value) => value + value);
db.function("broken", () => {
  throw new RangeError("from JavaScript");
});
db.aggregate("total_of", { start: 0, step: (sum, n) => sum + n, inverse: (sum, n) => sum - n });
show("function", () => one("SELECT twice(2) a, twice('x') b"));
show("function throws", () => one("SELECT broken()"));
show("aggregate fails", () => one("SELECT total_of(iif(id < 4, id, broken())) FROM t"));
show("groups", () => db.prepare("SELECT total_of(id) n FROM t GROUP BY id % 2").all());
show("window", () => db.prepare("SELECT total_of(id) OVER (ROWS 1 PRECEDING) n FROM t LIMIT 3").all());

const replica = new DatabaseSync(":memory:");
replica.deserialize(db.serialize());
const session = db.createSession({ table: "t" });
insert.run("late");
show("apply", () => [replica.applyChangeset(session.changeset()), replica.applyChangeset(session.changeset())]);
show("replica", () => replica.prepare("SELECT value FROM t ORDER BY id DESC").get());
replica.setAuthorizer(() => 1);
show("denied", () => replica.exec("DELETE FROM t"));

db.close();
show("closed", () => insert.run(1));
show("closed", () => db.exec(""));
