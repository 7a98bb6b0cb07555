process.on("exit", (code) => {
  console.log("exit", code);
  process.exitCode = 7;
  setTimeout(() => console.log("never: timer"));
});
process.on("beforeExit", () => console.log("never: beforeExit"));
try {
  process.exit("3");
} catch {
  console.log("never: catch");
} finally {
  console.log("never: finally");
}
