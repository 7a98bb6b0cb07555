// `readable.pipe` and `unpipe`.

import { type Destination, listenFirst } from "internal/stream/legacy";
import { failStream, type Sided } from "internal/stream/lifecycle";
import type { AnyStream } from "internal/stream/probe";
import type { Readable } from "internal/stream/readable";
import { nextTick } from "internal/ticks";

/** Given to `unpipe` listeners, so that of two pipes between the same streams only one is undone. */
type UnpipeInfo = { hasUnpiped: boolean };

export function pipe(source: Readable, destination: Destination, shouldEnd: boolean): void {
  const state = source._readableState;
  const target = destination as AnyStream;
  const waiting = state.awaitDrainWriters;
  if (state.pipes.length === 1 && !(waiting instanceof Set))
    state.awaitDrainWriters = new Set(waiting ? [waiting] : []);
  state.pipes.push(destination);
  let isConnected = true;
  let listensForDrain = false;

  const disconnect = (): void => void source.unpipe(destination);
  const onEnd = shouldEnd && !target._isStdio ? (): void => void destination.end() : disconnect;

  function waitForDrain(): void {
    if (isConnected && state.pipes.includes(destination)) {
      if (state.pipes.length === 1) state.awaitDrainWriters = destination;
      else (state.awaitDrainWriters as Set<Destination>).add(destination);
      source.pause();
    }
    if (!listensForDrain) destination.on("drain", onDrain);
    listensForDrain = true;
  }

  function onDrain(): void {
    const writers = state.awaitDrainWriters;
    if (writers === destination) state.awaitDrainWriters = null;
    else if (writers instanceof Set) writers.delete(destination);
    const isClear = writers instanceof Set ? writers.size === 0 : state.awaitDrainWriters === null;
    if (isClear && source._events!.data !== undefined) source.resume();
  }

  function onData(chunk: unknown): void {
    try {
      if (destination.write(chunk) === false) waitForDrain();
    } catch (error) {
      if (!destination.destroy) throw error;
      destination.destroy(error);
    }
  }

  function onError(error: unknown): void {
    disconnect();
    destination.removeListener("error", onError);
    if (destination.listenerCount("error") > 0) return;
    // This listener must not make an unhandled error look handled.
    const side = target._writableState ?? target._readableState;
    if (side && !side.errorEmitted) failStream(target as Sided, error);
    else destination.emit("error", error);
  }

  function onUnpipe(from: Readable, info?: UnpipeInfo): void {
    if (from !== source || info?.hasUnpiped !== false) return;
    info.hasUnpiped = true;
    isConnected = false;
    destination.removeListener("close", disconnect);
    destination.removeListener("finish", disconnect);
    if (listensForDrain) destination.removeListener("drain", onDrain);
    destination.removeListener("error", onError);
    destination.removeListener("unpipe", onUnpipe);
    source.removeListener("end", onEnd);
    source.removeListener("data", onData);
    // Other destinations must not wait for this one's `drain`.
    if (listensForDrain && state.awaitDrainWriters && target._writableState?.needDrain !== false) onDrain();
  }

  if (state.endEmitted) nextTick(onEnd);
  else source.once("end", onEnd);
  destination.on("unpipe", onUnpipe);
  source.on("data", onData);
  listenFirst(destination, "error", onError);
  destination.once("close", disconnect);
  destination.once("finish", disconnect);
  destination.emit("pipe", source);
  if (target.writableNeedDrain === true) waitForDrain();
  else if (!state.flowing) source.resume();
}

export function unpipe(source: Readable, destination: Destination | undefined): void {
  const { pipes } = source._readableState;
  const index = destination ? pipes.indexOf(destination) : 0;
  if (index < 0 || pipes.length === 0) return;
  const removed = pipes.splice(index, destination ? 1 : pipes.length);
  if (pipes.length === 0) source.pause();
  for (const each of removed) each.emit("unpipe", source, { hasUnpiped: false } satisfies UnpipeInfo);
}
