import { defineError } from "internal/errors";

export const ERR_CHILD_PROCESS_IPC_REQUIRED = defineError(
  "ERR_CHILD_PROCESS_IPC_REQUIRED",
  Error,
  (option: string) => `Forked processes must have an IPC channel, missing value 'ipc' in ${option}`,
);
export const ERR_CHILD_PROCESS_STDIO_MAXBUFFER = defineError(
  "ERR_CHILD_PROCESS_STDIO_MAXBUFFER",
  RangeError,
  (stream: string) => `${stream} maxBuffer length exceeded`,
);
export const ERR_INVALID_SYNC_FORK_INPUT = defineError(
  "ERR_INVALID_SYNC_FORK_INPUT",
  TypeError,
  (input: string) => `Asynchronous forks do not support Buffer, TypedArray, DataView or string input: ${input}`,
);
export const ERR_IPC_CHANNEL_CLOSED = defineError("ERR_IPC_CHANNEL_CLOSED", Error, "Channel closed");
export const ERR_IPC_DISCONNECTED = defineError("ERR_IPC_DISCONNECTED", Error, "IPC channel is already disconnected");
export const ERR_IPC_ONE_PIPE = defineError("ERR_IPC_ONE_PIPE", Error, "Child process can have only one IPC pipe");
export const ERR_IPC_SYNC_FORK = defineError("ERR_IPC_SYNC_FORK", Error, "IPC cannot be used with synchronous forks");
