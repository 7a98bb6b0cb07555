const { setTimeout: sleep, setInterval: every } = require("node:timers/promises");

const seen = [];
setImmediate(() => {
  seen.push("immediate");
  for (const delay of [300, 20, 150, 20]) setTimeout((label) => seen.push(label), delay, `${delay} ms`);
  clearTimeout(Number(setTimeout(() => seen.push("never"), 30)));
});
process.nextTick(() => seen.push("tick"));
queueMicrotask(() => seen.push("microtask"));

(async () => {
  await new Promise(setImmediate);
  await sleep(400);
  let rounds = 0;
  for await (const value of every(1, "round")) if (seen.push(value) && ++rounds === 2) break;
  await sleep(60_000, 0, { signal: AbortSignal.timeout(1) }).catch((error) => seen.push(error.code));
  const again = setTimeout(() => (++rounds < 5 ? again.refresh() : console.log(seen, rounds)), 1);
})();
