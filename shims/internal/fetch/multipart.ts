// `multipart/form-data`, both ways.

import type { Buffer } from "internal/buffer";
import { entriesOf, FormData } from "internal/fetch/form_data";
import { Blob, File } from "internal/web/blob";

const withCrlf = (text: string): string => text.replace(/\r\n|\r|\n/g, "\r\n");
const quote = (text: string): string => `"${text.replace(/[\r\n"]/g, encodeURIComponent)}"`;
const unquote = (text: string): string => text.replace(/%0D|%0A|%22/gi, decodeURIComponent);

export function encodeMultipart(form: FormData): { blob: Blob; type: string } {
  const boundary = `----formdata-${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}`;
  const parts = entriesOf(form).flatMap(([name, value]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quote(withCrlf(name))}`;
    if (typeof value === "string") return [`${head}\r\n\r\n${withCrlf(value)}\r\n`];
    const filename = value.name ? `; filename=${quote(value.name)}` : "";
    return [`${head}${filename}\r\nContent-Type: ${value.type || "application/octet-stream"}\r\n\r\n`, value, "\r\n"];
  });
  return { blob: new Blob([...parts, `--${boundary}--\r\n`]), type: `multipart/form-data; boundary=${boundary}` };
}

function parameter(disposition: string, name: string): string | undefined {
  for (const [, key, quoted, bare] of disposition.matchAll(/;\s*([\w*]+)=(?:"([^"]*)"|([^;\s]*))/g)) {
    if (key.toLowerCase() === name) return unquote(quoted ?? bare);
  }
  return undefined;
}

function addPart(form: FormData, part: Buffer): void {
  const headEnd = part.indexOf("\r\n\r\n");
  const head = part.toString("utf8", 0, Math.max(headEnd, 0));
  const field = (name: string): string | undefined => new RegExp(`^${name}:[ \t]*(.*)`, "im").exec(head)?.[1].trim();
  const disposition = field("content-disposition") ?? "";
  const name = parameter(disposition, "name");
  if (name === undefined) throw new Error("a part has no name");
  const extended = parameter(disposition, "filename*")?.replace(/^utf-8''/i, "");
  const filename = extended === undefined ? parameter(disposition, "filename") : decodeURIComponent(extended);
  const body = part.subarray(headEnd + 4);
  if (filename === undefined) form.append(name, body.toString());
  else form.append(name, new File([body], filename, { type: field("content-type") ?? "text/plain" }));
}

export function decodeMultipart(body: Buffer, boundary: string): FormData {
  const form = new FormData();
  const delimiter = `\r\n--${boundary}`;
  // The first delimiter needs no line before it.
  let at = body.indexOf(delimiter.slice(2));
  if (at < 0) throw new Error("no boundary found");
  for (at += delimiter.length - 2; body.toString("latin1", at, at + 2) !== "--";) {
    const end = body.indexOf(delimiter, at);
    if (end < 0) throw new Error("the last boundary is missing");
    addPart(form, body.subarray(at, end));
    at = end + delimiter.length;
  }
  return form;
}
