import { CIPHERS } from "binding:tls";
import { convertALPNProtocols } from "internal/tls/alpn";
import { createSecureContext, defaults, opensslName, SecureContext } from "internal/tls/context";
import { getCACertificates, setDefaultCACertificates } from "internal/tls/roots";
import { Server } from "internal/tls/server";
import { connect, identity, TLSSocket } from "internal/tls/socket";

// The module is the `defaults` object itself, so that assigning `tls.DEFAULT_MIN_VERSION` takes effect.
const tls = Object.assign(defaults, {
  CLIENT_RENEG_LIMIT: 3,
  CLIENT_RENEG_WINDOW: 600,
  connect,
  convertALPNProtocols,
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
  rootCertificates: { get: () => getCACertificates("bundled"), enumerable: true },
  checkServerIdentity: {
    get: () => identity.checkServerIdentity,
    set(check) {
      identity.checkServerIdentity = check;
    },
    enumerable: true,
    configurable: true,
  },
});
