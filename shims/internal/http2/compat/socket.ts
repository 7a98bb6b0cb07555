// What an HTTP/1 handler finds as the socket of an HTTP/2 request.

import { http2Error } from "internal/http2/errors";
import type { ServerHttp2Stream } from "internal/http2/server_stream";
import { kFlow } from "internal/http2/stream";

const STREAMS_OWN: PropertyKey[] = [
  "on",
  "once",
  "off",
  "removeListener",
  "end",
  "emit",
  "destroy",
  "writable",
  "readable",
  "destroyed",
];
const OFF_LIMITS: PropertyKey[] = ["write", "read", "pause", "resume"];

const standIns = new WeakMap<ServerHttp2Stream, object>();

/** Stands for a socket: the stream for its events and its life, the connection for all else. */
export function socketOf(stream: ServerHttp2Stream): object {
  const { link } = stream[kFlow];
  const holderOf = (key: PropertyKey): object => {
    if (OFF_LIMITS.includes(key)) throw http2Error("NO_SOCKET_MANIPULATION");
    return key === "setTimeout" ? link.session : STREAMS_OWN.includes(key) ? stream : (link.socket ?? stream);
  };
  const handler: ProxyHandler<object> = {
    has: (_, key) => key in (link.socket ?? stream) || key in stream,
    get(_, key) {
      const value: unknown = Reflect.get(holderOf(key), key);
      return typeof value === "function" ? value.bind(holderOf(key)) : value;
    },
    set: (_, key, value) => Reflect.set(holderOf(key), key, value),
    getPrototypeOf: () => Object.getPrototypeOf(holderOf("")),
  };
  if (!standIns.has(stream)) standIns.set(stream, new Proxy(stream, handler));
  return standIns.get(stream)!;
}
