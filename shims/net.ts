import { isIP, isIPv4, isIPv6, normalizeArguments } from "internal/net/address";
import { BlockList, SocketAddress } from "internal/net/block_list";
import { createConnection, familyDefaults } from "internal/net/connect";
import { Server } from "internal/net/server";
import { Socket } from "internal/net/socket";

export default {
  _normalizeArgs: normalizeArguments,
  BlockList,
  SocketAddress,
  connect: createConnection,
  createConnection,
  createServer: (options?: unknown, listener?: unknown): Server => new Server(options, listener),
  isIP,
  isIPv4,
  isIPv6,
  Server,
  Socket,
  Stream: Socket,
  ...familyDefaults,
};
