import { spawn } from "node:child_process";
import { once } from "node:events";
import net from "node:net";

const child = spawn(process.execPath, ["-e", "process.stdin.resume().on('end', () => console.log('unheard'))"]);
child.stdout.destroy();
await once(child.stdout, "close");
child.stdin.end();
console.log("a child whose output was closed ends with", await once(child, "exit"));

const countTimers = () => process.getActiveResourcesInfo().filter((name) => name === "Timeout").length;
const timer = setTimeout(() => {
  console.log("running", countTimers());
  clearTimeout(timer);
  console.log("cleared", countTimers());
});

process.once("beforeExit", () => {
  const server = net.createServer().listen(0, () => server.close());
  process.once("beforeExit", () => console.log("closing a server woke the loop"));
});
