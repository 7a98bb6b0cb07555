// `Stream`, the base of all streams, with the `pipe` of those that only emit `data`.

import { es5Class } from "internal/es5_class";
import { type EmitterOptions, EventEmitter, type Listener } from "internal/events/emitter";

/** Anything that can be piped to. */
export interface Destination extends EventEmitter {
  write(chunk: unknown): unknown;
  end(): unknown;
  destroy?(error?: unknown): unknown;
  writable?: boolean;
}

/** Adds a listener ahead of the others, on an emitter of any age. */
export function listenFirst(emitter: EventEmitter, type: string, listener: Listener): void {
  if (typeof emitter.prependListener === "function") return void emitter.prependListener(type, listener);
  const others = emitter._events?.[type];
  if (others) emitter._events![type] = [listener, others].flat() as typeof others;
  else emitter.on(type, listener);
}

class Members extends EventEmitter {
  pipe<T extends Destination>(destination: T, options?: { end?: boolean }): T {
    const source = this as this & { readable?: boolean; pause?(): void; resume?(): void };
    const attached: [EventEmitter, string, Listener][] = [];
    const attach = (emitter: EventEmitter, type: string, listener: Listener): void => {
      attached.push([emitter, type, listener]);
      if (type === "error") listenFirst(emitter, type, listener);
      else emitter.on(type, listener);
    };
    const detach = (): void => attached.forEach(([emitter, type, listener]) => emitter.removeListener(type, listener));

    attach(source, "data", (chunk: unknown) => {
      if (destination.writable && destination.write(chunk) === false) source.pause?.();
    });
    attach(destination, "drain", () => source.readable && source.resume?.());
    if (!(destination as { _isStdio?: boolean })._isStdio && options?.end !== false) {
      let isOver = false;
      const stopWith = (method: "end" | "destroy") => () => {
        if (isOver) return;
        isOver = true;
        destination[method]?.();
      };
      attach(source, "end", stopWith("end"));
      attach(source, "close", stopWith("destroy"));
    }
    for (const emitter of [source, destination]) {
      attach(emitter, "error", (error: unknown) => {
        detach();
        if (emitter.listenerCount?.("error") === 0) emitter.emit("error", error);
      });
      attach(emitter, "close", detach);
    }
    attach(source, "end", detach);
    destination.emit("pipe", source);
    return destination;
  }
}

export type Stream = Members;
export const Stream = es5Class(Members, function Stream(options?: EmitterOptions) {
  EventEmitter.call(this, options);
});
