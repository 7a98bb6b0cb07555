import { once } from "node:events";
import { text } from "node:stream/consumers";
import {
  BroadcastChannel,
  MessageChannel,
  receiveMessageOnPort,
  setEnvironmentData,
  SHARE_ENV,
  Worker,
} from "node:worker_threads";

const start = (body, options) =>
  new Worker(`const threads = require("worker_threads"), { parentPort, workerData } = threads; ${body}`, {
    eval: true,
    ...options,
  });
const next = async (source, event = "message") => (await once(source, event))[0];
const exitOf = (worker) => new Promise((resolve) => worker.on("exit", resolve));

setEnvironmentData("shared", { a: 1 });
const data = { map: new Map([[1n, new Date(0)]]), bytes: new Uint16Array([1, 2]) };
const identity =
  "[threads.isMainThread, threads.threadId, workerData, threads.getEnvironmentData('shared'), process.argv.slice(1), process.env.ONLY, process.pid]";
const told = await next(
  start(`parentPort.postMessage(${identity})`, { workerData: data, argv: [7], env: { ONLY: 1 } }),
);
console.log(told.slice(0, -1), told.at(-1) === process.pid, data.bytes.length);

// A port keeps its unread messages as it moves out, on to a nested worker, and back.
const { port1, port2 } = new MessageChannel();
port1.postMessage("sent before it left");
const back =
  "const { parentPort, workerData } = require('worker_threads'); parentPort.postMessage(workerData, [workerData])";
const relay = `new threads.Worker(${JSON.stringify(back)}, { eval: true, workerData, transferList: [workerData] })
  .on("message", (port) => parentPort.postMessage(port, [port]))`;
const travelled = next(start(relay, { workerData: port2, transferList: [port2] }));
port1.postMessage("sent on its way");
const returned = await travelled;
console.log(receiveMessageOnPort(returned), receiveMessageOnPort(returned), receiveMessageOnPort(returned));
returned.ref();
port1.close();
await once(returned, "close");

// Far more than a socket holds, sent by a worker that ends at once, to a parent that is busy.
const flood = start(
  "for (let i = 0; i < 3000; i++) parentPort.postMessage(new Uint8Array(i === 9 ? 3e6 : 500).fill(i)); process.exit(300)",
);
let [count, sum] = [0, 0];
flood.on("message", (bytes) => (sum += bytes.length + (bytes.at(-1) === count++ % 256 ? 0 : NaN)));
console.log(await exitOf(flood), count, sum);

const failing = start("throw Object.assign(new RangeError('no', { cause: 1 }), { code: 'E_NO' })");
failing.on("error", (error) => console.log(error instanceof RangeError, error.message, error.code, error.cause));
console.log(await exitOf(failing));

const busy = start("parentPort.postMessage(0); for (;;);");
await next(busy);
console.log(await busy.terminate(), busy.threadId);

const shouting = start("process.stdin.on('data', (chunk) => console.log(String(chunk).toUpperCase()))", {
  stdin: true,
  stdout: true,
});
shouting.stdin.end("quiet");
console.log(await text(shouting.stdout));

const news = new BroadcastChannel("news");
start("const news = new BroadcastChannel('news'); news.postMessage('extra'); news.close()");
console.log((await next(news)).data);
news.close();

await exitOf(start("process.env.FROM_WORKER = 'set'", { env: SHARE_ENV }));
console.log(process.env.FROM_WORKER);

start("for (;;);").unref();
