// The order of events and callbacks, on which programs depend.
const { compose, PassThrough, Readable, Transform, Writable } = require("node:stream");
const { finished, pipeline } = require("node:stream/promises");

function traced(name, stream) {
  const { emit } = stream;
  stream.emit = (type, ...args) => {
    if (!/Listener/.test(type)) console.log(name, type, type === "data" ? String(args[0]) : (args[0]?.code ?? ""));
    return emit.call(stream, type, ...args);
  };
  return stream;
}

(async () => {
  for (const defer of [(done) => done(), process.nextTick, setImmediate]) {
    const chunks = ["ab", "cde", "f", null];
    const source = traced(
      "source",
      new Readable({ highWaterMark: 2, read: () => defer(() => source.push(chunks.shift())) }),
    );
    const upper = traced(
      "upper",
      new Transform({ transform: (chunk, _, done) => defer(() => done(null, String(chunk).toUpperCase())) }),
    );
    const sink = traced("sink", new Writable({ highWaterMark: 2, write: (_chunk, _, done) => defer(done) }));
    await finished(source.pipe(upper).pipe(sink));
  }

  const batched = traced("batched", new Writable({ writev: (writes, done) => done(console.log(writes.length)) }));
  batched.cork();
  for (const text of "abc") batched.write(text, () => console.log("wrote", text));
  await finished(batched.end(() => console.log("ended")));

  const streams = [
    Readable.from(["a", "b"]),
    new PassThrough(),
    new Writable({ write: (_chunk, _, done) => done(new Error("full")) }),
  ];
  await pipeline(streams).catch((error) =>
    console.log(
      error.message,
      streams.map((stream) => stream.destroyed),
    ),
  );

  const doubled = compose(async function* (numbers) {
    for await (const number of numbers) yield number * 2;
  });
  console.log(
    await Readable.from([1, 2, 3, 4])
      .pipe(doubled)
      .filter((number) => number > 2)
      .map(async (number) => number + 1, { concurrency: 2 })
      .toArray(),
  );
})();
