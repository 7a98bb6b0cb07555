import { once } from "node:events";
import http from "node:http";
import zlib from "node:zlib";

const ENCODERS = { gzip: zlib.gzipSync, deflate: zlib.deflateRawSync, br: zlib.brotliCompressSync };

const server = http.createServer(async (request, response) => {
  const [, route, detail] = request.url.split("/");
  if (route === "redirect") return response.writeHead(Number(detail), { location: "/echo" }).end();
  if (route === "loop") return response.writeHead(302, { location: "/loop" }).end();
  if (route === "encoded") return response.setHeader("content-encoding", detail).end(ENCODERS[detail]("décodé"));
  if (route === "endless") return response.write("first");
  response.setHeader("content-type", request.headers["content-type"] ?? "none").setHeader("x-method", request.method);
  return response.end(Buffer.concat(await request.toArray()));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const at = (path, init) => fetch(`http://127.0.0.1:${server.address().port}${path}`, init);

for (const status of [302, 307]) {
  const response = await at(`/redirect/${status}`, { method: "POST", body: "kept" });
  console.log(status, response.redirected, response.headers.get("x-method"), await response.text());
}
console.log(await at("/loop").catch((error) => [error.message, error.cause.message]));
for (const name of Object.keys(ENCODERS)) console.log(name, await (await at(`/encoded/${name}`)).text());

const form = new FormData();
form.append('a"b', "1\n2");
form.append("file", new Blob(["bytes"], { type: "text/x" }), "é.txt");
for (const [name, value] of await (await at("/echo", { method: "POST", body: form })).formData()) {
  console.log(name, typeof value === "string" ? value : [value.name, value.type, await value.text()]);
}
const streamed = await at("/echo", {
  method: "PUT",
  duplex: "half",
  body: ReadableStream.from([Uint8Array.of(1), Uint8Array.of(2)]),
});
console.log(
  await streamed.clone().bytes(),
  await streamed.arrayBuffer(),
  await streamed.text().catch((error) => error.message),
);

const controller = new AbortController();
const reader = (await at("/endless", { signal: controller.signal })).body.getReader();
await reader.read();
controller.abort();
console.log(await reader.read().catch((error) => error.name));

console.log(await (await fetch("data:text/plain;base64,aGk=")).text(), [
  ...new Headers([
    ["B", " 1 "],
    ["a", "2"],
    ["b", "3"],
  ]),
]);
server.close().closeAllConnections();
