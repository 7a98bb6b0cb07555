import { hash } from "node:crypto";
import { once } from "node:events";
import http from "node:http";

const server = http.createServer().on("upgrade", (request, socket) => {
  const accept = hash("sha1", `${request.headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`, "base64");
  socket.write(
    `HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
  );
  socket.write(Buffer.from("\x01\x02he\x80\x03llo", "latin1"));
  // Sends each short frame back without its mask.
  socket.on("data", (frame) => {
    const echo = Buffer.from([
      frame[0],
      frame[1] & 0x7f,
      ...frame.subarray(6).map((byte, at) => byte ^ frame[2 + (at % 4)]),
    ]);
    socket[frame[0] === 0x88 ? "end" : "write"](echo);
  });
});
await once(server.listen(0, "127.0.0.1"), "listening");

const socket = new WebSocket(`ws://127.0.0.1:${server.address().port}`);
socket.binaryType = "arraybuffer";
console.log((await once(socket, "message"))[0].data);
socket.send(new Blob([Uint8Array.of(1, 2)]));
console.log((await once(socket, "message"))[0].data);
socket.close(4000, "bye");
const [{ code, reason, wasClean }] = await once(socket, "close");
console.log(code, reason, wasClean, socket.readyState);
server.close();
