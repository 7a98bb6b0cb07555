const { spawn } = require("node:child_process");
const fs = require("node:fs");

fs.writeFileSync("program.js", 'console.log("value", require("./value.js"))');
fs.writeFileSync("value.js", "module.exports = 1");
const child = spawn(process.execPath, ["--watch", "program.js"]);
let output = "";
let editing;
child.stdout.on("data", (text) => {
  output += text;
  // The watch on a dependency may start a little after the program has ended.
  if (output.includes("Completed"))
    editing ??= setInterval(() => fs.writeFileSync("value.js", "module.exports = 2"), 500);
  if (!output.includes("value 2")) return;
  clearInterval(editing);
  child.kill();
});
child.on("close", () => console.log(new Set(output.match(/^(?:value|Restarting).*/gm))));
