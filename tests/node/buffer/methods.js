const { transcode, isUtf8 } = require("node:buffer");

function attempt(label, action) {
  try {
    console.log(label, action());
  } catch (error) {
    console.log(label, error.name, error.code, error.message);
  }
}

for (const method of Object.keys(Buffer.prototype)
  .filter((name) => /^write./.test(name))
  .sort()) {
  const toValue = method.includes("Big") ? BigInt : Number;
  for (const [value, offset] of [
    [-2, 1],
    [200, 0],
    [2 ** 47, 0],
    [1, 9],
    [1, 0.5],
  ]) {
    const buffer = Buffer.alloc(9);
    attempt(method, () =>
      [
        buffer[method](toValue(value), offset, 5),
        buffer.toString("hex"),
        buffer[method.replace("write", "read")](offset, 5),
      ].join(),
    );
  }
}

const digits = () => Buffer.from("01234567");
attempt("fill", () => [digits().fill("ab", 1, 6), digits().fill(257), digits().fill("ff00", "hex"), digits().fill("")]);
attempt("fill with nothing", () => digits().fill("zz", "hex"));
attempt("overlapping copy", () => {
  const buffer = digits();
  return [buffer.copy(buffer, 2, 0, 100), buffer];
});
attempt("concat", () => [Buffer.concat([digits(), new Uint8Array(1)], 12), Buffer.concat([digits()], 3)]);
attempt("swap", () => [digits().swap16(), digits().swap64(), digits().slice(-3, -1)]);
attempt("odd swap", () => Buffer.alloc(3).swap32());
attempt("from", () => [
  Buffer.from(new Uint16Array([258])),
  Buffer.from(digits().toJSON()),
  Buffer.from(new ArrayBuffer(4), 1, 2),
]);
attempt("from a number", () => Buffer.from(1));
attempt("unknown encoding", () => digits().toString("utf32"));
attempt("transcode", () => [transcode(Buffer.from("é€"), "utf8", "latin1"), isUtf8(Buffer.of(0xed, 0xa0, 0x80))]);
attempt("the pool stays attached", () => {
  const [first, second] = [digits(), digits()];
  try {
    first.buffer.transfer();
  } catch (error) {
    console.log(error.name);
  }
  return second;
});
