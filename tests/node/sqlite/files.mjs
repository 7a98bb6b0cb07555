import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { backup, DatabaseSync } from "node:sqlite";

function show(name, action) {
  try {
    console.log(name, action());
  } catch (error) {
    console.log(name, error.message, error.errcode);
  }
}

const PATH = "my dätä.db";
const child = (code) => [
  "-e",
  `const db = new (require("node:sqlite").DatabaseSync)("${PATH}", { timeout: 60000 }); ${code}`,
];
const db = new DatabaseSync(PATH);
const state = (from = db) => from.prepare("SELECT n, (SELECT * FROM pragma_integrity_check) health FROM counter").all();
db.exec("CREATE TABLE counter(n, padding); INSERT INTO counter VALUES (0, '')");

const other = new DatabaseSync(PATH);
db.exec("BEGIN; UPDATE counter SET n = 1");
show("reader beside a writer", () => state(other));
show("second writer", () => other.exec("UPDATE counter SET n = 2"));
other.exec("BEGIN; SELECT * FROM counter");
show("commit beside a reader", () => db.exec("COMMIT"));
other.close();
db.exec("COMMIT");

const increments =
  "db.exec('PRAGMA synchronous = OFF'); for (let i = 0; i < 50; i++) db.exec('UPDATE counter SET n = n + 1')";
await Promise.all([1, 2, 3].map(() => once(spawn(process.execPath, child(increments), { stdio: "inherit" }), "exit")));
show("three processes", state);

// The small cache makes the transaction reach the file before the kill.
const crash =
  "db.exec('PRAGMA cache_size = 1; BEGIN; UPDATE counter SET n = -1, padding = zeroblob(500000)'); process.kill(process.pid, 9)";
console.log(spawnSync(process.execPath, child(crash)).signal, fs.statSync(PATH).size > 100000);
show("after a crash", state);

console.log("pages", await backup(db, "copy.db", { rate: 1, progress: console.log }));
const copy = new DatabaseSync("copy.db", { readOnly: true });
show("copy", () => state(copy));
show("read-only", () => copy.exec("DELETE FROM counter"));

db.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; UPDATE counter SET n = 5");
db.close();
db.open();
show("write-ahead log", state);
db.close();

fs.writeFileSync("text.db", "not a database ".repeat(20));
show("other file", () => state(new DatabaseSync("text.db")));
show("no folder", () => new DatabaseSync("missing/a.db"));
console.log(fs.readdirSync(".").filter((name) => name.includes(".db")));
