// Serves an app that has `export default { fetch }`, as edge platforms do.

import { builtins } from "internal/builtins";
import { env } from "internal/process/env";

interface Incoming extends AsyncIterable<Uint8Array> {
  method: string;
  url: string;
  rawHeaders: string[];
  headers: Record<string, string | undefined>;
}

interface Outgoing {
  headersSent: boolean;
  writeHead(status: number, headers?: string[]): Outgoing;
  end(body?: string): void;
  destroy(): void;
}

interface Answer {
  status: number;
  headers: Iterable<[string, string]>;
  body: AsyncIterable<Uint8Array> | null;
}

interface Handler {
  fetch(request: unknown, variables: unknown, context: unknown): Answer | Promise<Answer>;
}

/** The app may replace these, as some frameworks do, so they are looked up when they are used. */
const web = globalThis as unknown as {
  Request: new (url: string, init: object) => unknown;
  ReadableStream: { from(chunks: Incoming): unknown };
  console: { error(error: unknown): void };
};

const context = {
  waitUntil: (work: Promise<unknown>): void => void Promise.resolve(work).catch((error) => web.console.error(error)),
  passThroughOnException(): void {},
};

function toRequest(incoming: Incoming): unknown {
  const { method, url, rawHeaders } = incoming;
  const headers: string[][] = [];
  for (let i = 0; i < rawHeaders.length; i += 2) headers.push([rawHeaders[i], rawHeaders[i + 1]]);
  const body = method === "GET" || method === "HEAD" ? undefined : web.ReadableStream.from(incoming);
  return new web.Request(`http://${incoming.headers.host}${url}`, { method, headers, body, duplex: "half" });
}

async function respond(handler: Handler, incoming: Incoming, outgoing: Outgoing): Promise<void> {
  const { pipeline } = builtins.get("stream/promises") as { pipeline(from: unknown, to: unknown): Promise<void> };
  try {
    const { status, headers, body } = await handler.fetch(toRequest(incoming), env, context);
    outgoing.writeHead(status, [...headers].flat());
    if (body === null) outgoing.end();
    else await pipeline(body, outgoing);
  } catch (error) {
    web.console.error(error);
    if (outgoing.headersSent) outgoing.destroy();
    else outgoing.writeHead(500).end("Internal Server Error");
  }
}

/** If the app also listens by itself, that came first, and is what gets the requests. */
export function serveFetchHandler(exported: unknown): void {
  if (typeof (exported as Partial<Handler> | undefined)?.fetch !== "function") return;
  type Listener = (incoming: Incoming, outgoing: Outgoing) => void;
  const http = builtins.get("http") as { createServer(listener: Listener): { listen(port: number): void } };
  http.createServer((incoming, outgoing) => respond(exported as Handler, incoming, outgoing)).listen(0);
}
