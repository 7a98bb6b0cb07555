declare module "binding:dns" {
  /** `undefined` if `name` cannot be one in DNS. */
  export function encodeQuery(id: number, name: string, type: number): Uint8Array | undefined;

  /** Fields are in the order of the wire. A type that the library does not know has one: its bytes. */
  export type Answer = [type: number, ttl: number, fields: unknown[] | undefined];
  /** `reply` repeats the question of a query of `queryLength` bytes. `undefined` if it is malformed. */
  export function decodeAnswers(reply: Uint8Array, queryLength: number): Answer[] | undefined;
}
