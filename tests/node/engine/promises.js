// The order in which jobs run, for every kind of value that can be awaited, returned or resolved with.
class Derived extends Promise {}
const values = {
  plain: () => 1,
  object: () => ({}),
  fulfilled: () => Promise.resolve(2),
  rejected: () => Promise.reject(3),
  pending: () =>
    Promise.resolve()
      .then()
      .then(() => 4),
  derived: () => Derived.resolve(5),
  thenable: () => ({ then: (resolve) => resolve(6) }),
  broken: () => ({
    get then() {
      throw 7;
    },
  }),
};
const uses = {
  await: async (make) => {
    await make();
  },
  return: async (make) => make(),
  then: (make) => Promise.resolve().then(make),
  resolve: (make) => Promise.resolve(make()),
  yield: (make) =>
    (async function* () {
      yield make();
    })().next(),
};
const log = [];
for (const [use, run] of Object.entries(uses)) {
  for (const [kind, make] of Object.entries(values)) {
    run(make).then(
      (value) => log.push(`${use} ${kind} ${JSON.stringify(value)}`),
      (error) => log.push(`${use} ${kind} threw ${error}`),
    );
  }
}
const cycle = Promise.resolve().then(() => cycle);
cycle.catch((error) => log.push(error.name));
(async () => {
  for (let turn = 0; turn < 12; turn++) log.push(`turn ${await turn}`);
  console.log(log.join("\n"));
})();

setTimeout(async () => {
  async function* source() {
    try {
      yield* [1, 2];
    } finally {
      await 0;
      console.log("closed");
    }
  }
  const bare = (members) => ({ [Symbol.asyncIterator]: () => ({ next: async () => ({ value: 1 }), ...members }) });
  for (const iterable of [source(), bare({}), bare({ return: () => Promise.reject("ignored") })]) {
    try {
      for await (const value of iterable) throw value;
    } catch (thrown) {
      console.log("caught", thrown);
    }
  }
  outer: for await (const a of source()) {
    for await (const b of source()) {
      if (b === 1) continue;
      if (a === 1) continue outer;
      return console.log("returned");
    }
  }
});
