// Each call in its three forms, in a folder of its own.
import fs from "node:fs";
import { promisify } from "node:util";

const calls = [
  ["mkdir", "a/b/c", { recursive: true }],
  ["mkdir", "a"],
  ["writeFile", "a/b/é.txt", "héllo"],
  ["appendFile", "a/b/é.txt", "2121", "hex"],
  ["writeFile", "a/b/é.txt", "", { flag: "wx" }],
  ["readFile", "a/b/é.txt", "latin1"],
  ["readFile", "a"],
  ["readFile", "a\0"],
  ["symlink", "b/é.txt", "a/link"],
  ["readlink", "a/link"],
  ["truncate", "a/link", 2],
  ["readFile", "a/link"],
  ["cp", "a", "copy", { recursive: true, verbatimSymlinks: true }],
  ["readdir", "copy", { recursive: true }],
  ["rename", "copy", "a/b"],
  ["rmdir", "a"],
  ["stat", "a/link/x"],
  ["chmod", "a/b/é.txt", "9"],
  ["rm", "a", { recursive: true }],
  ["rm", "a", { force: true }],
  ["readdir", "."],
];
const forms = {
  sync: (name) => fs[`${name}Sync`],
  callback: (name) => promisify(fs[name]),
  promise: (name) => fs.promises[name],
};
for (const [form, choose] of Object.entries(forms)) {
  fs.mkdirSync(form);
  process.chdir(form);
  for (const [name, ...args] of calls) {
    try {
      const result = await choose(name)(...args);
      console.log(
        form,
        name,
        Array.isArray(result) ? result.sort() : name === "mkdir" ? result.split("/").at(-1) : result,
      );
    } catch (error) {
      console.log(form, name, error.name, error.code, error.syscall, error.path);
    }
  }
  process.chdir("..");
}

console.log(fs.globSync("**/*.txt", { exclude: ["sync/**"] }).sort(), fs.globSync("{sync,none}/*/"));
const handle = await fs.promises.open("file", "w+");
console.log(
  await handle.writev([Buffer.from("one\n"), Buffer.from("two")]),
  await handle.read(Buffer.alloc(3), 0, 3, 2),
);
await handle.utimes(1, 2.5);
console.log(
  (await handle.stat()).mtime,
  (await handle.stat({ bigint: true })).mtimeNs,
  await Array.fromAsync(handle.readLines({ start: 0 })),
);
