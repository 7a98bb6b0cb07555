const { spawnSync } = require("node:child_process");
const fs = require("node:fs");

for (const flags of [[], ["--test-update-snapshots"], []]) {
  const args = [
    "--test",
    "--test-reporter=tap",
    "--experimental-test-module-mocks",
    "--no-warnings",
    ...flags,
    "fixtures/sample.mjs",
  ];
  const { status, stdout } = spawnSync(process.execPath, args, { encoding: "utf8" });
  console.log(status, stdout.match(/^(?:ok|not ok|# (?!duration)).*/gm));
}
console.log(fs.readFileSync("fixtures/sample.mjs.snapshot", "utf8"));
