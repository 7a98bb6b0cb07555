// Seeded random paths through every function.
const path = require("node:path");

let state = 7;
const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
const draw = (pieces) => Array.from({ length: below(6) }, () => pieces[below(pieces.length)]).join("");
const POSIX = ["/", "/", ".", "..", "a", "bc", ".x", "x.y", "é "];
const GLOBS = ["/", "*", "**/", "?", "a", "b", "[ab]", "[!a]", "{a,b}", "@(a|b)", "+(a)"];

for (let round = 0; round < 400; round++) {
  const [first, second] = [draw(POSIX), draw(POSIX)];
  const answers = ["normalize", "dirname", "basename", "extname", "isAbsolute"].map((name) => path[name](first));
  console.log(
    first,
    second,
    ...answers,
    path.join(first, second),
    path.resolve("/r", first, second),
    path.relative(`/${first}`, `/${second}`),
  );
  const windows = draw([...POSIX, "\\", "c:"]);
  console.log(path.win32.normalize(windows), path.win32.join(windows, second), path.win32.parse(windows).root);
  const [name, pattern] = [`a${draw(["/a", "/b", "a", "b", "/.a"])}`, draw(GLOBS)];
  console.log(name, pattern, path.matchesGlob(name, pattern));
}
