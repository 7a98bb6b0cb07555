// `X509Certificate`.

import { describeIp } from "binding:net";
import { type Certificate, parseCertificate } from "binding:tls";
import { Buffer } from "internal/buffer";
import { toBytes, toInput } from "internal/crypto/bytes";
import * as der from "internal/crypto/der";
import { opensslError } from "internal/crypto/errors";
import { type KeyData, parseKey, parsePssLimits, publicPart, typeOfKey } from "internal/crypto/key_data";
import { certificateFields } from "internal/crypto/key_format";
import { keyData, type KeyObject, wrapKey } from "internal/crypto/key_object";
import { formatPem, parsePem } from "internal/crypto/pem";
import { inputOf, type Scheme, verifyInput } from "internal/crypto/signature";
import { constants } from "internal/crypto/constants";
import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE } from "internal/errors";
import { defineHostType } from "internal/serializer/host";
import { describeChain, matchesHost, type PeerCertificate } from "internal/tls/certificate";
import { inspect, type InspectOptions } from "internal/util/inspect";
import { assertObject, assertOneOf, assertString } from "internal/validate";

const PSS = "1.2.840.113549.1.1.10";
const SIGNATURES: Record<string, [name: string, hash?: string]> = {
  "1.2.840.113549.1.1.4": ["md5WithRSAEncryption", "md5"],
  "1.2.840.113549.1.1.5": ["sha1WithRSAEncryption", "sha1"],
  "1.2.840.113549.1.1.11": ["sha256WithRSAEncryption", "sha256"],
  "1.2.840.113549.1.1.12": ["sha384WithRSAEncryption", "sha384"],
  "1.2.840.113549.1.1.13": ["sha512WithRSAEncryption", "sha512"],
  "1.2.840.10045.4.1": ["ecdsa-with-SHA1", "sha1"],
  "1.2.840.10045.4.3.2": ["ecdsa-with-SHA256", "sha256"],
  "1.2.840.10045.4.3.3": ["ecdsa-with-SHA384", "sha384"],
  "1.2.840.10045.4.3.4": ["ecdsa-with-SHA512", "sha512"],
  "1.3.101.112": ["ED25519"],
  "1.3.101.113": ["ED448"],
  [PSS]: ["rsassaPss"],
};
const ACCESS_METHODS: Record<string, string> = { "1.3.6.1.5.5.7.48.1": "OCSP", "1.3.6.1.5.5.7.48.2": "CA Issuers" };
const AUTHORITY_INFO_ACCESS = "1.3.6.1.5.5.7.1.1";
const EXTENDED_KEY_USAGE = "2.5.29.37";
const URI = 0x86;

/** `raw` holds what is signed, an algorithm and a signature. */
export function isSignedBy(raw: Uint8Array, key: KeyData): boolean {
  const [signed, algorithm, signature] = der.parseSequence(raw);
  const oid = der.oidOf(der.childrenOf(algorithm)[0]);
  const known = SIGNATURES[oid];
  if (!known) throw opensslError("unsupported");
  if (!(/rsa/i.test(known[0]) ? key.kind.startsWith("rsa") : key.kind === (known[1] ? "ec" : known[0].toLowerCase())))
    return false;
  const pss = oid === PSS && parsePssLimits(der.childrenOf(algorithm)[1]);
  const scheme: Scheme = pss
    ? { key, hash: pss.hashAlgorithm, saltLength: pss.saltLength, padding: constants.RSA_PKCS1_PSS_PADDING }
    : { key, hash: known[1] };
  return verifyInput(scheme, inputOf(scheme, signed.raw), der.bitsOf(signature));
}

/** The fields that are shown under the names which `tls` gives them. */
const LEGACY_NAMES = {
  subjectAltName: "subjectaltname",
  validFrom: "valid_from",
  validTo: "valid_to",
  fingerprint: "fingerprint",
  fingerprint256: "fingerprint256",
  fingerprint512: "fingerprint512",
  serialNumber: "serialNumber",
  ca: "ca",
};
const SHOWN = [
  "subject",
  "subjectAltName",
  "issuer",
  "infoAccess",
  "validFrom",
  "validTo",
  "validFromDate",
  "validToDate",
];

