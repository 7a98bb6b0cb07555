import { METHODS } from "binding:http";
import { Agent, shared } from "internal/http/agent";
import { ClientRequest } from "internal/http/client";
import { checkName, checkValue } from "internal/http/fields";
import { IncomingMessage } from "internal/http/incoming";
import { OutgoingMessage } from "internal/http/outgoing";
import { defaultMaxHeaderSize } from "internal/http/parser";
import { ServerResponse } from "internal/http/response";
import { serveConnection, Server } from "internal/http/server";
import { STATUS_CODES } from "internal/http/status_codes";
import { assertInteger } from "internal/validate";
import { MessageEvent } from "internal/web/event";
import { WebSocket } from "internal/websocket/client";
import { CloseEvent } from "internal/websocket/events";

function request(url: unknown, options?: unknown, callback?: unknown): ClientRequest {
  return new ClientRequest(url, options, callback);
}

export default {
  _connectionListener: serveConnection,
  METHODS,
  STATUS_CODES,
  Agent,
  ClientRequest,
  IncomingMessage,
  OutgoingMessage,
  Server,
  ServerResponse,
  createServer: (options?: unknown, listener?: unknown): unknown => new Server(options, listener),
  validateHeaderName: (name: unknown, label?: string): void => void checkName(name, label),
  validateHeaderValue: (name: string, value: unknown): void => void checkValue(name, value),
  get: (url: unknown, options?: unknown, callback?: unknown): ClientRequest => request(url, options, callback).end(),
  request,
  /** Parsers are not pooled here, so every limit holds. */
  setMaxIdleHTTPParsers: (max: unknown): void => assertInteger(max, "max", 1),
  WebSocket,
  CloseEvent,
  MessageEvent,
  get maxHeaderSize(): number {
    return defaultMaxHeaderSize();
  },
  get globalAgent(): Agent {
    return shared.globalAgent;
  },
  set globalAgent(agent: Agent) {
    shared.globalAgent = agent;
  },
};
