process.env.COUNT = 1;
process.env.NOTHING = undefined;
console.log(
  process.env.COUNT,
  typeof process.env.COUNT,
  process.env.NOTHING,
  delete process.env.COUNT,
  process.env.COUNT,
);
console.log(Object.create(process.env).NOTHING, Object.prototype.toString.call(process), global === globalThis);

for (const call of [
  () => process.kill(0, "SIGNOPE"),
  () => process.kill(2 ** 22 + 5),
  () => process.chdir("missing"),
]) {
  try {
    call();
  } catch (error) {
    console.log(error.code, error.syscall);
  }
}
const keepAlive = setInterval(() => {}, 1000);
process.once("SIGUSR2", (...details) => {
  console.log(details);
  clearInterval(keepAlive);
});
process.kill(process.pid, "SIGUSR2");
