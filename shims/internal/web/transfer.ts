// Streams and abort signals in a transfer list. The original stays where it is, and a port carries what it does.

import { defineHidden } from "internal/define";
import { defineHostType, type HostType, hostTypeOf, markAs } from "internal/serializer/host";
import { dataCloneError } from "internal/serializer/message";
import { AbortController, type AbortSignal } from "internal/web/abort";
import { ReadableStream } from "internal/webstream/readable";
import { TransformStream } from "internal/webstream/transform";
import { WritableStream } from "internal/webstream/writable";
import { Endpoint } from "internal/worker/endpoint";
import { Port } from "internal/worker/port";

/** The methods that one side serves. Each is called with one value, and answers with one or throws. */
type Service = Record<string, (value: unknown) => unknown>;
type Call = (method: string, value?: unknown) => Promise<unknown>;

/** Returns the far end, for `connect`. Serving does not keep the process alive. */
function serve(service: Service): Endpoint {
  const [near, far] = Endpoint.pair();
  const port = new Port(near);
  port.on("message", async ([id, method, value]: [number, string, unknown]) => {
    try {
      port.postMessage([id, "resolve", await service[method](value)]);
    } catch (error) {
      port.postMessage([id, "reject", error]);
    }
  });
  port.unref();
  return far;
}

function connect(endpoint: Endpoint, keepsAlive: boolean): Call {
  const port = new Port(endpoint);
  const waiting = new Map<number, PromiseWithResolvers<unknown>>();
  let lastId = 0;
  port.on("message", ([id, outcome, value]: [number, "resolve" | "reject", unknown]) => {
    waiting.get(id)?.[outcome](value);
    waiting.delete(id);
    if (waiting.size === 0) port.unref();
  });
  port.unref();
  return async (method, value) => {
    const answer = Promise.withResolvers();
    port.postMessage([++lastId, method, value]);
    waiting.set(lastId, answer);
    if (keepsAlive) port.ref();
    return answer.promise;
  };
}

function requireUnlocked(...streams: { locked: boolean }[]): void {
  if (streams.some(({ locked }) => locked)) throw dataCloneError("Cannot transfer a locked stream");
}

function reading(stream: ReadableStream): Service {
  const reader = stream.getReader() as { read(): Promise<unknown>; cancel(reason: unknown): Promise<void> };
  return { read: () => reader.read(), cancel: (reason) => reader.cancel(reason) };
}

function writing(stream: WritableStream): Service {
  const writer = stream.getWriter();
  return {
    write: (chunk) => writer.write(chunk),
    close: () => writer.close(),
    abort: (reason) => writer.abort(reason),
  };
}

function remoteReadable(call: Call): ReadableStream {
  const pull = async (controller: { enqueue(chunk: unknown): void; close(): void }): Promise<void> => {
    const { done, value } = (await call("read")) as IteratorResult<unknown>;
    if (done) controller.close();
    else controller.enqueue(value);
  };
  return new ReadableStream({ pull, cancel: (reason: unknown) => call("cancel", reason) }, { highWaterMark: 0 });
}

function remoteWritable(call: Call): WritableStream {
  return new WritableStream({
    write: (chunk: unknown) => call("write", chunk),
    close: () => call("close"),
    abort: (reason: unknown) => call("abort", reason),
  });
}

defineHostType(ReadableStream.prototype, {
  name: "ReadableStream",
  transfer(stream) {
    requireUnlocked(stream);
    return serve(reading(stream));
  },
  revive: (endpoint) => remoteReadable(connect(endpoint, true)),
});

defineHostType(WritableStream.prototype, {
  name: "WritableStream",
  transfer(stream) {
    requireUnlocked(stream);
    return serve(writing(stream));
  },
  revive: (endpoint) => remoteWritable(connect(endpoint, true)),
});

defineHostType(TransformStream.prototype, {
  name: "TransformStream",
  transfer({ readable, writable }) {
    requireUnlocked(readable, writable);
    return serve({ ...reading(readable), ...writing(writable) });
  },
  revive(endpoint) {
    const call = connect(endpoint, true);
    const stream = new TransformStream();
    defineHidden(stream, { readable: remoteReadable(call), writable: remoteWritable(call) });
    return stream;
  },
});

/** Not `AbortSignal.prototype`, since a signal can be transferred only once it has been marked. */
const markedSignal = {} as AbortSignal;

defineHostType(markedSignal, {
  name: "AbortSignal",
  transfer(signal): Endpoint | { reason: unknown } {
    if (signal.aborted) return { reason: signal.reason };
    const aborted = new Promise((resolve) => signal.addEventListener("abort", () => resolve([signal.reason])));
    return serve({ reason: () => aborted });
  },
  revive(data) {
    const controller = new AbortController();
    if (data instanceof Endpoint) {
      void connect(data, false)("reason").then((answer) => controller.abort((answer as unknown[])[0]));
    } else controller.abort(data.reason);
    return markTransferable(controller.signal);
  },
});

export function markTransferable(signal: AbortSignal): AbortSignal {
  markAs(signal, hostTypeOf(markedSignal) as HostType);
  return signal;
}