/** No value can pass for a further line. */
const escape = (value: string): string =>
  value
    .replace(/[,+"\\<>;]|^[ #]| $/g, "\\$&")
    .replace(/[\0-\x1f\x7f]/g, (char) => `\\${char.charCodeAt(0).toString(16).padStart(2, "0").toUpperCase()}`);
const formatName = (attributes: [string, string][]): string =>
  attributes.map(([key, value]) => `${key}=${escape(value)}`).join("\n");

function keyArgument(given: unknown, type: string): KeyData {
  const key = keyData.get(given as object);
  if (!key) throw new ERR_INVALID_ARG_TYPE("pkey", "KeyObject", given);
  if (typeOfKey(key) !== type) throw new ERR_INVALID_ARG_VALUE("pkey", given);
  return key;
}

export class X509Certificate {
  #raw: Buffer;
  #fields: Certificate;

  constructor(given: unknown) {
    const bytes = toBytes(toInput(given, undefined, "buffer"), "buffer");
    const raw = parsePem(bytes.toString("latin1")).find(({ label }) => label === "CERTIFICATE")?.bytes ?? bytes;
    const fields = parseCertificate(raw);
    if (!fields) throw opensslError("no start line");
    this.#raw = Buffer.from(der.parseFirst(raw).raw);
    this.#fields = fields;
  }

  static {
    for (const [name, legacy] of Object.entries(LEGACY_NAMES)) {
      const get = function (this: X509Certificate): unknown {
        return this.toLegacyObject()[legacy];
      };
      Object.defineProperty(this.prototype, name, { get, configurable: true });
    }
  }

  #extension(identifier: string): der.Element[] | undefined {
    const holder = certificateFields(this.#raw).find(({ tag }) => tag === der.CONTEXT + 3);
    const extensions = holder ? der.parseSequence(holder.body).map((extension) => der.childrenOf(extension)) : [];
    const found = extensions.find(([name]) => der.oidOf(name) === identifier);
    return found && der.parseSequence(found.at(-1)!.body);
  }

  get subject(): string {
    return formatName(this.#fields.subject);
  }

  get issuer(): string {
    return formatName(this.#fields.issuer);
  }

  get issuerCertificate(): undefined {
    return undefined;
  }

  get infoAccess(): string | undefined {
    const entries = this.#extension(AUTHORITY_INFO_ACCESS)?.map((entry) => der.childrenOf(entry));
    const line = ([method, place]: der.Element[]): string => {
      const address = place.body.toString("latin1");
      return `${ACCESS_METHODS[der.oidOf(method)] ?? der.oidOf(method)} - URI:${/[^ -~]/.test(address) ? JSON.stringify(address) : address}`;
    };
    return entries
      ?.filter(([, place]) => place?.tag === URI)
      .map(line)
      .join("\n");
  }

  get keyUsage(): string[] | undefined {
    return this.#extension(EXTENDED_KEY_USAGE)?.map(der.oidOf);
  }

  get validFromDate(): Date {
    return new Date(this.#fields.notBefore * 1000);
  }

  get validToDate(): Date {
    return new Date(this.#fields.notAfter * 1000);
  }

  get signatureAlgorithmOid(): string {
    return der.oidOf(der.childrenOf(der.parseSequence(this.#raw)[1])[0]);
  }

  get signatureAlgorithm(): string | undefined {
    return SIGNATURES[this.signatureAlgorithmOid]?.[0];
  }

  get raw(): Buffer {
    return Buffer.from(this.#raw);
  }

  get publicKey(): KeyObject {
    return wrapKey(parseKey("spki", this.#fields.publicKey));
  }

  toString(): string {
    return formatPem({ label: "CERTIFICATE", bytes: this.#raw });
  }

  toJSON(): string {
    return this.toString();
  }

  toLegacyObject(): PeerCertificate {
    return describeChain([this.raw], false);
  }

  /** The alternative names of one kind. The subject's `attribute` counts if there are none, or as `options` say. */
  #names(kind: string, attribute: string, name: unknown, options: unknown = {}): string[] {
    assertString(name, "name");
    if (name.includes("\0")) throw new ERR_INVALID_ARG_VALUE("name", name);
    assertObject(options, "options");
    const { subject = "default", wildcards = true } = options;
    assertOneOf(subject, "options.subject", ["default", "always", "never"]);
    const valuesOf = (pairs: [string, string][], wanted: string): string[] =>
      pairs.flatMap(([key, value]) => (key === wanted ? [value] : []));
    const names = valuesOf(this.#fields.alternativeNames, kind);
    if (subject === "always" || (subject === "default" && names.length === 0))
      names.push(...valuesOf(this.#fields.subject, attribute));
    return names.filter(
      (listed) =>
        !listed.includes("*") || (wildcards && (options.partialWildcards !== false || listed.startsWith("*."))),
    );
  }

  checkHost(name: string, options?: unknown): string | undefined {
    return this.#names("DNS", "CN", name, options).find((listed) => matchesHost(name, listed));
  }

  checkEmail(address: string, options?: unknown): string | undefined {
    const normal = (text: string): string => text.replace(/@[^@]*$/, (domain) => domain.toLowerCase());
    return this.#names("email", "emailAddress", address, options).some((listed) => normal(listed) === normal(address))
      ? address
      : undefined;
  }

  checkIP(ip: string): string | undefined {
    const listed = this.#names("IP Address", "", ip);
    const wanted = describeIp(ip)?.[1];
    if (!wanted) throw new ERR_INVALID_ARG_VALUE("ip", ip);
    return listed.some((address) => describeIp(address)?.[1] === wanted) ? ip : undefined;
  }

  /** Goes by the names alone: `verify` checks the signature. */
  checkIssued(other: unknown): boolean {
    if (!(other instanceof X509Certificate)) throw new ERR_INVALID_ARG_TYPE("otherCert", "X509Certificate", other);
    return this.issuer === other.subject;
  }

  checkPrivateKey(key: unknown): boolean {
    return this.publicKey.equals(wrapKey(publicPart(keyArgument(key, "private"))));
  }

  verify(given: unknown): boolean {
    const key = keyArgument(given, "public");
    return isSignedBy(this.#raw, key);
  }

  [inspect.custom](depth: number, options: InspectOptions): unknown {
    const names = [
      ...SHOWN,
      "fingerprint",
      "fingerprint256",
      "fingerprint512",
      "keyUsage",
      "serialNumber",
      "signatureAlgorithm",
      "signatureAlgorithmOid",
    ];
    return depth < 0
      ? this
      : `X509Certificate ${inspect(Object.fromEntries(names.map((name) => [name, Reflect.get(this, name)])), options)}`;
  }
}

defineHostType(X509Certificate.prototype, {
  name: "X509Certificate",
  clone: ({ raw }) => raw,
  revive: (raw) => new X509Certificate(raw),
});
