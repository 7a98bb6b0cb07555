// The channel behind `send` and `message`, at either end.

import { receiveDescriptor, sendDescriptor } from "binding:net";
import { type Codec, codecFor } from "internal/child_process/codecs";
import { ERR_IPC_CHANNEL_CLOSED, ERR_IPC_DISCONNECTED } from "internal/child_process/errors";
import { describeHandle, reviveHandle } from "internal/child_process/handles";
import { ERR_INVALID_ARG_TYPE, ERR_MISSING_ARGS, errnoException } from "internal/errors";
import { EventEmitter } from "internal/events/emitter";
import { DescriptorHandle } from "internal/net/handle";
import { Socket } from "internal/net/socket";
import { process } from "internal/process/object";
import { onStart } from "internal/startup";
import { nextTick } from "internal/ticks";
import { assertObject } from "internal/validate";

type Done = (error: Error | null) => void;

/** A `ChildProcess`, or the child's own `process`. */
export interface Endpoint extends EventEmitter {
  connected: boolean;
  channel: Control | null;
  send(message: unknown, ...rest: unknown[]): boolean;
  disconnect(): void;
}

/** `send` returns false while more than this waits to be written. */
const BACKLOG_BYTES = 128 * 1024;
const HANDLE_COMMAND = "NODE_HANDLE";
const SENDABLE = ["string", "object", "number", "boolean"];

/** `process.channel`. */
class Control extends EventEmitter {
  readonly #socket: Socket;
  #isChosenByProgram = false;

  constructor(socket: Socket) {
    super();
    this.#socket = socket;
  }

  get fd(): number | undefined {
    return this.#socket._handle?.fd;
  }

  ref(): void {
    this.#isChosenByProgram = true;
    this.#socket.ref();
  }

  unref(): void {
    this.#isChosenByProgram = true;
    this.#socket.unref();
  }

  _keepAlive(isWanted: boolean): void {
    if (!this.#isChosenByProgram) this.#socket._handle?.[isWanted ? "ref" : "unref"]();
  }
}

const isInternal = (message: unknown): boolean => /^NODE_./.test(String(Object(message).cmd));

/** Messages wait for their first listener, which a module may add only once it has loaded. */
function deliverTo(endpoint: Endpoint): (message: unknown, handle: unknown) => void {
  const early: unknown[][] = [];
  const flush = (): void => {
    while (early.length > 0 && endpoint.listenerCount("message") > 0) endpoint.emit("message", ...early.shift()!);
  };
  endpoint.on("newListener", (name: unknown) => name === "message" && nextTick(flush));
  return (message, handle) => {
    if (isInternal(message)) return void endpoint.emit("internalMessage", message, handle);
    early.push([message, handle]);
    flush();
  };
}

/** Sends the handle's descriptor ahead, and returns the message that announces it. */
function withHandle(channel: Socket, message: unknown, handle: unknown, keepOpen: unknown): unknown {
  const [kind, fd] = describeHandle(handle);
  if (fd === undefined) return message;
  const status = sendDescriptor(channel._handle!.fd, fd);
  if (status < 0) throw errnoException(status, "write");
  if (kind === "socket" && !keepOpen) (handle as Socket).destroy();
  return { cmd: HANDLE_COMMAND, kind, message };
}

function unwrap(channel: number, received: unknown): [message: unknown, handle: unknown] {
  const { cmd, kind, message } = Object(received);
  if (cmd !== HANDLE_COMMAND) return [received, undefined];
  const fd = receiveDescriptor(channel);
  return [message, fd < 0 ? undefined : reviveHandle(kind, fd)];
}

function makeSend(endpoint: Endpoint, socket: Socket, codec: Codec): Endpoint["send"] {
  return function send(message, ...rest) {
    const callbackAt = rest.findIndex((arg) => typeof arg === "function");
    const callback = rest[callbackAt] as Done | undefined;
    const [handle, options] = callbackAt < 0 ? rest : rest.slice(0, callbackAt);
    if (options !== undefined) assertObject(options, "options");
    const report: Done = callback ?? ((error) => error && endpoint.emit("error", error));
    if (!endpoint.connected) {
      nextTick(report, new ERR_IPC_CHANNEL_CLOSED());
      return false;
    }
    if (message === undefined) throw new ERR_MISSING_ARGS("message");
    if (!SENDABLE.includes(typeof message)) throw new ERR_INVALID_ARG_TYPE("message", SENDABLE, message);
    const sent = handle ? withHandle(socket, message, handle, options?.keepOpen) : message;
    socket.write(codec.encode(sent), (error) => report((error ?? null) as Error | null));
    return socket.writableLength < BACKLOG_BYTES;
  };
}

export function openChannel(
  endpoint: Endpoint,
  fd: number,
  serialization: string | undefined,
  onClose?: () => void,
): Control {
  const socket = new Socket({ handle: new DescriptorHandle(fd), allowHalfOpen: true });
  const codec = codecFor(serialization);
  const deliver = deliverTo(endpoint);
  let hasEnded = false;
  const end = (): void => {
    if (hasEnded) return;
    hasEnded = true;
    endpoint.connected = false;
    endpoint.channel = null;
    socket.destroy();
    nextTick(() => {
      endpoint.emit("disconnect");
      onClose?.();
    });
  };
  socket.on("data", (chunk: Parameters<Codec["decode"]>[0]) => {
    for (const message of codec.decode(chunk)) nextTick(deliver, ...unwrap(fd, message));
  });
  socket.on("end", end).on("error", end);

  endpoint.connected = true;
  endpoint.send = makeSend(endpoint, socket, codec);
  endpoint.disconnect = function disconnect() {
    if (!endpoint.connected) return void endpoint.emit("error", new ERR_IPC_DISCONNECTED());
    endpoint.connected = false;
    socket.end(end);
  };
  return (endpoint.channel = new Control(socket));
}

/** A forked child stays alive for its channel only while it listens to it. */
function connectToParent(fd: string): void {
  const serialization = process.env.NODE_CHANNEL_SERIALIZATION_MODE;
  delete process.env.NODE_CHANNEL_FD;
  delete process.env.NODE_CHANNEL_SERIALIZATION_MODE;
  const control = openChannel(process as unknown as Endpoint, Number(fd), serialization);
  const events: unknown[] = ["message", "disconnect"];
  const isListening = (): boolean => events.some((name) => process.listenerCount(name as string) > 0);
  control._keepAlive(false);
  process.on("newListener", (name: unknown) => events.includes(name) && control._keepAlive(true));
  process.on("removeListener", (name: unknown) => events.includes(name) && control._keepAlive(isListening()));
}

onStart(() => {
  const fd = process.env.NODE_CHANNEL_FD;
  if (fd) connectToParent(fd);
});
