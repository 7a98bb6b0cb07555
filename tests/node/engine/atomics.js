const cells = new Int32Array(new SharedArrayBuffer(8, { maxByteLength: 16 }));
console.log(Atomics.add(cells, 0, 5), Atomics.compareExchange(cells, 0, 5, 7), Atomics.load(cells, 0));
console.log(Atomics.wait(cells, 0, 0), Atomics.notify(cells, 0));
const before = performance.now();
console.log(Atomics.wait(cells, 1, 0, 20), performance.now() - before >= 19);
cells.buffer.grow(16);
console.log(cells);
