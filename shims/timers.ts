import { clearImmediate, clearInterval, clearTimeout, setImmediate, setInterval, setTimeout } from "internal/timers";
import promises from "timers/promises";

const kPromisified = Symbol.for("nodejs.util.promisify.custom");
Object.defineProperty(setTimeout, kPromisified, { enumerable: true, get: () => promises.setTimeout });
Object.defineProperty(setImmediate, kPromisified, { enumerable: true, get: () => promises.setImmediate });

export default { setTimeout, clearTimeout, setImmediate, clearImmediate, setInterval, clearInterval, promises };
