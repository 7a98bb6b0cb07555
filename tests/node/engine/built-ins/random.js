// A seeded source of test inputs, and a digest that keeps thousands of results to one line.
let seed = 1;
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const pick = (choices) => choices[below(choices.length)];
const repeat = (count, make) => Array.from({ length: count }, (_, i) => make(i));

function attempt(run) {
  try {
    return run();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}

// Prints a digest of `count` results, or each of them if VERBOSE is set.
function sample(name, count, run) {
  let digest = 0;
  for (let i = 0; i < count; i++) {
    const text = JSON.stringify(attempt(run)) ?? "";
    if (process.env.VERBOSE) console.log(text);
    for (let at = 0; at < text.length; at++) digest = (digest * 31 + text.charCodeAt(at)) | 0;
  }
  console.log(name, digest);
}

module.exports = { attempt, below, pick, repeat, sample };
