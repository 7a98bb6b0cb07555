import { Duplex, type DuplexOptions } from "internal/stream/duplex";
import type { Done } from "internal/stream/state";
import { nextTick } from "internal/ticks";

class DuplexSide extends Duplex {
  #peer!: DuplexSide;
  /** The callback of the peer's last write, which is over once this side asks for more. */
  #heldWrite: Done | undefined;

  static pair(options?: DuplexOptions): [Duplex, Duplex] {
    const [left, right] = [new DuplexSide(options), new DuplexSide(options)];
    left.#peer = right;
    right.#peer = left;
    return [left, right];
  }

  override _read(): void {
    const done = this.#heldWrite;
    this.#heldWrite = undefined;
    done?.();
  }

  override _write(chunk: unknown, _encoding: string, done: Done): void {
    if ((chunk as { length?: number }).length === 0) return nextTick(done);
    this.#peer.push(chunk);
    this.#peer.#heldWrite = done;
  }

  override _final(done: Done): void {
    this.#peer.on("end", done);
    this.#peer.push(null);
  }
}

export function duplexPair(options?: DuplexOptions): [Duplex, Duplex] {
  return DuplexSide.pair(options);
}
