import { Crypto, SubtleCrypto, webcrypto } from "internal/crypto/web";
import { defineGlobals, defineReplaceable } from "internal/define";

defineGlobals({ Crypto, SubtleCrypto });
defineReplaceable("crypto", webcrypto, { enumerable: true });
