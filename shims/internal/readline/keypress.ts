// Turns a stream's data into `keypress` events.

import { StringDecoder } from "internal/buffer/string_decoder";
import { ESCAPE, keyAt, plainKey } from "internal/readline/keys";
import type { Chunk, Input } from "internal/readline/streams";
import { clearTimeout, setTimeout, type Timeout } from "internal/timers";

/** How long a lone escape waits for the rest of a sequence, as in GNU readline. */
export const ESCAPE_CODE_TIMEOUT = 500;

/** The streams that emit keys, each with whether more of the same chunk follows the current key. */
const isPasting = new WeakMap<Input, boolean>();

/** Whether the key being emitted came in one piece with the next, which typing does not do. */
export const isMidPaste = (input: Input): boolean => isPasting.get(input) === true;

export function emitKeypressEvents(input: Input, settings: { escapeCodeTimeout?: number } = {}): void {
  if (isPasting.has(input)) return;
  isPasting.set(input, false);
  const decoder = new StringDecoder("utf8");
  let unfinished = "";
  let timer: Timeout | undefined;

  function emitLoneEscape(): void {
    const sequence = unfinished;
    unfinished = "";
    input.emit("keypress", undefined, plainKey(ESCAPE, sequence));
  }

  function onData(chunk: Chunk): void {
    if (input.listenerCount("keypress") === 0) {
      input.removeListener("data", onData).on("newListener", onNewListener);
      return;
    }
    const text = unfinished + decoder.write(chunk);
    let index = 0;
    unfinished = "";
    clearTimeout(timer);
    try {
      for (let key; index < text.length && (key = keyAt(text, index));) {
        const sequence = key.sequence!;
        index += sequence.length;
        isPasting.set(input, index < text.length);
        input.emit("keypress", sequence[0] === ESCAPE ? undefined : sequence, key);
      }
    } finally {
      isPasting.set(input, false);
    }
    unfinished += text.slice(index);
    if (unfinished.endsWith(ESCAPE))
      timer = setTimeout(emitLoneEscape, settings.escapeCodeTimeout ?? ESCAPE_CODE_TIMEOUT);
  }

  // Listening for data would start the stream flowing, so that waits until someone wants keys.
  function onNewListener(event: unknown): void {
    if (event === "keypress") input.on("data", onData).removeListener("newListener", onNewListener);
  }

  if (input.listenerCount("keypress") > 0) input.on("data", onData);
  else input.on("newListener", onNewListener);
}
