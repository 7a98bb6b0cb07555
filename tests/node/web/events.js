const target = new EventTarget();
const controller = new AbortController();
const late = () => console.log("removed before its turn");
target.addEventListener("ping", (event) => {
  console.log(event.detail, event.eventPhase, event.currentTarget === target, event.isTrusted);
  target.removeEventListener("ping", late);
  event.preventDefault();
});
target.addEventListener("ping", late);
target.addEventListener("ping", { handleEvent: () => console.log("once") }, { once: true });
target.addEventListener("ping", () => console.log("until aborted"), { signal: controller.signal });
for (const cancelable of [true, false]) {
  console.log(target.dispatchEvent(new CustomEvent("ping", { cancelable, detail: "hello" })));
  controller.abort();
}
const { reason } = controller.signal;
console.log(controller, reason.name, reason.code, reason.stack.split("\n")[0], reason instanceof Error);

process.on("uncaughtException", (error) => console.log("reported later:", error.message));
target.addEventListener("throw", () => {
  throw new Error("from a listener");
});
console.log(target.dispatchEvent(new Event("throw")));

const keepAlive = setTimeout(() => {}, 5000);
AbortSignal.any([new AbortController().signal, AbortSignal.timeout(1)]).onabort = (event) => {
  console.log(event.isTrusted, event.target.reason.name);
  clearTimeout(keepAlive);
};
