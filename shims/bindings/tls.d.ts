// A failure is thrown, with Node's `code`.
declare module "binding:tls" {
  type Data = string | ArrayBufferView;
  type Bytes = Uint8Array<ArrayBuffer>;
  export interface Context {
    readonly context: unique symbol;
  }
  export interface Session {
    readonly session: unique symbol;
  }

  /** IANA names, TLS 1.3's first. */
  export const CIPHERS: string[];
  /** In DER. */
  export function hostRoots(): Bytes[];

  export interface Certificate {
    subject: [attribute: string, value: string][];
    issuer: [attribute: string, value: string][];
    alternativeNames: [kind: string, value: string][];
    isAuthority: boolean;
    isSelfIssued: boolean;
    /** Seconds since the Unix epoch. */
    notBefore: number;
    notAfter: number;
    serial: string;
    publicKey: Bytes;
  }
  export function parseCertificate(der: Uint8Array): Certificate | undefined;

  /** Every item is PEM. */
  export function createContext(keys: Data[], chains: Data[], roots: Data[]): Context;
  export function ownCertificate(context: Context): Bytes | undefined;
  /** Throws unless `chain` leads to a trusted root. Names are not checked. */
  export function verify(context: Context, chain: Uint8Array[], trustsHostRoots: boolean, isServer: boolean): void;
  /** The trusted root that signed `cert`. */
  export function trustedIssuer(context: Context, cert: Uint8Array, trustsHostRoots: boolean): Bytes | undefined;

  export interface Settings {
    serverName?: string;
    protocols: Data[];
    /** These also decide the versions. */
    ciphers: string[];
    /** Asks for one, and says whether it must come. */
    clientCertificate?: boolean;
  }
  export function connect(context: Context, settings: Settings): Session;
  export function accept(): Session;
  /** What the client asked for, from when it has until `answer` is called. */
  export function hello(session: Session): [serverName: string | undefined, protocols: Bytes[]] | undefined;
  export function answer(session: Session, context: Context, settings: Settings): void;

  /** Takes the peer's bytes, and returns the data that they held. */
  export function receive(session: Session, bytes: Uint8Array): Bytes;
  export function send(session: Session, data: Data): void;
  export function sendClose(session: Session): void;
  export function takeOutput(session: Session): Bytes;
  export function peerHasClosed(session: Session): boolean;

  export interface Agreement {
    version: string;
    cipher: string;
    protocol: Bytes | undefined;
    peerChain: Bytes[];
  }
  /** `undefined` until the handshake has finished. */
  export function agreement(session: Session): Agreement | undefined;
  export function exportKeyingMaterial(
    session: Session,
    length: number,
    label: string,
    context: Data | undefined,
  ): Bytes | undefined;
}
