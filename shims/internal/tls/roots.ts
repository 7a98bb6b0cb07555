// The roots that are trusted where a program names none.

import * as binding from "binding:tls";
import fs from "fs";
import { asBuffer, Buffer } from "internal/buffer";
import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE } from "internal/errors";
import { process } from "internal/process/object";
import { toPem } from "internal/tls/certificate";
import { assertArray, assertString } from "internal/validate";
import { emitWarning } from "internal/warnings";

type Roots = readonly string[];

const noCertificates = (): Error =>
  Object.assign(new Error("No valid certificates found in the provided array"), {
    code: "ERR_CRYPTO_OPERATION_FAILED",
  });

let hostRoots: Roots | undefined;
let extraRoots: Roots | undefined;
let usualRoots: Roots | undefined;
let chosenRoots: Roots | undefined;

const splitPem = (text: string): string[] =>
  text.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----\n?/g) ?? [];

function readExtraRoots(): string[] {
  const path = process.env.NODE_EXTRA_CA_CERTS;
  try {
    return path ? splitPem(fs.readFileSync(path, "utf8") as string) : [];
  } catch (error) {
    emitWarning(`Ignoring extra certs from \`${path}\`, load failed: ${(error as Error).message}`);
    return [];
  }
}

export function getCACertificates(type: unknown = "default"): Roots {
  assertString(type, "type");
  if (type === "bundled" || type === "system") return (hostRoots ??= Object.freeze(binding.hostRoots().map(toPem)));
  if (type === "extra") return (extraRoots ??= Object.freeze(readExtraRoots()));
  if (type !== "default") throw new ERR_INVALID_ARG_VALUE("type", type);
  return (
    chosenRoots ?? (usualRoots ??= Object.freeze([...getCACertificates("bundled"), ...getCACertificates("extra")]))
  );
}

function normalize(pem: string): string {
  const der = Buffer.from(pem.split("-----")[2], "base64");
  if (binding.parseCertificate(der)) return `${toPem(der)}\n`;
  throw Object.assign(new Error("PEM routines::ASN1 lib"), { code: "ERR_OSSL_PEM_ASN1_LIB" });
}

export function setDefaultCACertificates(certs: unknown): void {
  assertArray(certs, "certs");
  for (const [index, cert] of certs.entries()) {
    if (typeof cert !== "string" && !ArrayBuffer.isView(cert))
      throw new ERR_INVALID_ARG_TYPE(`certs[${index}]`, ["string", "ArrayBufferView"], cert);
  }
  const text = (cert: unknown): string => (ArrayBuffer.isView(cert) ? asBuffer(cert).toString() : (cert as string));
  const found = certs.flatMap((cert) => splitPem(text(cert))).map(normalize);
  if (found.length === 0 && certs.length > 0) throw noCertificates();
  chosenRoots = Object.freeze([...new Set(found)]);
}

export function defaultTrust(): [roots: string[], trustsHostToo: boolean] {
  return [[...(chosenRoots ?? getCACertificates("extra"))], !chosenRoots];
}
