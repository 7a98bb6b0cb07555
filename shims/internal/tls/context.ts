// `SecureContext`: keys, certificates, trusted roots, and which ciphers and versions to use.

import * as binding from "binding:tls";
import { asBuffer } from "internal/buffer";
import { type AsymmetricKeyObject, createPrivateKey } from "internal/crypto/key_object";
import {
  defineError,
  ERR_FEATURE_UNAVAILABLE_ON_PLATFORM,
  ERR_INVALID_ARG_TYPE,
  ERR_INVALID_ARG_VALUE,
} from "internal/errors";
import { hasOption } from "internal/options";
import { defaultTrust } from "internal/tls/roots";
import { assertInt32, assertString, assertView } from "internal/validate";

export type Options = Record<string, unknown>;
type Pem = string | ArrayBufferView;

const ERR_TLS_INVALID_PROTOCOL_VERSION = defineError(
  "ERR_TLS_INVALID_PROTOCOL_VERSION",
  TypeError,
  (version: unknown, end: string) => `${JSON.stringify(version)} is not a valid ${end} TLS protocol version`,
);
const ERR_TLS_PROTOCOL_VERSION_CONFLICT = defineError(
  "ERR_TLS_PROTOCOL_VERSION_CONFLICT",
  TypeError,
  (version: unknown, method: unknown) =>
    `TLS protocol version ${JSON.stringify(version)} conflicts with secureProtocol ${JSON.stringify(method)}`,
);
const ERR_TLS_INVALID_PROTOCOL_METHOD = defineError("ERR_TLS_INVALID_PROTOCOL_METHOD", TypeError, (method: string) =>
  /^SSLv[23]_/.test(method) ? `${method.slice(0, 5)} methods disabled` : `Unknown method: ${method}`,
);
const ERR_SSL_NO_CIPHER_MATCH = defineError("ERR_SSL_NO_CIPHER_MATCH", Error, "SSL routines::no cipher match");

const VERSIONS: unknown[] = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];
/** Ignoring one of these would quietly drop a check or an identity that the program asked for. */
const UNSUPPORTED_OPTIONS = ["pfx", "crl", "pskCallback", "privateKeyEngine", "clientCertEngine"];

const isTls13 = (suite: string): boolean => !suite.includes("_WITH_");

/** TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 is ECDHE-RSA-AES128-GCM-SHA256. */
export function opensslName(suite: string): string {
  if (isTls13(suite)) return suite;
  return suite
    .slice("TLS_".length)
    .replace("_WITH_", "_")
    .replace("AES_", "AES")
    .replace("1305_SHA256", "1305")
    .replaceAll("_", "-");
}

/** Programs assign these, on `tls`. */
export const defaults = {
  DEFAULT_MIN_VERSION: "TLSv1.2",
  DEFAULT_MAX_VERSION: "TLSv1.3",
  DEFAULT_CIPHERS: binding.CIPHERS.map(opensslName).join(":"),
  DEFAULT_ECDH_CURVE: "auto",
};

function versionRange({ minVersion, maxVersion, secureProtocol }: Options): [lowest: number, highest: number] {
  if (secureProtocol && (minVersion ?? maxVersion))
    throw new ERR_TLS_PROTOCOL_VERSION_CONFLICT(minVersion ?? maxVersion, secureProtocol);
  const byFlag = (end: string): string | undefined =>
    ["1.3", "1.2", "1.1", "1.0"]
      .find((number) => hasOption(`--tls-${end}-v${number}`))
      ?.replace(/^/, "TLSv")
      .replace(".0", "");
  if (secureProtocol && !/^(?:TLS(?:v1(?:_[12])?)?|SSLv23)_(?:client_|server_)?method$/.test(String(secureProtocol)))
    throw new ERR_TLS_INVALID_PROTOCOL_METHOD(String(secureProtocol));
  const fixed = /^(TLSv1(?:_\d)?)_(?:client_|server_)?method$/.exec(String(secureProtocol))?.[1].replace("_", ".");
  const ends = {
    minimum: fixed ?? minVersion ?? byFlag("min") ?? defaults.DEFAULT_MIN_VERSION,
    maximum: fixed ?? maxVersion ?? byFlag("max") ?? defaults.DEFAULT_MAX_VERSION,
  };
  for (const [end, version] of Object.entries(ends))
    if (!VERSIONS.includes(version)) throw new ERR_TLS_INVALID_PROTOCOL_VERSION(version, end);
  return [VERSIONS.indexOf(ends.minimum), VERSIONS.indexOf(ends.maximum)];
}

