import { defineError } from "internal/errors";

export const ERR_SOCKET_ALREADY_BOUND = defineError("ERR_SOCKET_ALREADY_BOUND", Error, "Socket is already bound");
export const ERR_SOCKET_BAD_BUFFER_SIZE = defineError(
  "ERR_SOCKET_BAD_BUFFER_SIZE",
  TypeError,
  "Buffer size must be a positive integer",
);
export const ERR_SOCKET_BAD_TYPE = defineError(
  "ERR_SOCKET_BAD_TYPE",
  TypeError,
  "Bad socket type specified. Valid types are: udp4, udp6",
);
export const ERR_SOCKET_DGRAM_IS_CONNECTED = defineError("ERR_SOCKET_DGRAM_IS_CONNECTED", Error, "Already connected");
export const ERR_SOCKET_DGRAM_NOT_CONNECTED = defineError("ERR_SOCKET_DGRAM_NOT_CONNECTED", Error, "Not connected");
export const ERR_SOCKET_DGRAM_NOT_RUNNING = defineError("ERR_SOCKET_DGRAM_NOT_RUNNING", Error, "Not running");
