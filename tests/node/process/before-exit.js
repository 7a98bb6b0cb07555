let rounds = 0;
process.on("beforeExit", (code) => {
  console.log("beforeExit", code, rounds);
  if (++rounds < 3) setImmediate(() => console.log("more work"));
});
process.on("exit", (code) => console.log("exit", code));
setTimeout(() => console.log("never: unreferenced"), 60_000).unref();
process.exitCode = 260;
