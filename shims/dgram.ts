import { Socket } from "internal/net/datagram";

export default { createSocket: (type: unknown, listener?: unknown): Socket => new Socket(type, listener), Socket };
