// The state of one HTTP/2 connection, which its session and its streams share, out of programs' sight.

import type { Http2Session } from "internal/http2/session";
import { DEFAULT_WINDOW, getDefaultSettings, type Settings } from "internal/http2/settings";
import type { Http2Stream } from "internal/http2/stream";
import { FrameWriter, TYPES, uint32s } from "internal/http2/wire";
import type { Socket } from "internal/net/socket";
import type { Timeout } from "internal/timers";

export type Options = Record<string, unknown>;

export class Link {
  readonly session: Http2Session;
  readonly isServer: boolean;
  readonly options: Options;
  readonly writer: FrameWriter;
  socket: Socket | undefined;
  phase: "connecting" | "open" | "destroyed" = "connecting";
  /** No new streams: the session ends with its last one. */
  isClosed = false;
  local: Settings = getDefaultSettings();
  remote: Settings = getDefaultSettings();
  /** The limit last sent, which holds even before the peer has acknowledged it. */
  mostPeerStreams = Infinity;
  readonly streams = new Map<number, Http2Stream>();
  /** Requests that wait for the connection or for a free stream, and how to send each. */
  readonly waiting = new Map<Http2Stream, () => void>();
  /** Streams with data that flow control holds back, and how to try again. */
  readonly blocked = new Set<() => void>();
  /** Settings and pings that the peer has yet to acknowledge. */
  readonly unacknowledged: ((isCancelled: boolean) => void)[] = [];
  readonly pings: ((payload: Uint8Array | undefined) => void)[] = [];
  nextId: number;
  lastPeerId = 0;
  /** The code of the peer's GOAWAY, or the one that the session was destroyed with. */
  endCode: number | undefined;
  sendWindow = DEFAULT_WINDOW;
  receiveWindow = DEFAULT_WINDOW;
  /** Received bytes that the peer has not been credited for. */
  uncredited = 0;
  timer: Timeout | undefined;

  constructor(session: Http2Session, isServer: boolean, options: Options) {
    this.session = session;
    this.isServer = isServer;
    this.options = options;
    this.writer = new FrameWriter(isServer);
    this.nextId = isServer ? 2 : 1;
  }

  credit(id: number, bytes: number): void {
    this.writer.frame(TYPES.WINDOW_UPDATE, 0, id, uint32s(bytes));
  }

  reset(id: number, code: number): void {
    this.writer.frame(TYPES.RST_STREAM, 0, id, uint32s(code));
  }

  countOpen(isOurs: boolean): number {
    let count = 0;
    for (const [id, stream] of this.streams) if (!stream.closed && (id % 2 === this.nextId % 2) === isOurs) count++;
    return count;
  }

  /** Sends whatever can go, now that a window has grown or a stream has closed. */
  proceed(): void {
    for (const retry of Array.from(this.blocked)) if (this.blocked.delete(retry)) retry();
    for (const [stream, send] of this.waiting) {
      if (this.phase !== "open" || this.countOpen(true) >= this.remote.maxConcurrentStreams) break;
      this.waiting.delete(stream);
      send();
    }
    if (this.isClosed && this.streams.size === 0 && this.waiting.size === 0) this.session.destroy();
  }
}
