// Transferring a web stream: it stays where it is, piped through a message port to its stand-in.

import { defineHostType, hostTypeOf } from "internal/serializer/host";
import { dataCloneError } from "internal/serializer/message";
import { DefaultSource } from "internal/webstream/default_source";
import { ReadableStream } from "internal/webstream/readable";
import { Sink } from "internal/webstream/sink";
import { faceOf, ignore, kCore } from "internal/webstream/support";
import { TransformStream } from "internal/webstream/transform";
import { WritableStream } from "internal/webstream/writable";
import { openChannel, Port } from "internal/worker/port";

/** `chunk` and `close` go from a sink to the source at the other end, and `pull` comes back. */
type Note = [kind: "chunk" | "close" | "abort" | "pull" | "cancel", value?: unknown];

function listen(port: Port, handlers: Partial<Record<Note[0], (value: unknown) => void>>): void {
  port.on("message", ([kind, value]: Note) => handlers[kind]?.(value));
  port.unref();
}

/** With `holdsThread`, a read that is waiting keeps the thread alive. */
function readableOn(port: Port, holdsThread = true): ReadableStream {
  const pull = (): void => {
    if (holdsThread) port.ref();
    port.postMessage(["pull"]);
  };
  const cancel = (reason: unknown): void => {
    port.unref();
    port.postMessage(["cancel", reason]);
  };
  const source = new DefaultSource({ pull, cancel }, { highWaterMark: 0 });
  const onArrival = (apply: (value: unknown) => void) => (value: unknown) => {
    port.unref();
    apply(value);
  };
  listen(port, {
    chunk: onArrival((chunk) => source.enqueue(chunk)),
    close: onArrival(() => source.close()),
    abort: onArrival((reason) => source.error(reason)),
  });
  return faceOf<ReadableStream>(ReadableStream, source.start());
}

function writableOn(port: Port): WritableStream {
  let isWanted = false;
  let wake = ignore;
  const sink: Sink = new Sink({
    async write(chunk) {
      if (!isWanted) await new Promise<void>((resolve) => (wake = resolve));
      isWanted = false;
      try {
        port.postMessage(["chunk", chunk]);
      } catch (error) {
        port.postMessage(["abort", error]);
        throw error;
      }
    },
    close: () => port.postMessage(["close"]),
    abort: (reason) => port.postMessage(["abort", reason]),
  });
  listen(port, {
    pull() {
      isWanted = true;
      wake();
    },
    cancel(reason) {
      sink.error(reason);
      wake();
    },
  });
  return faceOf(WritableStream, sink.start());
}

function depart(readable: ReadableStream | undefined, writable: WritableStream | undefined): unknown {
  if (readable?.locked || writable?.locked) throw dataCloneError("Cannot transfer a locked stream.");
  const [near, far] = openChannel();
  readable?.pipeTo(writableOn(near)).catch(ignore);
  if (writable) readableOn(near, false).pipeTo(writable).catch(ignore);
  return hostTypeOf(far)!.transfer!(far as never);
}

const arrive = (endpoint: unknown): Port => hostTypeOf(Port.prototype)!.revive(endpoint as never) as Port;

defineHostType(ReadableStream.prototype, {
  name: "ReadableStream",
  transfer: (stream) => depart(stream, undefined),
  revive: (endpoint) => readableOn(arrive(endpoint)),
});
defineHostType(WritableStream.prototype, {
  name: "WritableStream",
  transfer: (stream) => depart(undefined, stream),
  revive: (endpoint) => writableOn(arrive(endpoint)),
});
defineHostType(TransformStream.prototype, {
  name: "TransformStream",
  transfer: (stream) => depart(stream.readable, stream.writable),
  revive(endpoint) {
    const port = arrive(endpoint);
    const pair = new TransformStream();
    Object.assign(pair[kCore], { readable: readableOn(port), writable: writableOn(port) });
    return pair;
  },
});
