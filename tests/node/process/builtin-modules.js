const { builtinModules } = require("node:module");

for (const name of builtinModules.toSorted()) {
  console.log(name, typeof require(name));
}
