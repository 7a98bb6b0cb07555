// `process.stdin`, `stdout` and `stderr`, each made when it is first asked for.

import * as pipes from "binding:pipes";
import { Buffer } from "internal/buffer";
import fs from "fs";
import { errnoException } from "internal/errors";
import { DescriptorHandle } from "internal/net/handle";
import { Socket } from "internal/net/socket";
import { process } from "internal/process/object";
import { standardStreams, writeStandard } from "internal/process/stdio";
import { Readable } from "internal/stream/readable";
import { Writable } from "internal/stream/writable";
import { nextTick } from "internal/ticks";
import { ReadStream, WriteStream } from "tty";

type Done = (error?: Error | null) => void;

class StandardOutput extends DescriptorHandle {
  override write(data: string | Uint8Array): number {
    this.bytesWritten += Buffer.byteLength(data);
    return writeStandard(this.fd, data);
  }
}

function openOutput(fd: number): Writable {
  const kind = pipes.kind(fd);
  if (kind === "terminal") {
    const terminal = new WriteStream(fd);
    process.on("SIGWINCH", () => terminal._refreshSize());
    return Object.assign(terminal, { _type: "tty" });
  }
  if (kind === "pipe" || kind === "socket") {
    return Object.assign(new Socket({ handle: new StandardOutput(fd), readable: false, writable: true }), {
      _type: "pipe",
    });
  }
  const write = (chunk: unknown, _encoding: string, done: Done): void => {
    const status = typeof kind === "number" ? 0 : writeStandard(fd, chunk as Buffer);
    done(status < 0 ? errnoException(status, "write") : null);
  };
  return Object.assign(new Writable({ write }), { _type: "fs" });
}

/** Programs end and destroy these freely, as `pipeline` does, and then go on printing. */
function survive(this: Writable, error: Error | null, done: Done): void {
  done(error);
  this._undestroy();
  if (!this._writableState.emitClose) nextTick(() => this.emit("close"));
}

function makeOutput(fd: number): Writable {
  const stream = openOutput(fd);
  return Object.assign(stream, { fd, _isStdio: true, destroySoon: stream.destroy, _destroy: survive });
}

function endAtOnce(this: Readable): void {
  this.push(null);
}

function makeInput(): Readable {
  const kind = pipes.kind(0);
  if (kind === "file" || kind === "device") return fs.createReadStream("", { fd: 0, autoClose: false });
  if (kind !== "terminal" && kind !== "pipe" && kind !== "socket")
    return Object.assign(new Readable({ read: endAtOnce }), { fd: 0 });
  const input = kind === "terminal" ? new ReadStream(0) : new Socket({ fd: 0, manualStart: true, writable: false });
  // A paused stdin must let the process end, and leave its bytes for whoever reads next.
  input.on("pause", () =>
    nextTick(() => {
      if (!input._handle?.reading || input.readableFlowing) return;
      input._handle.readStop();
      input._readableState.reading = false;
    }),
  );
  return Object.assign(input, { fd: 0 });
}

for (const [fd, name] of ["stdin", "stdout", "stderr"].entries()) {
  const get = (): unknown => (standardStreams[fd] ??= fd === 0 ? makeInput() : makeOutput(fd));
  Object.defineProperty(process, name, { get, enumerable: true, configurable: true });
}

process.openStdin = (): unknown => process.stdin.resume();
