const move = (value) => structuredClone(value, { transfer: [value] });

const source = ReadableStream.from(["a", { b: 1 }]);
const moved = move(source);
console.log(source.locked, await Array.fromAsync(moved));

const { readable, writable } = move(new TransformStream({ transform: (chunk, out) => out.enqueue(chunk * 2) }));
ReadableStream.from([1, 2]).pipeTo(writable);
console.log(await Array.fromAsync(readable));

const failing = move(new ReadableStream({ pull: (controller) => controller.error(new RangeError("broken")) }));
await Array.fromAsync(failing).catch((error) => console.log(error.name, error.message));
process.exit();
