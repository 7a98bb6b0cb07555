// Acts on each frame that the peer sends.

import * as hpack from "binding:hpack";
import { runInFrame } from "internal/async_context";
import type { Buffer } from "internal/buffer";
import { CODES } from "internal/http2/constants";
import { publish } from "internal/http2/diagnostics";
import { http2Error, Violation } from "internal/http2/errors";
import { fromFieldList, type Headers, REQUEST_PSEUDO, RESPONSE_PSEUDO, sensitiveHeaders } from "internal/http2/headers";
import type { Link } from "internal/http2/link";
import { ServerHttp2Stream } from "internal/http2/server_stream";
import { getUnpackedSettings } from "internal/http2/settings";
import { ClientHttp2Stream, type Flow, kFlow } from "internal/http2/stream";
import { ACK, END_STREAM, type Frame, FrameReader, TYPES } from "internal/http2/wire";
import { nextTick } from "internal/ticks";
import { INT32_MAX } from "internal/validate";

const MOST_HEADER_PAIRS = 128;
const MOST_SETTINGS = 32;
/** A peer that makes us answer and never reads must not fill our memory. */
const MOST_UNSENT_BYTES = 10 * 1024 * 1024;

function demand(condition: unknown, code = CODES.PROTOCOL_ERROR): asserts condition {
  if (!condition) throw new Violation(code);
}

function isCompleteRequest(headers: Headers): boolean {
  if (headers[":method"] === "CONNECT" && !headers[":protocol"])
    return Boolean(headers[":authority"]) && !headers[":path"] && !headers[":scheme"];
  return Boolean(headers[":method"] && headers[":scheme"] && headers[":path"]);
}

function expectLength(flow: Flow, headers: Headers): void {
  if (headers["content-length"] !== undefined) flow.expectedBytes = Number(headers["content-length"]);
}

export class Receiver {
  readonly #link: Link;
  readonly #reader: FrameReader;
  readonly #decoder: hpack.Decoder;
  #hasSettings = false;

