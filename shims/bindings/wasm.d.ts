declare module "binding:wasm" {
  /** See `wit/wasm.wit` for the faults, actions, words and signatures. Cases are given by their index. */
  export type Failure = [fault: number, message: string];
  export type Declaration = [module: string, name: string, kind: string, signature: string];
  export interface Compiled {
    id: number;
    imports: Declaration[];
    exports: Declaration[];
  }

  export function validate(bytes: ArrayBufferLike | ArrayBufferView): 0 | Failure;
  export function compile(bytes: ArrayBufferLike | ArrayBufferView): Compiled | Failure;
  /**
   * Takes `count` words from `words`, and leaves the outcome's there. In the number, bit 0 says that
   * a memory grew, and the rest is 0 or a callback plus 1. `describe` gives a string.
   */
  export function perform(
    action: number,
    words: ArrayBuffer,
    count: number,
    signature: string,
  ): number | string | Failure;
  /** The memory's previous buffer must have been detached. */
  export function buffer(memory: number, pages: number): ArrayBuffer | Failure;
  export function detach(buffer: ArrayBuffer): void;
}
