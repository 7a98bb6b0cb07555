// Frames of bytes and descriptors over a socket, between two threads. A thread is a process of its own.

import { receiveDescriptor, sendDescriptor } from "binding:net";
import * as pipes from "binding:pipes";
import { EAGAIN, EPIPE } from "internal/errno";
import { errnoException } from "internal/errors";
import { Watcher } from "internal/loop";

/** The body's length, then the number of descriptors, or 0xFFFFFFFF if the body is a bare value. */
const HEADER = 8;
const BARE = 0xff_ff_ff_ff;
const READ_SIZE = 1 << 20;
const NOTHING = new Uint8Array(0);

export interface LinkOwner {
  /** There are no `descriptors`, not even an empty list, if they were not given to `send`. */
  onFrame(body: Uint8Array, descriptors: number[] | undefined): void;
  onEnd(): void;
}

export function openSockets(): [number, number] {
  const pair = pipes.messagePair();
  if (typeof pair === "number") throw errnoException(pair, "socketpair");
  return pair;
}

const wordAt = (bytes: Uint8Array, at: number): number =>
  (bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >>> 0;

export class Link {
  readonly fd: number;
  readonly #owner: LinkOwner;
  readonly #watcher: Watcher;
  /** The start of a frame that has not all arrived, in the first `#filled` bytes. */
  #partial: Uint8Array;
  #filled: number;
  #isOpen = true;

  /** It never keeps the process alive. `partial` is what the socket's last owner had read of a frame. */
  constructor(fd: number, owner: LinkOwner, partial: Uint8Array = NOTHING) {
    this.fd = fd;
    this.#owner = owner;
    this.#partial = partial;
    this.#filled = partial.length;
    this.#watcher = new Watcher(fd, "MessagePort");
    this.#watcher.unref();
    const onReadable = (): void => {
      this.#watcher.whenReadable(onReadable);
      this.read();
    };
    this.#watcher.whenReadable(onReadable);
  }

  /** Takes in what has arrived. Returns whether there was anything. */
  read(): boolean {
    const chunk = this.#isOpen ? pipes.read(this.fd, READ_SIZE) : EAGAIN;
    if (chunk === EAGAIN) return false;
    if (typeof chunk !== "number" && chunk.length > 0) this.#split(this.#join(chunk));
    else {
      this.close();
      this.#owner.onEnd();
    }
    return true;
  }

  /** Blocks until there is something to read. */
  wait(): void {
    pipes.poll([[this.fd, pipes.READABLE]], Infinity);
  }

  #join(chunk: Uint8Array): Uint8Array {
    if (this.#filled === 0) return chunk;
    const length = this.#filled + chunk.length;
    if (length > this.#partial.length) {
      const grown = new Uint8Array(Math.max(length, this.#filled < HEADER ? 0 : HEADER + wordAt(this.#partial, 0)));
      grown.set(this.#partial.subarray(0, this.#filled));
      this.#partial = grown;
    }
    this.#partial.set(chunk, this.#filled);
    return this.#partial.subarray(0, length);
  }

  #split(bytes: Uint8Array): void {
    let at = 0;
    while (bytes.length - at >= HEADER && bytes.length - at >= HEADER + wordAt(bytes, at)) {
      const count = wordAt(bytes, at + 4);
      const body = bytes.subarray(at + HEADER, (at += HEADER + wordAt(bytes, at)));
      this.#owner.onFrame(
        body,
        count === BARE ? undefined : Array.from({ length: count }, () => receiveDescriptor(this.fd)),
      );
    }
    if (at > 0 || this.#filled === 0) this.#partial = at === bytes.length ? NOTHING : bytes.slice(at);
    this.#filled = bytes.length - at;
  }

  /** Closes `descriptors`. What a closed peer cannot take is dropped. */
  send(body: Uint8Array, descriptors?: number[]): void {
    for (const fd of descriptors ?? []) {
      sendDescriptor(this.fd, fd);
      pipes.close(fd);
    }
    const frame = new Uint8Array(HEADER + body.length);
    new Uint32Array(frame.buffer, 0, 2).set([body.length, descriptors?.length ?? BARE]);
    frame.set(body, HEADER);
    // The socket takes all that the sandbox has memory for, so this never waits for the peer.
    const status = pipes.writeAll(this.fd, frame);
    if (status < 0 && status !== EPIPE) throw errnoException(status, "write");
  }

  /** Gives up the socket, and returns what has been read of its next frame. */
  release(): Uint8Array {
    this.#isOpen = false;
    this.#watcher.close();
    return this.#partial.slice(0, this.#filled);
  }

  close(): void {
    if (!this.#isOpen) return;
    this.release();
    pipes.close(this.fd);
  }
}
