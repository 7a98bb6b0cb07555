// What makes a server an HTTP server. `http`, `https` and `http2` each mix it into another base.

import type { EventEmitter } from "internal/events/emitter";
import type { Connection } from "internal/http/connection";
import type { HttpSocket, IncomingMessage } from "internal/http/incoming";
import type { OutgoingOptions } from "internal/http/outgoing";
import type { ServerResponse } from "internal/http/response";
import type { Timeout } from "internal/timers";

export const kState: unique symbol = Symbol("http.server");

export interface HttpServer extends EventEmitter {
  timeout: number;
  requestTimeout: number;
  headersTimeout: number;
  keepAliveTimeout: number;
  keepAliveTimeoutBuffer: number;
  connectionsCheckingInterval: number;
  maxHeaderSize: number | undefined;
  maxHeadersCount: number | null;
  maxRequestsPerSocket: number;
  insecureHTTPParser: boolean | undefined;
  joinDuplicateHeaders: boolean | undefined;
  requireHostHeader: boolean;
  rejectNonStandardBodyWrites: boolean;
  httpAllowHalfOpen: boolean;
  shouldUpgradeCallback(request: IncomingMessage): unknown;
  [kState]: {
    IncomingMessage: new (socket: HttpSocket) => IncomingMessage;
    ServerResponse: new (request: IncomingMessage, options: OutgoingOptions) => ServerResponse;
    responseOptions: OutgoingOptions;
    uniqueHeaders: Set<string> | null;
    connections: Set<Connection>;
    deadlineTimer: Timeout | undefined;
  };
}
