import { once } from "node:events";
import http from "node:http";

/** Calls `use` with the address of a server on this machine that answers with `listener`. */
export async function serving(listener, use) {
  const server = http.createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  try {
    await use(`http://127.0.0.1:${server.address().port}`);
  } finally {
    server.closeAllConnections();
    server.close();
  }
}
