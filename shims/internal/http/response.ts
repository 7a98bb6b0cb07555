// `ServerResponse`.

import { ERR_INVALID_ARG_VALUE } from "internal/errors";
import { es5Class } from "internal/es5_class";
import {
  ERR_HTTP_HEADERS_SENT,
  ERR_HTTP_INVALID_STATUS_CODE,
  ERR_HTTP_SOCKET_ASSIGNED,
  ERR_INVALID_CHAR,
} from "internal/http/errors";
import { checkName, checkValue, hasInvalidCharacter } from "internal/http/fields";
import type { HttpSocket, IncomingMessage } from "internal/http/incoming";
import { markClosed, OutgoingMessage, type OutgoingOptions } from "internal/http/outgoing";
import { CHUNKED, forEachHeader, kHeadIsLatin1, kOutHeaders } from "internal/http/outgoing_headers";
import { STATUS_CODES } from "internal/http/status_codes";
import { inspect } from "internal/util/inspect";
import { assertObject } from "internal/validate";

const LINK = /^<[^>\r\n]*>(?:\s*;\s*[^;"\s]+(?:=(")?[^;"\s]*\1)?)*$/;
const LINK_FORM = 'must be an array or string of format "</styles.css>; rel=preload; as=style"';

const statusLine = (status: number, reason: string): string => `HTTP/1.1 ${status} ${reason}\r\n`;
const STANDARD_LINES = Array.from({ length: 600 }, (_, status) => {
  const reason = STATUS_CODES[status] ?? "unknown";
  return { reason, line: statusLine(status, reason) };
});

export function formatLinks(links: unknown): string {
  const all: unknown[] = [links].flat();
  for (const link of all) {
    if (typeof link !== "string" || !LINK.test(link)) throw new ERR_INVALID_ARG_VALUE("hints", link, LINK_FORM);
  }
  return all.join(", ");
}

function onSocketClose(this: HttpSocket): void {
  if (this._httpMessage) markClosed(this._httpMessage as OutgoingMessage);
}

/** Adds the headers of `writeHead` to those that were set before it, which they replace. */
function mergeHeaders(response: ServerResponse, headers: object): void {
  if (!Array.isArray(headers)) return forEachHeader(headers, (name, value) => name && response.setHeader(name, value));
  forEachHeader(headers, (name) => response.removeHeader(name));
  forEachHeader(headers, (name, value) => name && response.appendHeader(name, value));
}

class Members extends OutgoingMessage {
  declare req: IncomingMessage;
  declare statusCode: number;
  declare statusMessage: string | undefined;
  declare _sent100: boolean;
  declare _expect_continue: boolean;

  /** For programs that make a response themselves. A server's connection hands its socket over directly. */
  assignSocket(socket: HttpSocket): void {
    if (socket._httpMessage) throw new ERR_HTTP_SOCKET_ASSIGNED();
    socket.on("close", onSocketClose);
    giveSocket(this, socket);
  }

  detachSocket(socket: HttpSocket): void {
    socket.removeListener("close", onSocketClose);
    socket._httpMessage = this.socket = null;
  }

  writeContinue(callback?: () => void): void {
    this._writeRaw("HTTP/1.1 100 Continue\r\n\r\n", undefined, callback);
    this._sent100 = true;
  }

  writeProcessing(callback?: () => void): void {
    this._writeRaw("HTTP/1.1 102 Processing\r\n\r\n", undefined, callback);
  }

  writeEarlyHints(hints: unknown, callback?: () => void): void {
    assertObject(hints, "hints");
    const { link, ...others } = hints;
    const links = formatLinks(link ?? []);
    if (links === "") return;
    let head = "HTTP/1.1 103 Early Hints\r\n";
    forEachHeader({ Link: links, ...others }, (name, value) => {
      checkName(name);
      checkValue(name, value);
      head += `${name}: ${value}\r\n`;
    });
    this._writeRaw(`${head}\r\n`, "latin1", callback);
  }

  override _implicitHeader(): void {
    this.writeHead(this.statusCode);
  }

  writeHead(given: unknown, reason?: unknown, rest?: unknown): this {
    if (this._header) throw new ERR_HTTP_HEADERS_SENT("write");
    const status = (given as number) | 0;
    if (status < 100 || status > 999)
      throw new ERR_HTTP_INVALID_STATUS_CODE(typeof given === "object" ? inspect(given) : String(given));

    const message = (this.statusMessage =
      typeof reason === "string" ? reason : this.statusMessage || STATUS_CODES[status] || "unknown");
    this.statusCode = status;
    let headers = (typeof reason === "string" ? rest : (rest ?? reason)) as object | null | undefined;
    if (this[kOutHeaders]) {
      if (headers) mergeHeaders(this, headers);
      headers = this[kOutHeaders];
    }
    const standard = STANDARD_LINES[status];
    if (message !== standard?.reason) {
      if (hasInvalidCharacter(message)) throw new ERR_INVALID_CHAR("statusMessage");
      this[kHeadIsLatin1] = true;
    }
    if (status === 204 || status === 304 || status < 200) this._hasBody = false;
    // The client may or may not send the body that it announced, so the connection is of no further use.
    if (this._expect_continue && !this._sent100) this.shouldKeepAlive = false;
    this._storeHeader(message === standard?.reason ? standard.line : statusLine(status, message), headers);
    return this;
  }
}

export function giveSocket(response: ServerResponse, socket: HttpSocket): void {
  socket._httpMessage = response;
  response.socket = socket;
  response.emit("socket", socket);
  if (response.outputData.length > 0 || response.finished || response.writableCorked > 0) response._flush();
}

Object.assign(Members.prototype, {
  statusCode: 200,
  statusMessage: undefined,
  _sent100: false,
  _expect_continue: false,
});
Object.assign(Members.prototype, { writeHeader: Members.prototype.writeHead });

export type ServerResponse = Members;
export const ServerResponse = es5Class(
  Members,
  function ServerResponse(request: IncomingMessage, options?: OutgoingOptions) {
    OutgoingMessage.call(this, options);
    this.req = request;
    this.sendDate = true;
    if (request.method === "HEAD") this._hasBody = false;
    if (request.httpVersionMajor! < 1 || request.httpVersionMinor! < 1) {
      this.useChunkedEncodingByDefault = CHUNKED.test(request.headers?.te as string);
      this.shouldKeepAlive = false;
    }
  },
);
