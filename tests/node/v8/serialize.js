const v8 = require("node:v8");

function attempt(label, action) {
  try {
    console.log(label, action());
  } catch (error) {
    console.log(label, error.name, error.code, error.message);
  }
}

const shared = { label: "shared" };
const ring = new Map();
ring.set(ring, new Set([ring]));
const memory = new ArrayBuffer(8);
const values = [
  [undefined, null, true, -1, -0, 2 ** 31, 0n, -(2n ** 70n), "", "é", "a€", "\ud800"],
  { 2: "index", name: shared, again: shared, ["__proto__"]: 1 },
  Object.assign(Array(5), { 3: "sparse", extra: 1 }),
  [new Date(5), /a/giy, Object(1), Object("s"), Object(false), Object(1n), ring],
  [Buffer.from("abc"), new Float32Array([1.5]), new Uint16Array(memory, 2, 2), new DataView(memory, 1), memory],
  Object.assign(new RangeError("far", { cause: shared }), { stack: "RangeError: far" }),
  new (class Point {
    x = 1;
  })(),
];
for (const value of values) {
  const bytes = v8.serialize(value);
  console.log(bytes.toString("hex"), v8.deserialize(bytes));
}
for (const value of values.toSpliced(4, 1)) console.log(structuredClone(value));

const [view, whole] = structuredClone([new Uint8Array(memory, 4), memory], { transfer: [memory] });
console.log(view.buffer === whole, view.byteOffset, memory.detached);

for (const value of [() => 1, Symbol("s"), new WeakMap(), { deep: [Promise.resolve()] }, memory])
  attempt("clone", () => structuredClone(value));
const valid = v8.serialize(values[1]);
for (let length = 0; length < valid.length; length += 7)
  attempt(length, () => v8.deserialize(valid.subarray(0, length)));
