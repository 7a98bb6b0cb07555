const { below, pick, repeat, sample } = require("./random.js");

const key = () => pick(["a", "b", "c", "d", "e", "f", "g", "h", "toString", "1", "4294967294", Symbol.iterator]);
const changes = [
  ...repeat(8, () => (object) => Reflect.set(object, key(), below(9))),
  (object) => Reflect.deleteProperty(object, key()),
  (object) => Reflect.defineProperty(object, key(), pick([{ value: 1 }, { get: () => 2, enumerable: true }])),
  (object) => Reflect.setPrototypeOf(object, pick([null, { z: 1 }])),
];
sample("listing and copying", 5000, () => {
  const object = {};
  repeat(below(7), () => pick(changes)(object));
  const copies = [{ ...object }, Object.assign({}, object)];
  const visited = [];
  copies.forEach(pick(changes));
  for (const name in object) visited.push(name, below(3) || delete copies[0][name]);
  for (const name in copies[1]) visited.push(name, Reflect.deleteProperty(copies[1], key()));
  return [Object.keys(object), Object.values(object), Object.entries(object), copies, visited];
});
