import { CryptoKey } from "internal/crypto/subtle/crypto_key";
import { SubtleCrypto } from "internal/crypto/subtle/subtle";
import { Crypto, webcrypto } from "internal/crypto/web";
import { defineGlobals, defineReplaceable } from "internal/define";

defineGlobals({ Crypto, CryptoKey, SubtleCrypto });
defineReplaceable("crypto", webcrypto, { enumerable: true });
