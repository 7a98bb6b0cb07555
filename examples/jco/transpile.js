// Turns node.wasm into core modules and JavaScript, in ./transpiled.
// usage: node transpile.js DIR/node.wasm

import path from "node:path";
import { transpile, writeFiles } from "@bytecodealliance/jco-transpile";

const outDir = path.join(import.meta.dirname, "transpiled");
const { files } = await transpile(process.argv[2], { outDir, name: "node", instantiation: "async" });
await writeFiles(files);
