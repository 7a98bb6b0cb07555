// `ServerHttp2Stream`: answering, pushing, and sending files.

import fs from "fs";
import { ERR_INVALID_ARG_VALUE } from "internal/errors";
import { currentDate } from "internal/http/fields";
import { CODES } from "internal/http2/constants";
import { publish } from "internal/http2/diagnostics";
import { http2Error } from "internal/http2/errors";
import { copyHeaders, type Headers, REQUEST_PSEUDO, RESPONSE_PSEUDO, toFieldList } from "internal/http2/headers";
import type { Link, Options } from "internal/http2/link";
import { Http2Stream, kFlow } from "internal/http2/stream";
import { nextTick } from "internal/ticks";
import { assertFunction, assertNumber, assertObject } from "internal/validate";

const BODILESS_STATUSES = [204, 205, 304];

function responseHeaders(given: unknown, options: Options): Headers {
  const headers = copyHeaders(given);
  const status = (headers[":status"] as number) | 0 || 200;
  if (!Array.isArray(given) || !headers[":status"]) headers[":status"] = status;
  if (status < 200 || status > 599) throw http2Error("STATUS_INVALID", status);
  const hasDate = Object.keys(headers).some((name) => name !== "date" && name.toLowerCase() === "date");
  if (!hasDate && (options.sendDate ?? true)) headers.date ??= currentDate();
  return headers;
}

export class ServerHttp2Stream extends Http2Stream {
  readonly #request: Headers;

  constructor(link: Link, id: number, request: Headers) {
    super(link);
    this.#request = request;
    this[kFlow].open(id);
    for (const event of ["created", "start"] as const) publish(true, event, { stream: this, headers: request });
  }

  get headRequest(): boolean {
    return this.#request[":method"] === "HEAD";
  }

  get pushAllowed(): boolean {
    const { link } = this[kFlow];
    return !this.destroyed && !this.closed && !link.isClosed && link.remote.enablePush;
  }

  #assertUnanswered(problem: "HEADERS_SENT" | "HEADERS_AFTER_RESPOND"): void {
    if (this.destroyed || this.closed) throw http2Error("INVALID_STREAM");
    if (this.headersSent) throw http2Error(problem);
  }

  protected override ensureHeaders(): void {
    if (!this.headersSent && !this.closed) this.respond();
  }

  respond(given?: unknown, options: unknown = {}): void {
    this.#assertUnanswered("HEADERS_SENT");
    assertObject(options, "options");
    const headers = responseHeaders(given, options);
    const fields = toFieldList(headers, RESPONSE_PSEUDO);
    const endsStream =
      Boolean(options.endStream) || this.headRequest || BODILESS_STATUSES.includes(Number(headers[":status"]));
    this.sentHeaders = headers;
    this[kFlow].waitsForTrailers = Boolean(options.waitForTrailers);
    this[kFlow].sendHeaders(fields, endsStream);
    publish(true, "finish", { stream: this, headers, flags: Number(endsStream) });
    if (endsStream && !this.writableEnded) this.end();
  }

  additionalHeaders(given: unknown): void {
    this.#assertUnanswered("HEADERS_AFTER_RESPOND");
    const headers = copyHeaders(given);
    if (headers[":status"] !== undefined) {
      const status = (headers[":status"] = (headers[":status"] as number) | 0);
      if (status === 101) throw http2Error("STATUS_101");
      if (status < 100 || status > 199) throw http2Error("INVALID_INFO_STATUS", status);
    }
    this[kFlow].sendHeaders(toFieldList(headers, RESPONSE_PSEUDO), false);
    (this.sentInfoHeaders ??= []).push(headers);
  }

  pushStream(given: unknown, second: unknown, third?: unknown): void {
    if (!this.pushAllowed) throw http2Error("PUSH_DISABLED");
    if (this.id! % 2 === 0) throw http2Error("NESTED_PUSH");
    const [options = {}, callback] = typeof second === "function" ? [{}, second] : [second, third];
    assertFunction(callback, "callback");
    assertObject(options, "options");
    const headers = copyHeaders(given);
    headers[":method"] ??= "GET";
    if (headers.host === undefined) headers[":authority"] ??= this.#request[":authority"] ?? this.#request.host;
    headers[":scheme"] ??= this.#request[":scheme"];
    headers[":path"] ??= "/";
    const { link } = this[kFlow];
    link.writer.headers(this.id!, toFieldList(headers, REQUEST_PSEUDO), false, link.nextId);
    const pushed = new ServerHttp2Stream(link, link.nextId, headers);
    link.nextId += 2;
    pushed[kFlow].receiveEnd();
    if (options.endStream) pushed.end();
    nextTick(callback, null, pushed, headers, 0);
  }

  #prepareFile(given: unknown, options: unknown): [Headers, Options] {
    this.#assertUnanswered("HEADERS_SENT");
    assertObject(options, "options");
    for (const [name, type] of Object.entries({ offset: "number", length: "number", statCheck: "function" })) {
      if (options[name] !== undefined && typeof options[name] !== type)
        throw new ERR_INVALID_ARG_VALUE(`options.${name}`, options[name]);
    }
    const headers = responseHeaders(given, options);
    if (BODILESS_STATUSES.includes(Number(headers[":status"])))
      throw http2Error("PAYLOAD_FORBIDDEN", headers[":status"]);
    return [headers, options];
  }

  /** An owned descriptor is a file that we opened, whose length we also announce. */
  #sendFile(fd: number, isOwned: boolean, headers: Headers, options: Options): void {
    const {
      offset = 0,
      length = -1,
      statCheck,
    } = options as { offset?: number; length?: number; statCheck?: Function };
    if (isOwned) this.once("close", () => fs.closeSync(fd));
    const stat = isOwned || statCheck ? fs.fstatSync(fd)! : undefined;
    if (isOwned && stat!.isDirectory()) throw http2Error("SEND_FILE");
    if (statCheck?.call(this, stat, headers, { offset, length }) === false || this.headersSent) return;
    if (isOwned && stat!.isFile())
      headers["content-length"] = Math.min(Number(stat!.size) - offset, length < 0 ? Infinity : length);
    this.respond(headers, { waitForTrailers: options.waitForTrailers });
    if (length === 0 || this.writableEnded) return void this.end();
    const source = fs.createReadStream("", {
      fd,
      autoClose: false,
      start: offset,
      end: length < 0 ? Infinity : offset + length - 1,
    });
    source.on("error", () => this.close(CODES.INTERNAL_ERROR)).pipe(this);
  }

  #later(action: () => void, onError: unknown): void {
    nextTick(() => {
      try {
        if (!this.destroyed && !this.closed) action();
      } catch (error) {
        if (typeof onError === "function") onError(error);
        else this.destroy(error);
      }
    });
  }

  respondWithFile(path: unknown, given?: unknown, settings: unknown = {}): void {
    const [headers, options] = this.#prepareFile(given, settings);
    this.#later(() => this.#sendFile(fs.openSync(path, "r"), true, headers, options), options.onError);
  }

  respondWithFD(file: unknown, given?: unknown, settings: unknown = {}): void {
    const [headers, options] = this.#prepareFile(given, settings);
    const fd = typeof file === "object" && file !== null && "fd" in file ? file.fd : file;
    assertNumber(fd, "fd");
    this.#later(() => this.#sendFile(fd, false, headers, options), undefined);
  }
}
