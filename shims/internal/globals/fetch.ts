import { defineGlobals } from "internal/define";
import { fetch } from "internal/fetch/fetch";
import { FormData } from "internal/fetch/form_data";
import { Headers } from "internal/fetch/headers";
import { Request } from "internal/fetch/request";
import { Response } from "internal/fetch/response";
import { WebSocket } from "internal/websocket/client";
import { CloseEvent } from "internal/websocket/events";

defineGlobals({ FormData, Headers, Request, Response, WebSocket, CloseEvent });
Object.assign(globalThis, { fetch });
