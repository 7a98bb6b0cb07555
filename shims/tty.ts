import * as pipes from "binding:pipes";
import * as terminal from "binding:terminal";
import { defineError, errnoException } from "internal/errors";
import { es5Class } from "internal/es5_class";
import { DescriptorHandle } from "internal/net/handle";
import { Socket, type SocketOptions } from "internal/net/socket";
import { atExit } from "internal/process/exit";
import { getColorDepth, hasColors } from "internal/tty/colors";
import { clearLine, clearScreenDown, cursorTo, moveCursor } from "internal/tty/cursor";
import { INT32_MAX } from "internal/validate";

const ERR_INVALID_FD = defineError(
  "ERR_INVALID_FD",
  RangeError,
  (fd: unknown) => `"fd" must be a positive integer: ${fd}`,
);
const ERR_TTY_INIT_FAILED = defineError(
  "ERR_TTY_INIT_FAILED",
  Error,
  (why: string) => `TTY initialization failed: ${why}`,
);

const isDescriptor = (fd: unknown): fd is number =>
  Number.isInteger(fd) && (fd as number) >= 0 && (fd as number) <= INT32_MAX;

export function isatty(fd: unknown): boolean {
  return isDescriptor(fd) && pipes.kind(fd) === "terminal";
}

function openTerminal(fd: unknown): DescriptorHandle {
  if (!isDescriptor(fd)) throw new ERR_INVALID_FD(fd);
  const kind = pipes.kind(fd);
  if (kind === "terminal" || kind === "pipe" || kind === "socket") return new DescriptorHandle(fd, "TTYWrap");
  const cause = typeof kind === "number" ? "EBADF (bad file descriptor)" : "EINVAL (invalid argument)";
  throw new ERR_TTY_INIT_FAILED(`uv_tty_init returned ${cause}`);
}

/** The terminals to put back in line mode when the process ends. */
const madeRaw = new Set<number>();
atExit(() => madeRaw.forEach((fd) => terminal.setRaw(fd, false)));

class Reader extends Socket {
  declare isRaw: boolean;
  declare isTTY: boolean;

  setRawMode(flag: unknown): this {
    const fd = this._handle?.fd;
    if (fd === undefined) return this;
    const status = terminal.setRaw(fd, Boolean(flag));
    if (status < 0) {
      this.emit("error", errnoException(status, "setRawMode"));
      return this;
    }
    this.isRaw = Boolean(flag);
    madeRaw[flag ? "add" : "delete"](fd);
    return this;
  }
}

export const ReadStream = es5Class(Reader, function ReadStream(fd: unknown, options?: SocketOptions): unknown {
  if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [fd, options]);
  // With no buffer, input that the program has not asked for stays with the terminal for the next one.
  Socket.call(this, { readableHighWaterMark: 0, handle: openTerminal(fd), manualStart: true, ...options });
  this.isRaw = false;
  this.isTTY = true;
  return undefined;
});

class Writer extends Socket {
  declare columns: number | undefined;
  declare rows: number | undefined;
  declare isTTY: boolean;

  _refreshSize(): void {
    const size = terminal.windowSize(this._handle?.fd ?? INT32_MAX);
    if (typeof size === "number" || (size[0] === this.columns && size[1] === this.rows)) return;
    [this.columns, this.rows] = size;
    this.emit("resize");
  }

  getWindowSize(): [number | undefined, number | undefined] {
    return [this.columns, this.rows];
  }

  cursorTo(x: unknown, y?: unknown, callback?: unknown): boolean {
    return cursorTo(this, x, y, callback);
  }

  moveCursor(dx: number, dy: number, callback?: unknown): boolean {
    return moveCursor(this, dx, dy, callback);
  }

  clearLine(direction: number, callback?: unknown): boolean {
    return clearLine(this, direction, callback);
  }

  clearScreenDown(callback?: unknown): boolean {
    return clearScreenDown(this, callback);
  }
}

Object.assign(Writer.prototype, { isTTY: true, getColorDepth, hasColors });

export const WriteStream = es5Class(Writer, function WriteStream(fd: unknown): unknown {
  if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [fd]);
  const handle = openTerminal(fd);
  handle.setBlocking(true);
  Socket.call(this, { readableHighWaterMark: 0, handle, manualStart: true });
  this._refreshSize();
  return undefined;
});

export default { isatty, ReadStream, WriteStream };
