// A client request's time on a socket: reading its response, then giving the socket back.

import type { Head } from "binding:http";
import type { Buffer } from "internal/buffer";
import { channel } from "internal/diagnostics/channel";
import type { ClientRequest } from "internal/http/client";
import { connectionReset } from "internal/http/errors";
import { applyHead, endBody, type HttpSocket, IncomingMessage, pushBody, resumeSocket } from "internal/http/incoming";
import { emitDrain, kErrored, markClosed } from "internal/http/outgoing";
import { KEEP_ALIVE, Parser, type Sequel, type Sink, UPGRADE } from "internal/http/parser";
import { nextTick } from "internal/ticks";

const requestFailed = channel("http.client.request.error");
const responseArrived = channel("http.client.response.finish");

export function emitError(request: ClientRequest, error: unknown): void {
  if (requestFailed.hasSubscribers) requestFailed.publish({ request, error });
  request.emit("error", error);
}

export class Exchange implements Sink {
  /** The final response, once its head has come. */
  incoming: IncomingMessage | undefined;
  readonly #request: ClientRequest;
  readonly #socket: HttpSocket;
  readonly #parser: Parser;
  readonly #listeners: Record<string, (value: never) => void>;
  #hasTimedOut = false;
  #isReleased = false;

  constructor(request: ClientRequest, socket: HttpSocket) {
    this.#request = request;
    this.#socket = socket;
    this.#parser = new Parser(this, false, request.maxHeaderSize, request.insecureHTTPParser);
    this.#listeners = {
      error: (error: Error) => this.#onError(error),
      data: (chunk: Buffer) => this.#onData(chunk),
      end: () => this.#onSocketEnd(),
      close: () => this.#onClose(),
      drain: () => emitDrain(request),
      timeout: () => this.#onTimeout(),
    };
    request.socket = socket;
    request.parser = socket.parser = this;
    socket._httpMessage = request;
    for (const name in this.#listeners) socket.on(name, this.#listeners[name]);
  }

  #stopListening(...names: string[]): void {
    for (const name of names.length > 0 ? names : Object.keys(this.#listeners))
      this.#socket.off(name, this.#listeners[name]);
  }

  #stopParsing(): void {
    this.#parser.stop();
    this.#stopListening("data", "end");
    this.#request.parser = this.#socket.parser = null;
  }

  #fail(error: unknown): void {
    this.#socket._hadError = true;
    emitError(this.#request, error);
  }

  #failIfUnanswered(): void {
    if (!this.#request.res && !this.#socket._hadError) this.#fail(connectionReset("socket hang up"));
  }

  #onData(chunk: Buffer): void {
    const error = this.#parser.execute(chunk);
    if (error) {
      this.#stopParsing();
      this.#socket.destroy();
      this.#fail(error);
    } else if (this.incoming?.complete && !this.incoming.upgrade) {
      this.#stopParsing();
    }
  }

  onHead(head: Head): Sequel {
    const request = this.#request;
    if (this.incoming) {
      // A second answer to one request: nothing on this connection can be trusted any more.
      this.#parser.stop();
      this.#socket.destroy();
      return "nothing";
    }
    const response = new IncomingMessage(this.#socket);
    const status = (response.statusCode = head[1] as number);
    response.statusMessage = head[2];
    applyHead(response, head, request);
    response.upgrade = request.method === "CONNECT" || (status === 101 && (head[5] & UPGRADE) !== 0);
    if (status < 200 && status !== 101 && !response.upgrade) return this.#inform(response);
    this.incoming = request.res = response;
    response.req = request;
    if (response.upgrade) return "upgrade";

    const hasBody = request.method !== "HEAD" && status !== 204 && status !== 304 && status !== 101;
    if ((head[5] & KEEP_ALIVE) === 0 || (hasBody && head[4] === Infinity)) request.shouldKeepAlive = false;
    if (responseArrived.hasSubscribers) responseArrived.publish({ request, response });
    response.on("end", () => this.#onResponseEnd());
    request.on("finish", () => response.readableEnded && this.#release());
    if (request.aborted || !request.emit("response", response)) response._dump();
    return hasBody ? "body" : "nothing";
  }

  #inform(interim: IncomingMessage): Sequel {
    const { statusCode, statusMessage, httpVersion, httpVersionMajor, httpVersionMinor, headers, rawHeaders } = interim;
    if (statusCode === 100) this.#request.emit("continue");
    this.#request.emit("information", {
      statusCode,
      statusMessage,
      httpVersion,
      httpVersionMajor,
      httpVersionMinor,
      headers,
      rawHeaders,
    });
    return "nothing";
  }

  onBody(chunk: Buffer): void {
    pushBody(this.incoming, this.#socket, chunk);
  }

  onEnd(rawTrailers: string[] | undefined): void {
    if (this.incoming && !this.incoming.complete) endBody(this.incoming, rawTrailers);
    resumeSocket(this.#socket);
  }

  onUpgrade(rest: Buffer): void {
    const request = this.#request;
    const socket = this.#socket;
    const event = request.method === "CONNECT" ? "connect" : "upgrade";
    this.#stopParsing();
    endBody(this.incoming!, undefined);
    if (request.listenerCount(event) === 0) return void socket.destroy();
    request.upgradeOrConnect = true;
    this.#stopListening();
    socket.emit("agentRemove");
    socket._httpMessage = null;
    socket.readableFlowing = null;
    request.emit(event, this.incoming, socket, rest);
    markClosed(request);
  }

  #onResponseEnd(): void {
    const socket = this.#socket;
    this.#stopListening("timeout");
    if (this.#request.shouldKeepAlive) {
      if (this.#request.writableFinished) this.#release();
    } else if (socket.writable) {
      if (socket.destroySoon) socket.destroySoon();
      else socket.end();
    }
  }

  /** Both messages are complete, so the socket can serve another request. */
  #release(): void {
    const request = this.#request;
    const socket = this.#socket;
    if (this.#isReleased || !request.shouldKeepAlive || socket.destroyed || this.incoming!.aborted) return;
    this.#isReleased = request.destroyed = true;
    if (request.timeout !== undefined || request.timeoutCb) socket.setTimeout?.(0);
    this.#stopListening();
    (this.incoming as { socket: unknown }).socket = null;
    nextTick(() => {
      markClosed(request);
      socket.emit("free");
    });
  }

  #onTimeout(): void {
    const request = this.#request;
    if (!this.#hasTimedOut) request.emit("timeout");
    this.#hasTimedOut = true;
    this.incoming?.emit("timeout");
  }

  #onError(error: Error): void {
    this.#fail(error);
    this.#parser.finish();
    this.#stopParsing();
  }

  #onSocketEnd(): void {
    this.#failIfUnanswered();
    this.#parser.finish();
    this.#stopParsing();
    this.#socket.destroy();
  }

  #onClose(): void {
    const request = this.#request;
    request.destroyed = true;
    // What a paused socket still holds belongs to the response.
    while (request.parser && this.#socket.readableLength > 0 && this.#socket.read() !== null);
    if (request[kErrored] === undefined) this.#parser.finish();
    if (this.incoming && !this.incoming.complete) this.incoming.destroy(connectionReset("aborted"));
    this.#failIfUnanswered();
    this.#stopParsing();
    markClosed(request);
  }
}
