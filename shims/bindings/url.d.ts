// `undefined` means that the input is invalid.
declare module "binding:url" {
  /** A serialized URL, and where its components meet. */
  export type Parts = readonly [
    href: string,
    schemeEnd: number,
    usernameStart: number,
    usernameEnd: number,
    hostStart: number,
    hostEnd: number,
    portEnd: number,
    pathStart: number,
    pathEnd: number,
    queryEnd: number,
  ];
  export type Part =
    | "protocol"
    | "username"
    | "password"
    | "host"
    | "hostname"
    | "port"
    | "pathname"
    | "search"
    | "hash";

  export function parse(input: string, base: string | undefined): Parts | undefined;
  export function update(href: string, part: Part, value: string): Parts | undefined;
  /** Names and values alternate. */
  export function parseForm(query: string): string[];
  export function serializeForm(list: readonly string[]): string;
  /** Leaves a malformed escape as it is. */
  export function percentDecode(text: string): Uint8Array;
  export function toAscii(domain: string): string | undefined;
  export function toUnicode(domain: string): string;
  export function encodePunycode(label: string): string | undefined;
  export function decodePunycode(label: string): string | undefined;
}
