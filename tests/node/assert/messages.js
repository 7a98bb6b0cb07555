const assert = require("node:assert");

const cycle = () => {
  const value = { list: [] };
  value.list.push(value);
  return value;
};
const pairs = [
  [1, "1"],
  [0, -0],
  [NaN, NaN],
  ["a long enough string", "a long enough strong"],
  ["one\ntwo\n".repeat(9), `${"one\ntwo\n".repeat(8)}one\nthree\n`],
  [
    { a: 1, b: [1, 2, 3] },
    { a: 1, b: [1, 3] },
  ],
  [Object.assign(Array(2), { 1: 1 }), [undefined, 1]],
  [Object.create(null), {}],
  [new Set([{ a: 1 }, { a: 1, b: 2 }]), new Set([{ a: 1, b: 2 }, { a: 1 }])],
  [new Map([[1, { a: 1, b: 2 }]]), new Map([["1", { a: 1, b: 2 }]])],
  [new Date(1), new Date(2)],
  [Buffer.from("abc"), Buffer.from("ac")],
  [new TypeError("a", { cause: 1 }), new TypeError("a")],
  [new URL("http://a.example"), new URL("http://a.example/")],
  [cycle(), cycle()],
];

function report(action) {
  try {
    action();
    console.log("passed");
  } catch (error) {
    console.log(error.code, error.operator, error.generatedMessage, error.message);
  }
}

const methods = [
  "equal",
  "strictEqual",
  "deepEqual",
  "deepStrictEqual",
  "notDeepStrictEqual",
  "partialDeepStrictEqual",
];
for (const [actual, expected] of pairs) {
  for (const method of methods)
    if (!(actual instanceof URL) || method.startsWith("deep")) report(() => assert[method](actual, expected));
}

const fail = () => {
  throw Object.assign(new RangeError("too far"), { code: "FAR" });
};
for (const expected of [
  RangeError,
  TypeError,
  /near/,
  { code: "FAR", message: /far/ },
  { code: "NEAR" },
  () => 1,
  "too far",
]) {
  report(() => assert.throws(fail, expected));
}
report(() => assert.doesNotThrow(fail, "why"));
report(() => assert.ok(pairs.length === ")".length));
report(() => assert.strictEqual(1, 2, "custom"));
report(() => assert.match("abc", /d/));
assert.rejects(Promise.resolve(), Error).catch((error) => console.log(error.message));
