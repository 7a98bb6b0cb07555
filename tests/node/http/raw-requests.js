const { once } = require("node:events");
const http = require("node:http");
const net = require("node:net");

const HEAD = "POST / HTTP/1.1\r\nHost: x\r\n";
const CLOSE = "Connection: close\r\n";
const requests = {
  pipelined: `GET /1 HTTP/1.1\r\nHost: x\r\n\r\nGET /2 HTTP/1.1\r\nHost: x\r\n${CLOSE}\r\n`,
  chunked: `${HEAD}${CLOSE}Transfer-Encoding: chunked\r\n\r\n2;a=b\r\nhi\r\n0\r\nSum: 1\r\n\r\n`,
  old: "GET / HTTP/1.0\r\n\r\n",
  expect: `${HEAD}${CLOSE}Expect: 100-continue\r\nContent-Length: 2\r\n\r\nhi`,
  noHost: "GET / HTTP/1.1\r\n\r\n",
  nonsense: "hello\r\n\r\n",
  twoLengths: `${HEAD}Content-Length: 1\r\nContent-Length: 2\r\n\r\nab`,
  lengthAndChunks: `${HEAD}Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n`,
  bareLineFeed: `${HEAD}A: b\nContent-Length: 1\r\n\r\nx`,
  badChunk: `${HEAD}Transfer-Encoding: chunked\r\n\r\nzz\r\n`,
  oversized: `${HEAD}Big: ${"x".repeat(20_000)}\r\n\r\n`,
  slow: "GET / HTTP/1.1\r\n",
};

const server = http.createServer(
  { headersTimeout: 1000, connectionsCheckingInterval: 20 },
  async (request, response) => {
    const body = await request.toArray().catch(() => []);
    response.sendDate = false;
    response.write(`${request.url} ${body.join("")} `);
    response.end(JSON.stringify(request.trailers));
  },
);

server.listen(0, async () => {
  for (const [name, text] of Object.entries(requests)) {
    const socket = net.connect(server.address().port).setEncoding("latin1");
    let answer = "";
    socket.on("data", (chunk) => (answer += chunk)).write(text);
    await once(socket, "close").catch(() => {});
    console.log(name, JSON.stringify(answer.replace(/Date: .*/, "Date")));
  }
  try {
    new http.OutgoingMessage().setHeader("A", "b\r\nC: d");
  } catch (error) {
    console.log(error.code);
  }
  server.close();
});
