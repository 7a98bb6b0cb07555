// Runs the transpiled node.wasm on the current folder, like `node ARGS`.
// usage: node run.js ARGS

import { readFile } from "node:fs/promises";
import { cli, filesystem } from "@bytecodealliance/preview2-shim";
import { WASIShim } from "@bytecodealliance/preview2-shim/instantiation";
import { instantiate } from "./transpiled/node.js";

// By default the shim would share this process's variables and the whole file system.
cli._setArgs(["node", ...process.argv.slice(2)]);
cli._setEnv({});
cli._setCwd("/app");
filesystem._setPreopens({ "/app": process.cwd() }, { enableMutateDirectory: true });

const compile = async (name) => WebAssembly.compile(await readFile(new URL(`transpiled/${name}`, import.meta.url)));
const { run } = await instantiate(compile, new WASIShim().getImportObject());
run.run();
