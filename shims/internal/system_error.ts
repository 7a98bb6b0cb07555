import { kIsNodeError } from "internal/errors";

export interface SystemErrorInfo {
  code: string;
  errno: number;
  message: string;
  syscall: string;
  path?: string;
  dest?: string;
}

/** A failure that Node reports under a code of its own, with the system's in `info`. */
export class SystemError extends Error {
  code: string;
  info: SystemErrorInfo;

  constructor(code: string, summary: string, info: SystemErrorInfo) {
    const { syscall, errno, path, dest } = info;
    const paths = (path === undefined ? "" : ` ${path}`) + (dest === undefined ? "" : ` => ${dest}`);
    super(`${summary}: ${syscall} returned ${info.code} (${info.message})${paths}`);
    this.code = code;
    this.info = info;
    Object.assign(this, { errno, syscall }, path !== undefined && { path }, dest !== undefined && { dest });
  }

  get [kIsNodeError](): boolean {
    return true;
  }

  override toString(): string {
    return `${this.name} [${this.code}]: ${this.message}`;
  }
}

Object.defineProperty(SystemError.prototype, "name", { value: "SystemError", writable: true, configurable: true });
