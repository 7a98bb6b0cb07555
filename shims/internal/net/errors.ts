import { errnoMessage } from "internal/errno";
import { defineError, describeReceived, errnoException, type SystemError } from "internal/errors";

export const ERR_INVALID_FD_TYPE = defineError(
  "ERR_INVALID_FD_TYPE",
  TypeError,
  (type: string) => `Unsupported fd type: ${type}`,
);
export const ERR_INVALID_HANDLE_TYPE = defineError(
  "ERR_INVALID_HANDLE_TYPE",
  TypeError,
  "This handle type cannot be sent",
);
export const ERR_SOCKET_CLOSED = defineError("ERR_SOCKET_CLOSED", Error, "Socket is closed");
export const ERR_SOCKET_CLOSED_BEFORE_CONNECTION = defineError(
  "ERR_SOCKET_CLOSED_BEFORE_CONNECTION",
  Error,
  "Socket closed before the connection was established",
);
export const ERR_INVALID_ADDRESS = defineError("ERR_INVALID_ADDRESS", Error, "Invalid socket address");
export const ERR_INVALID_ADDRESS_FAMILY = defineError(
  "ERR_INVALID_ADDRESS_FAMILY",
  RangeError,
  (family: unknown, host: string, port: unknown) => `Invalid address family: ${family} ${host}:${port}`,
);
export const ERR_INVALID_IP_ADDRESS = defineError(
  "ERR_INVALID_IP_ADDRESS",
  TypeError,
  (ip: unknown) => `Invalid IP address: ${ip}`,
);
export const ERR_IP_BLOCKED = defineError(
  "ERR_IP_BLOCKED",
  Error,
  (ip: string) => `IP(${ip}) is blocked by net.BlockList`,
);
export const ERR_SERVER_ALREADY_LISTEN = defineError(
  "ERR_SERVER_ALREADY_LISTEN",
  Error,
  "Listen method has been called more than once without closing.",
);
export const ERR_SERVER_NOT_RUNNING = defineError("ERR_SERVER_NOT_RUNNING", Error, "Server is not running.");
export const ERR_SOCKET_BAD_PORT = defineError(
  "ERR_SOCKET_BAD_PORT",
  RangeError,
  (name: string, port: unknown, allowsZero: boolean) =>
    `${name} should be ${allowsZero ? ">=" : ">"} 0 and < 65536. Received ${describeReceived(port)}.`,
);

const POLICY_REFUSAL = -1;

/** The flag that would let `host` through. */
export function allowFlag(host: string, port?: number): string {
  return `--allow-net ${port === undefined ? host : `${host.includes(":") ? `[${host}]` : host}:${port}`}`;
}

/** "connect ECONNREFUSED 127.0.0.1:80", with `address` and `port` set. */
export function addressError(status: number, syscall: string, address: string, port?: number): SystemError {
  const place = port ? `${address}:${port}` : address;
  const error = errnoException(status, syscall, syscall === "listen" ? undefined : place);
  if (syscall === "listen") error.message += `: ${errnoMessage(status)} ${place}`;
  else if (status === POLICY_REFUSAL && port)
    error.message += `: the sandbox may not reach it without ${allowFlag(address, port)}`;
  return Object.assign(error, { address }, port ? { port } : {});
}
