// CommonJS and ES modules loading each other, and how each fails.
const fs = require("node:fs");
const Module = require("node:module");

const files = {
  "cycle-a.cjs": "exports.early = 1; const b = require('./cycle-b.cjs'); module.exports = { seen: b.seen };",
  "cycle-b.cjs": "exports.seen = { ...require('./cycle-a.cjs') };",
  "live.mjs": "export let count = 0; export const bump = () => count++; export default 'd';",
  "named.mjs": "const value = [1]; export { value as 'module.exports' };",
  "waits.mjs": "await 0; export default 1;",
  "uses-waits.mjs": "import './waits.mjs'; export const after = true;",
  "late-user.mjs": "export { after } from './uses-waits.mjs';",
  "guessed.js": "export const kind = typeof require;",
  "awaits.js": "console.log(await 'top-level await');",
  "saved.js": "#!/usr/bin/env node\r\nexports.line = new Error().stack.match(/:(\\d+:\\d+)/)[1];\r\n",
  "bom.json": '\uFEFF{ "a": 1 }',
  "typed.ts": "const n: number = 1; export type T = 1; export default n satisfies number;",
  "typed.cts": "const n: number = 2; module.exports = { n };",
  "enum.ts": "enum Colour { Red }",
  "bad-name.mjs": "import { nothing } from './live.mjs';",
  "bad-cjs-name.mjs": "import { nothing as n } from './cycle-b.cjs';",
  "throws.mjs": "throw new RangeError('once');",
  "no-require.mjs": "require('fs');",
  "brace.cjs": "});\n(function () {",
  "short.cjs": "function f() {",
  "back.mjs": "import './forth.cjs';",
  "forth.cjs": "require('./back.mjs');",
  "again.mjs": "import { count } from './live.mjs'; export { count }; export const clash = 1;",
  "rival.mjs": "export const clash = 2;",
  "barrel.mjs": "export * from './live.mjs'; export * from './again.mjs'; export * from './rival.mjs';",
  "bad-clash.mjs": "import { count, clash } from './barrel.mjs';",
  "many.mjs": Array.from({ length: 40 }, (_, index) => `export const n${index} = ${index};`).join(""),
  "few.mjs": "export { n0, n17, n39 } from './many.mjs';",
  "names.cjs": "exports.a = 1; exports['b\\x2dc'] = 2; Object.assign(exports, { hidden: 3 }); exports.default = 4;",
};
for (const [name, text] of Object.entries(files)) fs.writeFileSync(name, text);

async function show(label, load) {
  try {
    console.log(label, await load());
  } catch (error) {
    console.log(label, error.name, error.code, error.message.replaceAll(__dirname, ""));
  }
}

async function main() {
  for (const name of Object.keys(files)) {
    // Node itself fails if it imports a module that `require` could not link.
    if (!name.startsWith("bad-")) await show(`require ${name}`, () => require(`./${name}`));
    await show(`import ${name}`, () => import(`./${name}`));
  }
  const live = require("./live.mjs");
  live.bump();
  console.log(live.count, (await import("./live.mjs")).count, live === require("./live.mjs"));
  await show(
    "json",
    async () => (await import("./bom.json", { with: { type: "json" } })).default === require("./bom.json"),
  );
  await show("data", () => import("data:text/javascript,export default import.meta.url"));
  await show("from Function", () => new Function("return import('./live.mjs')")().then(Object.keys));

  const load = Module._load;
  Module._load = (request, ...rest) => (request === "made-up" ? "stand-in" : load(request, ...rest));
  await show("patched _load", () => require("made-up"));

  const hooks = Module.registerHooks({
    resolve: (name, context, next) =>
      name === "virtual" ? { url: "virtual:one", shortCircuit: true } : next(name, context),
    load: (url, context, next) =>
      url === "virtual:one"
        ? { format: "module", source: "export const v = 1", shortCircuit: true }
        : next(url, context),
  });
  await show("hooked import", () => import("virtual"));
  hooks.deregister();

  const loader = `export const load = async (url, context, next) =>
    url.endsWith(".txt") ? { format: "json", source: JSON.stringify(String((await next(url, { format: "module" })).source)), shortCircuit: true } : next(url)`;
  fs.writeFileSync("note.txt", "words");
  Module.register(`data:text/javascript,${encodeURIComponent(loader)}`);
  await show("registered", () => import("./note.txt"));
}

void main();
