// Functions below node_modules are compiled on their first call. These are the bodies that skimming could
// misread, and the scopes that a function compiled later could miss.
const vm = require("node:vm");

function attempt(action) {
  try {
    return action();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}

const padding = `/* ${"long enough to be skipped ".repeat(3)} */`;
const run = (source) =>
  attempt(() => vm.runInThisContext(source.replaceAll("§", `0; ${padding}`), "/node_modules/a/index.js"));

const bodies = [
  "if (a) /}/.test(b); return c",
  "return (a) / 2 / b + [a][0] / b",
  "{} /}/.test(a); return b",
  "return a++ / b, typeof /[/}]/, c",
  "return `}${ { x: `${a}}` }.x }\\`${b}`",
  'return "}\\"" + \'{\' + a // }\n',
  "return [...[a], 1..toFixed(b), { if: () => c }.if() / b]",
  "var x = 1.\nreturn a",
  "x: for (;;) break x\n/}/.test(a); return b",
  'const a = "inner"; { let b = 0; } return a + b',
  "a = 5; c = 6",
  "return typeof missing + delete a + missing",
  "return this.name + arguments.length",
  "return () => { §return new.target }",
  'return eval("a + b")',
  "return \\u0061 + é",
  "return later",
  "<!-- }\nreturn a",
];
const wrappers = [
  "function f() { §BODY } return f.call(this)",
  "return (() => { §BODY })()",
  "return ({ m(z = b) { §BODY } }).m()",
];
for (const body of bodies) {
  const results = wrappers.map((wrapper) =>
    run(
      `(function () { var a = 8, é = 1; let b = 2; const c = 3; ${wrapper.replace("BODY", () => body)}; let later; }).call({ name: 'n' }, 1)`,
    ),
  );
  console.log(results.map((result) => (typeof result === "function" ? result() : `${result}`)).join(" | "));
}

for (const source of [
  "var named = function self(n) { §return n ? self(n - 1) + 1 : 0 }; named(3)",
  "(function () { function f() { §return f } const g = f; f = 1; return g() })()",
  "class A { #p = 1; m() { §return this.#p } #q() { §return 2 } get g() { §return A.name } r() { return this.#q() } } [new A().m(), new A().g, new A().r()]",
  "new (class { #p = 1; #q() { return 2 } set #s(v) { this.#p = v } m(a = this.#q(), b = this.#s = 3, c = this.#p) { §return [a, b, c] } })().m()",
  "({ __proto__: { x: 1 }, m(y = super.x) { §return y } }).m()",
  "var generate = function* (n) { §yield n; yield* [n + 1] }; [...generate(1), ...generate(3)]",
  "(function () { var x = 1; with ({ x: 2, y: 3 }) { let y = 4; var f = function () { §return [x, y] } } return f() })()",
  '(function () { function g() { var x = 2; return function () { §return [y, x] } } eval("var x = 1, y = 3"); return g()() })()',
  "var makers = []; for (let i = 0; i < 3; i++) makers.push(() => { §return i }); makers.map((make) => make())",
  'function strict() { "use strict"; §return this } [strict(), strict.length, strict.toString().length]',
  'function thrower() { §\n  return new Error().stack.split("\\n")[1] } thrower()',
  `(function () { ${Array.from({ length: 200 }, (_, i) => `const c${i} = ${i}; { let c0 = -${i}; var v${i} = () => c0 + c${i}; }`).join("")} return v7() + c0 })()`,
  `(function () { ${Array.from({ length: 200 }, (_, i) => `let c${i};`).join("")} { var c150; } })()`,
])
  console.log(JSON.stringify(run(source)));
