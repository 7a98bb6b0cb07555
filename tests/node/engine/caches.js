// A warm inline cache must notice every change that it depends on.
const read = (object) => object.value;
const write = (object, value) => (object.value = value);
const warm = (run) => Array.from({ length: 50 }, run).at(-1);

const top = {};
const middle = Object.create(top);
const leaf = Object.create(middle);
const changes = [
  () => (top.value = 1),
  () => (top.value = 2),
  () => (middle.value = 3),
  () => Object.defineProperty(middle, "value", { get: () => 4, configurable: true }),
  () => delete middle.value,
  () => Object.setPrototypeOf(middle, { value: 5 }),
  () => Object.setPrototypeOf(middle, new Proxy({}, { get: () => 6 })),
  () => Object.setPrototypeOf(leaf, null),
  () => (leaf.value = 7),
  () => delete leaf.value,
];
console.log(changes.map((change) => (change(), warm(() => read(leaf)))));
console.log(
  warm(() => read(Object.create(null))),
  read(new Proxy({}, { get: () => "trapped" })),
);

function Point() {}
const written = (point) => (write(point, 1), Object.keys(point));
console.log(
  warm(() => written(new Point())),
  written(Object.preventExtensions(new Point())),
);
Object.defineProperty(Point.prototype, "value", { set() {}, configurable: true });
console.log(written(new Point()));
Object.defineProperty(Point.prototype, "value", { value: 0, writable: false });
console.log(written(new Point()));

const parent = {};
const child = Object.create(parent);
warm(() => (write({}, 1), read(child)));
write(parent, "late");
console.log(read(child));

const own = { value: 1 };
warm(() => write(own, 2));
write(Object.freeze(own), 3);
console.log(own);

const lengthOf = (list) => list.length;
const bytes = new Uint8Array(3);
console.log(warm(() => lengthOf(bytes)));
Object.defineProperty(Uint8Array.prototype, "length", { get: () => 9, configurable: true });
console.log(lengthOf(bytes));
delete Uint8Array.prototype.length;

const readGlobal = (0, eval)("() => typeof shared === 'undefined' ? 'none' : shared");
globalThis.shared = 1;
console.log(warm(readGlobal));
Object.defineProperty(globalThis, "shared", { get: () => 2 });
console.log(warm(readGlobal));
delete globalThis.shared;
console.log(warm(readGlobal));
