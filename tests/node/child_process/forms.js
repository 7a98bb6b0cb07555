const { exec, execFileSync, execSync, fork, spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const { promisify } = require("node:util");

const pick = ({ code, status, signal, killed, stdout }) => ({ code, status, signal, killed, stdout });

(async () => {
  console.log(execSync("echo $GREETING; exit 0", { env: { GREETING: "hi" }, encoding: "utf8" }));
  console.log(
    execFileSync(process.execPath, ["-p", "fs.readFileSync(0).length"], { input: "x".repeat(3e6) }).toString(),
  );
  console.log(spawnSync("no-such-command").error.message);
  console.log(pick(spawnSync(process.execPath, ["-e", "for (;;);"], { timeout: 100, encoding: "utf8" })));
  console.log(await promisify(exec)("echo out; exit 3").catch(pick));
  console.log((await promisify(exec)("echo 0123456789", { maxBuffer: 4 }).catch(pick)).code);
  console.log((await once(spawn("no-such-command", ["a"]), "error"))[0].message);

  const extra = spawn(process.execPath, ["-e", "fs.writeSync(3, 'fourth')"], {
    stdio: ["ignore", "inherit", "inherit", "pipe"],
  });
  console.log(await extra.stdio[3].setEncoding("utf8").toArray());
  const aborted = spawn("sleep", ["60"], { signal: AbortSignal.timeout(10) });
  console.log((await once(aborted, "error"))[0].name, await once(aborted, "exit"));

  fs.writeFileSync(
    "echo.js",
    "process.once('message', (message) => process.send(message, () => process.disconnect()));",
  );
  const child = fork("echo.js", { serialization: "advanced" });
  child.send(new Map([[1n, new Date(0)]]));
  console.log((await once(child, "message"))[0], await once(child, "close"));
})();
