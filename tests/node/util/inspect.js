const { inspect, format } = require("node:util");

const withStack = (error, stack) => Object.assign(error, { stack });
const ring = { name: "ring", list: [] };
ring.list.push(ring, { ring });
const revocable = Proxy.revocable({}, {});
revocable.revoke();
const started = new Map(Object.entries({ a: 1, b: 2, c: 3 })).entries();
started.next();
const rejected = Promise.reject(new Set([1]));
rejected.catch(() => {});
const sparse = Object.assign(Array(10), { 2: "two", 7: undefined, extra: true });
class Shape {
  side = 1;
  get area() {
    return 1;
  }
}
class Stack extends Array {}
class Failure extends TypeError {}

const values = [
  [-0, 1e21, 12345678.9, -5n, NaN, Symbol("a b"), null, undefined],
  ["it's", `"'`, "`'\"", "tab\t\x1b\x7f\ud800", "line one\n".repeat(12)],
  { plain: 1, "not plain": 2, 3: 4, [Symbol("key")]: 5, ["__proto__"]: 6, nested: { a: { b: { c: 1 } } } },
  [ring, sparse, Stack.of(1, 2), new Shape(), Shape, Stack, async function* walk() {}, () => {}],
  [new Map([[{ a: 1 }, new Set([[]])]]), started, new Set([1]).values(), new WeakSet(), Promise.resolve(1), rejected],
  [new Date(0), new Date(NaN), /a\/b/giu, Object(1), Object("ab"), Object(2n), Object(Symbol.iterator)],
  [
    new Uint8Array(3),
    new Float64Array([-0, 1.5]),
    new ArrayBuffer(2),
    new DataView(new ArrayBuffer(4), 1),
    Buffer.from("hi"),
  ],
  [
    Object.create(null),
    Object.create(Object.create(null)),
    Object.setPrototypeOf([1], null),
    Math,
    new Proxy([1], {}),
    revocable.proxy,
  ],
  [
    withStack(new Failure("bad", { cause: 1 }), "TypeError: bad\n    at here (a.js:1:1)"),
    withStack(new AggregateError([1]), ""),
  ],
  Array.from({ length: 120 }, (_, index) => index ** 2),
  "漢字 and wide 😀 words of all lengths make for columns that are uneven".split(" "),
  { wrapped: { [inspect.custom]: (depth, options) => `depth ${depth}\n${options.stylize("styled", "number")}` } },
];
const settings = [{}, { compact: true, breakLength: 40 }, { compact: false, depth: 1 }, { colors: true, sorted: true }];
settings.push({ maxArrayLength: 2, maxStringLength: 3, showProxy: true });
for (const options of settings) for (const value of values) console.log(inspect(value, options));
console.log(inspect([-1234567.12345, 10n ** 9n], { numericSeparator: true }));
console.log(inspect([new Shape(), new Int8Array(1), [1]], { showHidden: true, getters: true }));

class Named {
  toString() {
    return "named";
  }
}
for (const placeholder of "sdifjoOc%x") {
  for (const value of ["1.5px", -0, 7n, null, Symbol("s"), [{ a: [1] }], new Named()]) {
    if (placeholder !== "j" || typeof value !== "bigint") console.log(format(`<%${placeholder}>`, value, "rest"));
  }
}
console.log(format("%j %s %%", ring), format(1, "%s", 2), format());
