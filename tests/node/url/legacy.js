const querystring = require("node:querystring");
const url = require("node:url");

let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const pick = (choices) => choices[random(choices.length)];

const starts = [
  "http://",
  "HTTPS://u:p%40@",
  "file://",
  "mailto:",
  "foo://",
  "http:",
  "javascript:",
  "//",
  "/",
  "",
  "",
  "",
];
const hosts = ["a.example", "B.example:81", "[::1]", "é.example", ""];
const pieces = ["/", "/", "a", "b c", "..", ".", "?q=1", "#h", "\\", "@", ";"];
const sample = () => pick(starts) + pick(hosts) + Array.from({ length: random(6) }, () => pick(pieces)).join("");

for (let round = 0; round < 300; round++) {
  const [base, reference] = [sample(), sample()];
  try {
    console.log(base, reference, JSON.stringify(url.parse(base, round % 2 === 0)), url.resolve(base, reference));
  } catch (error) {
    console.log(base, reference, error.code);
  }
}

const fields = ["a", "b", "=", "&", "&", "+", "%41", "%zz", "%E2%82", "%C3%A9"];
for (let round = 0; round < 80; round++) {
  const query = Array.from({ length: random(9) }, () => pick(fields)).join("");
  console.log(query, querystring.stringify(querystring.parse(query)));
}
