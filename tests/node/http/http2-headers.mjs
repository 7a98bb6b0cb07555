import { AsyncLocalStorage } from "node:async_hooks";
import { once } from "node:events";
import http2 from "node:http2";

const server = http2.createServer({ settings: { maxConcurrentStreams: 2 } });
server.on("stream", (stream, headers, _flags, raw) => {
  console.log("server", raw.slice(8), headers[http2.sensitiveHeaders]);
  stream.respond([":status", "201", "x", "1", "Y", "2", "x", "3", "Date", "never"]);
  stream.end("body");
});
await once(server.listen(0), "listening");
const url = `http://localhost:${server.address().port}`;

const session = http2.connect(url);
const storage = new AsyncLocalStorage();
const requests = [
  ["a", "1", "B", "2", "a", "3"],
  { secret: "s".repeat(300), open: "o", cookie: "short", [http2.sensitiveHeaders]: ["Secret"] },
];
for (const [index, headers] of requests.entries()) {
  const stream = storage.run(index, () => session.request(headers));
  stream.on("response", (_headers, _flags, raw) => console.log("client", storage.getStore(), raw));
  await once(stream.resume(), "close");
}
session.close();

// Sent before the client can know of the limit.
server.removeAllListeners("stream").on("stream", (stream) => stream.on("error", () => {}));
const eager = http2.connect(url);
const streams = [0, 1, 2].map(() => eager.request({ ":method": "POST" }));
console.log((await once(streams[2], "error"))[0].message);
process.exit();
