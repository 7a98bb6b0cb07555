import { Socket } from "internal/dgram/socket";

export default { createSocket: (type: unknown, listener?: unknown): Socket => new Socket(type, listener), Socket };
