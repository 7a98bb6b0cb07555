import console from "console";
import { Buffer } from "internal/buffer";
import { atob, btoa } from "internal/buffer/text";
import { defineGlobals, defineReplaceable } from "internal/define";
import { TextDecoder, TextEncoder } from "internal/web/encoding";

defineGlobals({ console, TextDecoder, TextEncoder });
defineReplaceable("Buffer", Buffer, { enumerable: false });
for (const value of [atob, btoa])
  Object.defineProperty(globalThis, value.name, { value, writable: true, enumerable: true, configurable: true });
