const text = (string) => [string.length, ...Buffer.from(string)];
const list = (entries) => [entries.length, ...entries.flat()];
const sized = (bytes) => [bytes.length, ...bytes];
const section = (id, entries) => [id, ...sized(list(entries))];
const [I32, I64, F64, EXTERN] = [0x7f, 0x7e, 0x7c, 0x6f];
const type = (parameters, results) => [0x60, ...list(parameters), ...list(results)];

// Name, type and body. Function 0 is the import.
const functions = [
  ["viaImport", 0, [0x20, 0, 0x10, 0]],
  ["load", 0, [0x20, 0, 0x2d, 0, 0]],
  ["grow", 0, [0x20, 0, 0x40, 0]],
  ["swap", 1, [0x20, 1, 0x20, 0]],
  ["same", 2, [0x20, 0]],
  ["trap", 0, [0x00]],
  ["recurse", 0, [0x20, 0, 0x10, 7]],
];
const bytes = Uint8Array.from(
  [
    [0, 97, 115, 109, 1, 0, 0, 0],
    section(1, [type([I32], [I32]), type([I64, F64], [F64, I64]), type([EXTERN], [EXTERN])]),
    section(2, [[...text("env"), ...text("f"), 0, 0]]),
    section(
      3,
      functions.map((each) => each[1]),
    ),
    section(5, [[1, 1, 200, 1]]),
    section(7, [...functions.map(([name], index) => [...text(name), 0, index + 1]), [...text("memory"), 2, 0]]),
    section(
      10,
      functions.map((each) => sized([0, ...each[2], 0x0b])),
    ),
    [0, ...sized([...text("note"), 1, 2])],
  ].flat(),
);

function show(label, action) {
  try {
    console.log(label, action());
  } catch (error) {
    console.log(label, "threw", error?.name ?? error);
  }
}

const compiled = new WebAssembly.Module(bytes);
let callback;
const { exports: wasm } = new WebAssembly.Instance(compiled, { env: { f: (value) => callback(value) } });
show("shape", () => [
  WebAssembly.Module.imports(compiled),
  WebAssembly.Module.exports(compiled).at(-1),
  `${wasm.memory}`,
]);
show("section", () => WebAssembly.Module.customSections(compiled, "note"));
show("values", () => [
  wasm.swap(-(2n ** 63n), "1.5"),
  wasm.same(wasm) === wasm,
  wasm.same(undefined),
  wasm.swap.length,
]);
show("bigint", () => wasm.swap(1, 1));

callback = (depth) => (depth === 0 ? 0 : wasm.viaImport(depth - 1) + 1);
show("re-entry", () => wasm.viaImport(50));
callback = () => {
  throw "mine";
};
for (const name of ["viaImport", "trap", "recurse", "load"]) show(name, () => wasm[name](65536));

const view = new Uint8Array(wasm.memory.buffer);
view[9] = 7;
show("shared", () => [wasm.load(9), wasm.memory.buffer === view.buffer, wasm.grow(100), view.length]);
new Uint8Array(wasm.memory.buffer)[100 * 65536] = 8;
show("grown", () => [
  wasm.load(100 * 65536),
  wasm.memory.grow(1),
  new Uint8Array(wasm.memory.buffer)[9],
  wasm.grow(999),
]);
show("too far", () => wasm.memory.grow(999));

const own = new WebAssembly.Memory({ initial: 0, maximum: 3 });
show("own memory", () => [
  own.buffer.byteLength,
  own.grow(3),
  (new Uint8Array(own.buffer)[196607] = 1),
  own.buffer.byteLength,
]);
show("own maximum", () => own.grow(1));
show("own too large", () => new WebAssembly.Memory({ initial: 65537 }));

const table = new WebAssembly.Table({ element: "anyfunc", initial: 1 });
show("table", () => [table.grow(1, wasm.load), table.get(0), table.get(1) === wasm.load, table.length]);
show("table index", () => table.get(2));
show("table value", () => table.set(0, () => {}));
const counter = new WebAssembly.Global({ value: "i64", mutable: true });
show("global", () => [counter.value++, counter.value]);

show("valid", () => [WebAssembly.validate(bytes), WebAssembly.validate(bytes.subarray(1))]);
show("invalid", () => new WebAssembly.Module(bytes.subarray(0, 20)));
for (const imports of [undefined, {}, { env: {} }, { env: { f: wasm.swap } }]) {
  show("link", () => new WebAssembly.Instance(compiled, imports));
}
show("in a context", () => require("node:vm").runInNewContext("WebAssembly.validate(bytes)", { bytes }));
show("clone", () => WebAssembly.Module.exports(structuredClone(compiled)).length);
WebAssembly.instantiateStreaming(new Response(bytes, { headers: { "content-type": "application/wasm" } }), {
  env: { f: wasm.load },
}).then(({ instance }) => show("linked", () => instance.exports.viaImport(9)));
