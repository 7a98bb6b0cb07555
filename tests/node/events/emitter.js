const EventEmitter = require("node:events");

function Old() {
  EventEmitter.call(this);
}
Object.setPrototypeOf(Old.prototype, EventEmitter.prototype);

for (const emitter of [new Old(), Object.assign(() => {}, EventEmitter.prototype)]) {
  const second = (...args) => console.log("second", args);
  emitter.on("removeListener", (type, listener) => console.log("removed", type, listener.name));
  emitter.once("a", second).prependListener("a", () => emitter.off("a", second));
  console.log(emitter.emit("a", 1, 2), emitter.emit("b"), emitter.eventNames(), emitter.listenerCount("a"));
  try {
    emitter.emit("error", { some: "value" });
  } catch (error) {
    console.log(error.code, error.message);
  }
}

(async () => {
  const emitter = new EventEmitter({ captureRejections: true }).on("work", () => Promise.reject(new Error("late")));
  const items = EventEmitter.on(emitter, "item");
  for (const type of ["item", "item", "work"]) emitter.emit(type, type);
  try {
    for await (const item of items) console.log(item);
  } catch (error) {
    console.log(error.message, emitter.eventNames());
  }
})();
