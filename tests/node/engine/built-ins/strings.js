const { below, pick, repeat, sample } = require("./random.js");

const piece = () => pick(["a", "Bc", "é", "ю", "", "Z@[`{"]).repeat(pick([1, 1, 7, 40, 700]));
sample("joining", 200, () => {
  let text = "";
  const kept = repeat(below(200), () => {
    text = pick([
      () => text + piece(),
      () => piece() + text,
      () => text.concat(piece(), 1),
      () => `${text}${piece()}`,
    ])();
    return below(40) ? "" : text;
  });
  return [text, ...kept].map((each) => [
    each.length,
    each.substr(below(each.length + 1), 40),
    each.indexOf("ю", below(900)),
  ]);
});
sample("searching and comparing", 3000, () => {
  const [a, b] = repeat(2, () => repeat(below(50), () => pick([..."aaaaaaab", "Zé", "a"])).join("") + pick(["", "ю"]));
  return [a.indexOf(b.slice(0, 3), below(20)), a < b, a === b, a.toUpperCase(), b.toLowerCase(), a.split("b")];
});
