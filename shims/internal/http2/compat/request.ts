// The request object that lets an HTTP/1 handler serve HTTP/2.

import { ERR_INVALID_ARG_VALUE } from "internal/errors";
import { socketOf } from "internal/http2/compat/socket";
import type { Headers } from "internal/http2/headers";
import type { ServerHttp2Stream } from "internal/http2/server_stream";
import { Readable } from "internal/stream/readable";
import { assertString } from "internal/validate";

export class Http2ServerRequest extends Readable {
  readonly stream: ServerHttp2Stream;
  readonly headers: Headers;
  readonly rawHeaders: string[];
  readonly trailers: Headers = {};
  readonly rawTrailers: string[] = [];
  readonly httpVersionMajor = 2;
  readonly httpVersionMinor = 0;
  readonly httpVersion = "2.0";
  aborted = false;
  #isReading = false;

  constructor(stream: ServerHttp2Stream, headers: Headers, options: object | undefined, rawHeaders: string[]) {
    super({ autoDestroy: false, ...options });
    this.stream = stream;
    this.headers = headers;
    this.rawHeaders = rawHeaders;
    stream.on("trailers", (trailers: Headers, _flags: number, raw: string[]) => {
      Object.assign(this.trailers, trailers);
      this.rawTrailers.push(...raw);
    });
    // A stream's failure shows as `aborted` and `close`.
    stream.on("error", () => {}).on("end", () => this.push(null));
    stream.on("aborted", () => {
      this.aborted = true;
      this.emit("aborted");
    });
    stream.on("timeout", () => this.emit("timeout"));
    stream.on("close", () => {
      this.push(null);
      if (!this.#isReading) this.resume();
      this.emit("close");
    });
  }

  get complete(): boolean {
    return this.aborted || this.readableEnded || this.stream.destroyed;
  }

  get socket(): object {
    return socketOf(this.stream);
  }

  get connection(): object {
    return this.socket;
  }

  get method(): unknown {
    return this.headers[":method"];
  }

  set method(method: unknown) {
    assertString(method, "method");
    if (method.trim() === "") throw new ERR_INVALID_ARG_VALUE("method", method);
    this.headers[":method"] = method;
  }

  get url(): unknown {
    return this.headers[":path"];
  }

  set url(url: unknown) {
    this.headers[":path"] = url;
  }

  get authority(): unknown {
    return this.headers[":authority"] ?? this.headers.host;
  }

  get scheme(): unknown {
    return this.headers[":scheme"];
  }

  setTimeout(duration: unknown, callback?: unknown): this {
    this.stream.setTimeout(duration, callback);
    return this;
  }

  override _read(): void {
    if (!this.#isReading) this.stream.on("data", (chunk: unknown) => this.push(chunk) || this.stream.pause());
    this.#isReading = true;
    this.stream.resume();
  }
}
