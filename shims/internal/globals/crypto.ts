import { Crypto, SubtleCrypto, webcrypto } from "internal/crypto/web";
import { defineGlobals } from "internal/define";

defineGlobals({ Crypto, SubtleCrypto });
Object.defineProperty(globalThis, "crypto", { get: () => webcrypto, enumerable: true, configurable: true });
