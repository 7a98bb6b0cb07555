const { once } = require("node:events");
const http = require("node:http");

const server = http.createServer((request, response) => {
  if (request.url === "/vanish") return request.socket.destroy();
  if (request.url === "/silent") return undefined;
  response.setHeader("Set-Cookie", ["a=1", "b=2"]).writeHead(201, "Made", { Trailer: "Sum" }).addTrailers({ Sum: "é" });
  return request.pipe(response);
});
server.on("connect", (request, socket) => socket.end(`HTTP/1.1 200 OK\r\n\r\ntunnel to ${request.url}`));

server.listen(0, async () => {
  const target = { port: server.address().port, agent: new http.Agent({ keepAlive: true, maxSockets: 1 }) };
  for (const size of [3, 3e6]) {
    const request = http.request({ ...target, method: "PUT" }).end(Buffer.alloc(size));
    const [response] = await once(request, "response");
    const { length } = Buffer.concat(await response.toArray());
    console.log(
      response.statusMessage,
      response.headers["set-cookie"],
      response.trailers,
      length,
      request.reusedSocket,
    );
    await new Promise(setImmediate);
  }
  console.log((await once(http.get({ ...target, path: "/vanish" }), "error"))[0].message);
  const waiting = http
    .get({ ...target, path: "/silent", timeout: 20 })
    .on("timeout", () => waiting.destroy(new Error("too slow")));
  console.log((await once(waiting, "error"))[0].message);
  const [, socket, head] = await once(http.request({ ...target, method: "CONNECT", path: "db:1" }).end(), "connect");
  console.log(`${head}${(await socket.toArray()).join("")}`);
  server.close();
});
