import { Readable, Writable } from "node:stream";
import { text } from "node:stream/consumers";

const [left, right] = ReadableStream.from(["é", "\ud83d", "\ude00"]).pipeThrough(new TextEncoderStream()).tee();
const unzipped = left.pipeThrough(new CompressionStream("gzip")).pipeThrough(new DecompressionStream("gzip"));
console.log(
  await Array.fromAsync(unzipped.pipeThrough(new TextDecoderStream())).then((parts) => parts.join("")),
  await text(Readable.fromWeb(right)),
);

const bytes = new ReadableStream({
  type: "bytes",
  start(controller) {
    for (const chunk of [[1], [2, 3, 4], [5]]) controller.enqueue(Uint8Array.from(chunk));
    controller.close();
  },
}).getReader({ mode: "byob" });
for (const view of [new Uint16Array(1), new Uint8Array(8), new Uint8Array(2)])
  console.log(Object.entries(await bytes.read(view)).sort(), view.length);

const endless = new ReadableStream({
  pull: (controller) => controller.enqueue("x"),
  cancel: (reason) => console.log("cancelled", reason.message),
});
const full = Writable.toWeb(new Writable({ highWaterMark: 1, write: (_chunk, _, done) => done(new Error("full")) }));
await endless.pipeTo(full).catch((error) => console.log(error.message, endless.locked, full.locked));

const writer = new WritableStream(
  { write: () => new Promise(setImmediate), abort: console.log },
  { highWaterMark: 2 },
).getWriter();
await writer.ready;
const writes = [1, 2, 3].map((chunk) => writer.write(chunk));
console.log(writer.desiredSize, await Promise.allSettled([...writes, writer.abort("enough"), writer.closed]));

const original = ReadableStream.from([1, 2]);
const moved = structuredClone(original, { transfer: [original] });
console.log(original.locked, await Array.fromAsync(moved));
