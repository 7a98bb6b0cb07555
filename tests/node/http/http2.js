const { once } = require("node:events");
const http2 = require("node:http2");

const server = http2.createServer((request, response) => {
  if (request.url === "/refuse") return request.stream.close(http2.constants.NGHTTP2_REFUSED_STREAM);
  response.createPushResponse({ ":path": "/pushed" }, (_error, pushed) => pushed.end("extra"));
  response.setTrailer("sum", "1");
  return request.pipe(response);
});

server.listen(0, async () => {
  const session = http2.connect(`http://localhost:${server.address().port}`);
  const pushed = once(session, "stream").then(async ([stream, headers]) => [
    headers[":path"],
    `${await stream.toArray()}`,
  ]);
  const echo = session.request({ ":method": "POST" }).end(Buffer.alloc(1e6));
  const [[headers], [trailers], body] = await Promise.all([
    once(echo, "response"),
    once(echo, "trailers"),
    echo.toArray(),
  ]);
  console.log(headers[":status"], trailers.sum, Buffer.concat(body).length, await pushed);
  console.log((await once(session.request({ ":path": "/refuse" }), "error"))[0].message);
  session.ping(Buffer.from("12345678"), (error, _duration, payload) => {
    console.log(error, `${payload}`);
    session.close(() => server.close());
  });
});
