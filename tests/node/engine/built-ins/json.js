const { attempt, below, pick, repeat, sample } = require("./random.js");

const text = () =>
  repeat(below(5), () => pick(["a", "é", "ю", '"', "\\", "\n", "\u0001", "😀", "\ud800", "x".repeat(17)])).join("");
const key = () => pick(["a", "b", "c", "0", "7", "__proto__", `${text()}.`]);
const value = (depth) =>
  pick([
    text,
    () => below(1000) - 500,
    () => below(1e9) / 7e3,
    () => pick([true, false, null, undefined, -0, 1e21, NaN, new Date(0)]),
    () => repeat(depth < 3 ? below(4) : 0, () => value(depth + 1)),
    () => Object.fromEntries(repeat(depth < 3 ? below(5) : 0, () => [key(), value(depth + 1)])),
  ])();

sample("round trip", 4000, () => {
  const json = JSON.stringify(
    [value(0)],
    pick([null, null, ["a", 0], (name, each) => (name === "b" ? undefined : each)]),
    pick([0, 2, "\t"]),
  );
  return [json, JSON.parse(json), JSON.parse(json, (name, each) => (each === true ? name : each))];
});
sample("damaged", 4000, () => {
  const json = JSON.stringify([value(0)], null, below(2));
  const at = below(json.length);
  return JSON.parse(
    json.slice(0, at) + pick(["", ",", '"', "}", "0", "-", ".", "e", "\\", "x"]) + json.slice(at + pick([0, 1, 999])),
  );
});

const ring = { list: [{ inner: {} }] };
ring.list[0].inner.back = ring;
for (const bad of [ring, { big: 1n }]) console.log(attempt(() => JSON.stringify(bad)));
for (const bad of [undefined, {}, ""]) console.log(attempt(() => JSON.parse(bad)));
