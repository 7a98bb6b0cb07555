// Every request is tried with both `require` and `import`, on a tree that is written first.
import fs from "node:fs";
import { createRequire, findPackageJSON } from "node:module";
import path from "node:path";

const json = JSON.stringify;
const tree = {
  "package.json": json({
    name: "self",
    exports: { "./me": "./a.js" },
    imports: { "#a": "./a.js", "#dep": "dual", "#fs": "fs", "#lib/*": "./lib/*.js", "#none": null, "#up": "../x.js" },
  }),
  "a.js": "",
  "a b/é#%.js": "",
  "data.json": "{}",
  "lib/index.js": "",
  "lib/one.js": "",
  "both.js": "",
  "both/index.js": "",
  "node_modules/dual/package.json": json({ exports: { types: "./no.js", import: "./i.js", require: "./r.js" } }),
  "node_modules/dual/i.js": "",
  "node_modules/dual/r.js": "",
  "node_modules/@s/map/package.json": json({
    exports: {
      ".": ["invalid", "./main.js"],
      "./*": "./files/*.js",
      "./*.css": "./styles/*.css",
      "./deep/*": "./files/deep-*.js",
      "./private/*": null,
      "./gone": "./gone.js",
      "./out": "./../dual/i.js",
    },
  }),
  "node_modules/@s/map/main.js": "",
  "node_modules/@s/map/files/x.js": "",
  "node_modules/@s/map/files/deep-x.js": "",
  "node_modules/@s/map/styles/x.css": "",
  "node_modules/old/package.json": `\uFEFF${json({ main: "lib" })}`,
  "node_modules/old/lib/index.js": "",
  "node_modules/bare/index.js": "",
  "node_modules/lost/package.json": json({ main: "missing.js" }),
  "node_modules/broken/package.json": "{",
  "node_modules/mixed/package.json": json({ exports: { ".": "./a.js", import: "./a.js" } }),
};
const root = path.resolve("tree");
for (const [name, text] of Object.entries(tree)) {
  fs.mkdirSync(path.dirname(`${root}/${name}`), { recursive: true });
  fs.writeFileSync(`${root}/${name}`, text);
}
fs.symlinkSync("../lib", `${root}/node_modules/linked`);
fs.symlinkSync("loop", `${root}/loop`);
fs.writeFileSync(`${root}/probe.mjs`, "export default async (name) => (await import(name), import.meta.resolve(name))");

const require = createRequire(`${root}/probe.mjs`);
const { default: imported } = await import(`${root}/probe.mjs`);
async function show(label, find) {
  const outcome = await Promise.try(find).catch(
    (error) => `${error.name} ${error.code} ${error.message.split("\nDid you mean")[0]}`,
  );
  console.log(label, String(outcome).replaceAll(root, ""));
}

const requests = `./a ./a.js ./a.js?q#h ./a%20b/é%23%25.js ./a%2Fb ./data ./data.json ./lib ./lib/ ./both ./both/ ./loop
  ./nothing dual dual/i.js @s/map @s/map/x @s/map/x.css @s/map/deep/x @s/map/private/x @s/map/gone @s/map/out
  @s/map/x/../x @s old old/lib bare lost broken mixed linked linked/one.js absent self/me self/a.js #a #dep #lib/one
  #none #up #other fs node:fs node:nothing test`;
for (const request of [...requests.split(/\s+/), "./a b/é#%.js"]) {
  await show(`require ${request}:`, () => require.resolve(request));
  await show(`import ${request}:`, () => imported(request));
}
await show("from other folders:", () => require.resolve("./one", { paths: [`${root}/both`, `${root}/lib`] }));
await show("manifest of a package:", () => findPackageJSON("@s/map/x", `${root}/a.js`));
await show("manifest of a file:", () => findPackageJSON("./lib/one.js", `${root}/a.js`));

await show("before it is installed:", () => require.resolve("late"));
fs.mkdirSync(`${root}/node_modules/late`);
fs.writeFileSync(`${root}/node_modules/late/index.js`, "");
await show("after it is installed:", () => require.resolve("late"));
