// What only the engine can see of a value. Nothing here runs a getter or a proxy's trap.
declare module "binding:types" {
  /**
   * The engine's class for an object, whatever its prototype says: "Object", "Array", "Error", "Map Iterator",
   * "Uint8Array", "AsyncFunction", "Module", "Proxy" and so on. `undefined` for a primitive.
   */
  export function kindOf(value: unknown): string | undefined;
  /** Own keys that are not array indices. Its time does not depend on the length of a dense or typed array. */
  export function namedKeys(value: object, includeHidden: boolean): (string | symbol)[];
  /** `undefined` once the proxy is revoked. */
  export function proxyParts(proxy: object): [target: object, handler: object] | undefined;
  /** The state is 0 while pending, 1 once fulfilled and 2 once rejected. */
  export function promiseState(promise: object): [state: number, result: unknown];
  /**
   * What a map or set (weak or not) holds, or what an iterator over one has yet to yield.
   * With `isPaired`, keys and values alternate.
   */
  export function peekEntries(collection: object): [items: unknown[], isPaired: boolean];
  /** Forbids detaching the buffer, whose bytes others rely on. */
  export function pinBuffer(buffer: ArrayBufferLike): void;
  export function isPinnedBuffer(buffer: unknown): boolean;
  /** A Uint8Array with that prototype over part of a buffer or of a view's bytes. Throws if out of bounds. */
  export function byteView<T>(
    prototype: T,
    source: ArrayBufferLike | ArrayBufferView,
    start: number,
    length: number,
  ): T;
}