/** Every suite here is strong, so OpenSSL's groups (HIGH, ECDHE+AESGCM) stand for all of TLS 1.2's. */
function chooseCiphers(options: Options): string[] {
  const list = options.ciphers ?? defaults.DEFAULT_CIPHERS;
  assertString(list, "options.ciphers");
  const words = (list || defaults.DEFAULT_CIPHERS).split(/[:, ]/);
  const named = words.flatMap((word) => binding.CIPHERS.filter((suite) => opensslName(suite) === word));
  const hasGroup = words.some((word) =>
    /^(?:ALL|DEFAULT|HIGH|E?ECDHE?|AES(?:GCM|128|256)?|CHACHA20)(?:$|[+@])/.test(word),
  );
  const older = [...named, ...(hasGroup ? binding.CIPHERS : [])].filter((suite) => !isTls13(suite));
  const newer = (named.some(isTls13) ? named : binding.CIPHERS).filter(isTls13);
  if (older.length === 0 && !named.some(isTls13) && !words.some((word) => /-(?:SHA|MD5|POLY)/.test(word)))
    throw new ERR_SSL_NO_CIPHER_MATCH();
  const [lowest, highest] = versionRange(options);
  const allowed = [...(highest >= 3 ? newer : []), ...(lowest <= 2 && highest >= 2 ? older : [])];
  return [...new Set(allowed)].filter((suite) => !words.includes(`!${opensslName(suite)}`));
}

function pemList(value: unknown, name: string): Pem[] {
  return (value ? [value].flat() : []).map((given) => {
    if (typeof given === "string" || ArrayBuffer.isView(given)) return given;
    throw new ERR_INVALID_ARG_TYPE(name, ["string", "Buffer", "TypedArray", "DataView"], given);
  });
}

/** rustls reads only plain keys. */
function unsealed(pem: Pem, passphrase: unknown): Pem {
  if (!(typeof pem === "string" ? pem : asBuffer(pem).toString("latin1")).includes("ENCRYPTED")) return pem;
  const key = createPrivateKey({ key: pem, passphrase: passphrase ?? "" });
  return (key as AsymmetricKeyObject).export({ type: "pkcs8", format: "pem" }) as string;
}

function keyList({ key, passphrase }: Options): Pem[] {
  return (key ? [key].flat() : []).map((given) => {
    const { pem = given, passphrase: own = passphrase } = Object(given);
    return unsealed(pemList([pem], "options.key")[0], own);
  });
}

/** These change nothing here, but a value that Node would refuse is refused. */
function checkUnused({ ecdhCurve, sigalgs, sessionTimeout, ticketKeys }: Options): void {
  if (ecdhCurve !== undefined) assertString(ecdhCurve, "options.ecdhCurve");
  if (sigalgs !== undefined && sigalgs !== null) assertString(sigalgs, "options.sigalgs");
  if (sigalgs === "") throw new ERR_INVALID_ARG_VALUE("options.sigalgs", sigalgs);
  if (sessionTimeout !== undefined && sessionTimeout !== null) assertInt32(sessionTimeout, "options.sessionTimeout", 0);
  if (ticketKeys === undefined || ticketKeys === null) return;
  assertView(ticketKeys, "options.ticketKeys");
  if (ticketKeys.byteLength !== 48)
    throw new ERR_INVALID_ARG_VALUE("options.ticketKeys", ticketKeys.byteLength, "must be exactly 48 bytes");
}

export class SecureContext {
  readonly ciphers: string[];
  native: binding.Context;
  readonly #keys: Pem[];
  readonly #chains: Pem[];
  readonly #roots: Pem[];
  readonly #trustsHost: boolean;

  constructor(options: Options = {}) {
    for (const name of UNSUPPORTED_OPTIONS)
      if (options[name]) throw new ERR_FEATURE_UNAVAILABLE_ON_PLATFORM(`\`${name}\` of tls`);
    if (options.passphrase) assertString(options.passphrase, "options.passphrase");
    checkUnused(options);
    this.ciphers = chooseCiphers(options);
    [this.#roots, this.#trustsHost] = options.ca ? [pemList(options.ca, "options.ca"), false] : defaultTrust();
    this.#chains = pemList(options.cert, "options.cert");
    this.#keys = keyList(options);
    this.native = binding.createContext(this.#keys, this.#chains, this.#roots);
  }

  /** Packages add roots through Node's native object. */
  get context(): { addCACert(pem: unknown): void } {
    const addCACert = (pem: unknown): void => {
      this.#roots.push(...pemList(pem, "cert"));
      this.native = binding.createContext(this.#keys, this.#chains, this.#roots);
    };
    return { addCACert };
  }

  /** `chain`, and then the trusted certificates that lead from it to a root. */
  complete(chain: Uint8Array[]): Uint8Array[] {
    const whole = [...chain];
    for (let last = chain.at(-1); last;) {
      const issuer = binding.trustedIssuer(this.native, last, this.#trustsHost);
      last = issuer && !whole.some((cert) => asBuffer(cert).equals(issuer)) ? issuer : undefined;
      if (last) whole.push(last);
    }
    return whole;
  }

  /** Why `chain` is not trusted, if it is not. */
  distrust(chain: Uint8Array[], isServer: boolean): (Error & { code?: string }) | undefined {
    try {
      return void binding.verify(this.native, chain, this.#trustsHost, isServer);
    } catch (error) {
      return error as Error;
    }
  }
}

export function createSecureContext(options?: Options | null): SecureContext {
  return new SecureContext(options ?? undefined);
}
