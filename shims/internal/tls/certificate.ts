// Certificates as plain objects, and whether one is for a given host.

import { describeIp } from "binding:net";
import { parseCertificate } from "binding:tls";
import { asBuffer } from "internal/buffer";
import { hash } from "internal/crypto/hash";
import { defineError } from "internal/errors";

const ERR_TLS_CERT_ALTNAME_INVALID = defineError(
  "ERR_TLS_CERT_ALTNAME_INVALID",
  Error,
  (reason: string) => `Hostname/IP does not match certificate's altnames: ${reason}`,
);

type Name = Record<string, string | string[] | undefined>;

export interface PeerCertificate {
  subject?: Name;
  subjectaltname?: string;
  issuerCertificate?: PeerCertificate;
  [other: string]: unknown;
}

function toName(attributes: [string, string][]): Name {
  const name: Name = Object.create(null);
  for (const [key, value] of attributes) name[key] = name[key] === undefined ? value : [name[key], value].flat();
  return name;
}

/** "Jan  2 03:04:05 2027 GMT". */
function formatTime(seconds: number): string {
  const [, day, month, year, time] = new Date(seconds * 1000).toUTCString().split(" ");
  return `${month} ${day.replace(/^0/, " ")} ${time} ${year} GMT`;
}

/** A name that could pass for two is quoted. */
const quoteIfNeeded = (value: string): string =>
  /[^ -~]|[",\\']/.test(value) ? JSON.stringify(value).replaceAll(",", "\\u002c") : value;

/** With `isDetailed`, each certificate links to the next, and a root to itself. */
export function describeChain([der, ...issuers]: Uint8Array[], isDetailed: boolean): PeerCertificate {
  const cert = der && parseCertificate(der);
  if (!cert) return {};
  const fingerprint = (algorithm: string): string =>
    (hash(algorithm, der) as string).toUpperCase().replace(/..(?!$)/g, "$&:");
  const names = cert.alternativeNames.map(([kind, value]) => `${kind}:${quoteIfNeeded(value)}`).join(", ");
  const described: PeerCertificate = {
    subject: toName(cert.subject),
    issuer: toName(cert.issuer),
    ...(names ? { subjectaltname: names } : {}),
    ca: cert.isAuthority,
    pubkey: asBuffer(cert.publicKey),
    valid_from: formatTime(cert.notBefore),
    valid_to: formatTime(cert.notAfter),
    fingerprint: fingerprint("sha1"),
    fingerprint256: fingerprint("sha256"),
    fingerprint512: fingerprint("sha512"),
    serialNumber: cert.serial,
    raw: asBuffer(der),
  };
  if (isDetailed && cert.isSelfIssued) described.issuerCertificate = described;
  else if (isDetailed && issuers.length > 0) described.issuerCertificate = describeChain(issuers, true);
  return described;
}

export function toPem(der: Uint8Array): string {
  return `-----BEGIN CERTIFICATE-----\n${asBuffer(der)
    .toString("base64")
    .replace(/.{64}(?!$)/g, "$&\n")}\n-----END CERTIFICATE-----`;
}

const labelsOf = (name: string): string[] =>
  name
    .replace(/\.$/, "")
    .replace(/[A-Z]/g, (letter) => letter.toLowerCase())
    .split(".");

/** A wildcard stands for part of the first label, and never under a top-level domain alone. */
export function matchesHost(host: string, pattern: string | undefined): boolean {
  if (!pattern) return false;
  const [[label, ...domain], [wanted, ...wantedDomain]] = [labelsOf(host), labelsOf(pattern)];
  if ([wanted, ...wantedDomain].some((part) => !/^[!-\x7f]+$/.test(part))) return false;
  if (domain.length !== wantedDomain.length || domain.some((part, index) => part !== wantedDomain[index])) return false;
  const pieces = wanted.split("*");
  if (pieces.length === 1 || wanted.includes("xn--")) return label === wanted;
  if (pieces.length > 2 || domain.length < 2) return false;
  return label.length >= wanted.length - 1 && label.startsWith(pieces[0]) && label.endsWith(pieces[1]);
}

function findMismatch(host: string, { subject, subjectaltname = "" }: PeerCertificate): string | undefined {
  const entries = subjectaltname.split(", ");
  const valuesOf = (kind: string): string[] =>
    entries.filter((entry) => entry.startsWith(kind)).map((entry) => entry.slice(kind.length));
  const ip = describeIp(host)?.[1];
  if (ip) {
    const ips = valuesOf("IP Address:").map((listed) => describeIp(listed)?.[1]);
    return ips.includes(ip) ? undefined : `IP: ${host} is not in the cert's list: ${ips.join(", ")}`;
  }
  const names = valuesOf("DNS:");
  if (names.length > 0)
    return names.some((name) => matchesHost(host, name))
      ? undefined
      : `Host: ${host}. is not in the cert's altnames: ${subjectaltname}`;
  if (!subject?.CN) return "Cert does not contain a DNS name";
  return [subject.CN].flat().some((name) => matchesHost(host, name))
    ? undefined
    : `Host: ${host}. is not cert's CN: ${subject.CN}`;
}

export function checkServerIdentity(hostname: unknown, cert: PeerCertificate): Error | undefined {
  const host = `${hostname}`.replace(/\.$/, "");
  const reason = findMismatch(host, cert);
  return reason === undefined
    ? undefined
    : Object.assign(new ERR_TLS_CERT_ALTNAME_INVALID(reason), { reason, host, cert });
}