  constructor(link: Link) {
    this.#link = link;
    this.#reader = new FrameReader(link.isServer);
    this.#decoder = hpack.createDecoder(
      Math.max(Object(link.options.settings).headerTableSize ?? 0, link.local.headerTableSize),
    );
  }

  receive(chunk: Buffer): void {
    const link = this.#link;
    link.timer?.refresh();
    try {
      for (const frame of this.#reader.read(chunk)) {
        if (link.phase === "destroyed") continue;
        const context = link.streams.get(frame.id)?.[kFlow].frame;
        if (context) runInFrame(context, this.#dispatch, this, [frame]);
        else this.#dispatch(frame);
      }
    } catch (error) {
      if (!(error instanceof Violation)) throw error;
      link.session.destroy(http2Error("ERROR", error.message), error.code);
    }
  }

  #emit(target: { emit(...args: unknown[]): unknown }, ...event: unknown[]): void {
    nextTick(() => target.emit(...event));
  }

  #dispatch(frame: Frame): void {
    const { type, id, payload } = frame;
    const link = this.#link;
    demand(this.#hasSettings || type === TYPES.SETTINGS);
    if (type === TYPES.SETTINGS || type === TYPES.PING || type === TYPES.GOAWAY) demand(id === 0);
    else if (type <= TYPES.PUSH_PROMISE) demand(id !== 0);
    if (type === TYPES.SETTINGS || type === TYPES.PING)
      demand(link.socket!.writableLength < MOST_UNSENT_BYTES, CODES.ENHANCE_YOUR_CALM);
    if (type === TYPES.RST_STREAM || type === TYPES.WINDOW_UPDATE) demand(payload.length === 4, CODES.FRAME_SIZE_ERROR);
    const stream = link.streams.get(id);
    const flow = stream && !stream.closed ? stream[kFlow] : undefined;

    if (type === TYPES.DATA) this.#onData(frame, flow);
    else if (type === TYPES.HEADERS) this.#onHeaders(frame, flow);
    else if (type === TYPES.RST_STREAM) nextTick(() => flow?.onClosed(payload.readUInt32BE(0)));
    else if (type === TYPES.SETTINGS) this.#onSettings(frame);
    else if (type === TYPES.PUSH_PROMISE) this.#onPushPromise(frame);
    else if (type === TYPES.PING) this.#onPing(frame);
    else if (type === TYPES.GOAWAY) this.#onGoaway(frame);
    else if (type === TYPES.WINDOW_UPDATE) this.#onWindowUpdate(frame, id === 0 ? link : flow);
    else if (type === TYPES.ALTSVC && !link.isServer) this.#onAltsvc(frame);
    else if (type === TYPES.ORIGIN && !link.isServer) this.#onOrigin(frame);
  }

  #onData({ payload, length, flags }: Frame, flow: Flow | undefined): void {
    const link = this.#link;
    // Each stream's window bounds what is held, so the connection's is given back at once.
    if ((link.uncredited += length) >= link.receiveWindow / 2 && link.uncredited > 0) {
      link.credit(0, link.uncredited);
      link.uncredited = 0;
    }
    if (!flow) return;
    if (flow.hasPeerEnded || !flow.hasPeerHeaders)
      return flow.abort(flow.hasPeerEnded ? CODES.STREAM_CLOSED : CODES.PROTOCOL_ERROR);
    flow.receiveData(payload, length);
    if (flags & END_STREAM) flow.receiveEnd();
  }

  /** Every block must be decoded, even one that is then ignored. `undefined` if it is too large. */
  #decode(block: Uint8Array): string[] | undefined {
    const { local, options } = this.#link;
    const fields = hpack.decode(this.#decoder, block, local.maxHeaderListSize);
    demand(fields, CODES.COMPRESSION_ERROR);
    const most = Math.max((options.maxHeaderListPairs as number) ?? MOST_HEADER_PAIRS, 4);
    return fields.length % 2 === 0 && fields.length <= 2 * most ? fields : undefined;
  }

  #headersOf(block: Uint8Array, fields: string[], allowedPseudo: readonly string[]): Headers | undefined {
    const headers = fromFieldList(fields, allowedPseudo, this.#link.options.strictFieldWhitespaceValidation !== false);
    if (headers) headers[sensitiveHeaders] = hpack.sensitivePlaces(block).map((place) => fields[2 * place]);
    return headers;
  }

  #onHeaders({ id, payload, flags }: Frame, flow: Flow | undefined): void {
    const link = this.#link;
    const fields = this.#decode(payload);
    if (link.isServer && id > link.lastPeerId && id % 2 === 1) return this.#onRequest(id, flags, payload, fields);
    if (!flow) return;
    if (!fields) return flow.abort(CODES.ENHANCE_YOUR_CALM);
    const headers = this.#headersOf(payload, fields, flow.hasPeerHeaders ? [] : RESPONSE_PSEUDO);
    const status = headers?.[":status"] as number;
    if (!headers || !(flow.hasPeerHeaders ? flags & END_STREAM : status >= 100))
      return flow.abort(CODES.PROTOCOL_ERROR);
    flow.noteActivity();
    const event = flow.hasPeerHeaders ? "trailers" : status < 200 ? "headers" : id % 2 === 0 ? "push" : "response";
    if (status === 100) this.#emit(flow.stream, "continue");
    if (status >= 200) {
      flow.hasPeerHeaders = true;
      publish(false, "finish", { stream: flow.stream, headers, flags });
      flow.stream.endAfterHeaders = (flags & END_STREAM) !== 0;
      if (!flow.stream.endAfterHeaders && flow.stream.sentHeaders?.[":method"] !== "HEAD" && status !== 304)
        expectLength(flow, headers);
    }
    this.#emit(flow.stream, event, headers, flags, fields);
    if (flags & END_STREAM) flow.receiveEnd();
  }

  #onRequest(id: number, flags: number, block: Uint8Array, fields: string[] | undefined): void {
    const link = this.#link;
    link.lastPeerId = id;
    const headers = fields && this.#headersOf(block, fields, REQUEST_PSEUDO);
    if (!headers || !isCompleteRequest(headers))
      return link.reset(id, fields ? CODES.PROTOCOL_ERROR : CODES.ENHANCE_YOUR_CALM);
    const most = link.mostPeerStreams;
    if (link.isClosed || (link.streams.size >= most && link.countOpen(false) >= most))
      return link.reset(id, CODES.REFUSED_STREAM);
    const stream = new ServerHttp2Stream(link, id, headers);
    stream[kFlow].hasPeerHeaders = true;
    stream.endAfterHeaders = (flags & END_STREAM) !== 0;
    this.#emit(link.session, "stream", stream, headers, flags, fields);
    if (stream.endAfterHeaders) stream[kFlow].receiveEnd();
    else expectLength(stream[kFlow], headers);
  }

  #onPushPromise({ payload, flags }: Frame): void {
    const link = this.#link;
    demand(!link.isServer && payload.length >= 4);
    const id = payload.readUInt32BE(0);
    demand(id > link.lastPeerId && id % 2 === 0);
    link.lastPeerId = id;
    const fields = this.#decode(payload.subarray(4));
    const headers = fields && this.#headersOf(payload.subarray(4), fields, REQUEST_PSEUDO);
    const most = (link.options.maxReservedRemoteStreams as number) ?? 200;
    if (!headers || link.isClosed || link.countOpen(false) >= most)
      return link.reset(id, headers ? CODES.CANCEL : CODES.PROTOCOL_ERROR);
    const stream = new ClientHttp2Stream(link);
    stream[kFlow].open(id);
    stream[kFlow].hasSentEnd = true;
    for (const event of ["created", "start"] as const) publish(false, event, { stream, headers });
    this.#emit(link.session, "stream", stream.end(), headers, flags, fields);
  }

  #onSettings({ flags, payload }: Frame): void {
    const link = this.#link;
    demand(flags & ACK ? payload.length === 0 : payload.length % 6 === 0, CODES.FRAME_SIZE_ERROR);
    if (flags & ACK) {
      demand(link.unacknowledged.length > 0);
      link.unacknowledged.shift()!(false);
      this.#reader.maxFrameSize = link.local.maxFrameSize;
      return;
    }
    demand(payload.length / 6 <= ((link.options.maxSettings as number) || MOST_SETTINGS), CODES.ENHANCE_YOUR_CALM);
    const { customSettings = {}, ...changes } = getUnpackedSettings(payload);
    const remote = Object.assign(Object.create(null), link.remote, changes);
    demand(remote.initialWindowSize <= INT32_MAX, CODES.FLOW_CONTROL_ERROR);
    demand(remote.enableConnectProtocol || !link.remote.enableConnectProtocol);
    demand(remote.maxFrameSize >= 2 ** 14 && remote.maxFrameSize < 2 ** 24);
    for (const id of (link.options.remoteCustomSettings ?? []) as number[]) {
      if (id in customSettings) remote.customSettings = { ...remote.customSettings, [id]: customSettings[id] };
    }
    for (const stream of link.streams.values())
      stream[kFlow].sendWindow += remote.initialWindowSize - link.remote.initialWindowSize;
    link.remote = remote;
    link.writer.maxFrameSize = remote.maxFrameSize;
    link.writer.frame(TYPES.SETTINGS, ACK, 0);
    this.#hasSettings = true;
    this.#emit(link.session, "remoteSettings", remote);
    link.proceed();
  }

  #onPing({ flags, payload }: Frame): void {
    const link = this.#link;
    demand(payload.length === 8, CODES.FRAME_SIZE_ERROR);
    if (flags & ACK) {
      demand(link.pings.length > 0);
      return nextTick(link.pings.shift()!, payload);
    }
    link.writer.frame(TYPES.PING, ACK, 0, payload);
    this.#emit(link.session, "ping", payload);
  }

  #onGoaway({ payload }: Frame): void {
    const link = this.#link;
    demand(payload.length >= 8, CODES.FRAME_SIZE_ERROR);
    const [lastId, code] = [payload.readUInt32BE(0), payload.readUInt32BE(4)];
    nextTick(() => {
      if (link.phase === "destroyed") return;
      link.endCode = code;
      link.session.emit("goaway", code, lastId, payload.length > 8 ? payload.subarray(8) : undefined);
      if (code !== CODES.NO_ERROR) return link.session.destroy(http2Error("SESSION_ERROR", code), CODES.NO_ERROR);
      for (const [id, stream] of link.streams)
        if (id > lastId && id % 2 === link.nextId % 2) stream[kFlow].onClosed(CODES.REFUSED_STREAM);
      link.session.close();
    });
  }

  #onWindowUpdate({ payload }: Frame, target: { sendWindow: number } | undefined): void {
    const increment = payload.readUInt32BE(0) & INT32_MAX;
    demand(increment > 0);
    if (target) demand((target.sendWindow += increment) <= INT32_MAX, CODES.FLOW_CONTROL_ERROR);
    this.#link.proceed();
  }

  #onAltsvc({ id, payload }: Frame): void {
    if (payload.length < 2) return;
    const end = 2 + payload.readUInt16BE(0);
    this.#emit(this.#link.session, "altsvc", payload.toString("latin1", end), payload.toString("latin1", 2, end), id);
  }

  #onOrigin({ payload }: Frame): void {
    const origins: string[] = [];
    for (let at = 0; at + 2 <= payload.length; at += 2 + payload.readUInt16BE(at)) {
      origins.push(payload.toString("latin1", at + 2, at + 2 + payload.readUInt16BE(at)));
    }
    const { session } = this.#link;
    for (const origin of origins)
      if (session.originSet && !session.originSet.includes(origin)) session.originSet.push(origin);
    if (session.encrypted) this.#emit(session, "origin", origins);
  }
}
