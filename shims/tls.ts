import { CIPHERS } from "binding:tls";
import {
  createSecureContext,
  defaults,
  getCACertificates,
  opensslName,
  SecureContext,
  setDefaultCACertificates,
} from "internal/tls/context";
import { Server } from "internal/tls/server";
import { connect, identity, TLSSocket } from "internal/tls/socket";

let roots: readonly string[] | undefined;

// The module is the `defaults` object itself, so that assigning `tls.DEFAULT_MIN_VERSION` takes effect.
const tls = Object.assign(defaults, {
  CLIENT_RENEG_LIMIT: 3,
  CLIENT_RENEG_WINDOW: 600,
  connect,
  createSecureContext,
  createServer: (options?: unknown, listener?: unknown): Server => new Server(options, listener),
  getCACertificates,
  getCiphers: (): string[] => CIPHERS.map((suite) => opensslName(suite).toLowerCase()).sort(),
  SecureContext,
  Server,
  setDefaultCACertificates,
  TLSSocket,
});

export default Object.defineProperties(tls, {
  rootCertificates: { get: () => (roots ??= Object.freeze(getCACertificates("bundled"))), enumerable: true },
  checkServerIdentity: {
    get: () => identity.checkServerIdentity,
    set(check) {
      identity.checkServerIdentity = check;
    },
    enumerable: true,
    configurable: true,
  },
});
