// `undefined` or `false` means that the arguments are refused.
declare module "binding:ciphers" {
  export interface Cipher {
    readonly cipher: unique symbol;
  }

  /** `tagLength` is CCM's. */
  export function create(
    kind: [family: string, mode: string],
    key: Uint8Array,
    iv: Uint8Array,
    tagLength: number,
    encrypts: boolean,
  ): Cipher | undefined;
  /** In place. ECB and CBC take whole blocks; key wrap its whole message, and CCM that with its tag. */
  export function process(cipher: Cipher, data: Uint8Array): boolean;
  export function authenticate(cipher: Cipher, data: Uint8Array): void;
  export function tag(cipher: Cipher): Uint8Array;

  /**
   * `scrypt`: [password, salt], [log2 of the cost, block size, lanes].
   * `argon2`: [message, nonce, secret, data], [0 for d, 1 for i or 2 for id, KiB, passes, lanes].
   * The name of a hash, for PBKDF2: [password, salt], [rounds]; for HKDF: [secret, salt, info], [].
   */
  export function derive(name: string, inputs: Uint8Array[], numbers: number[], length: number): Uint8Array | undefined;
}
