const { AsyncLocalStorage, AsyncResource } = require("node:async_hooks");
const { tracingChannel } = require("node:diagnostics_channel");
const domain = require("node:domain");

const storage = new AsyncLocalStorage({ defaultValue: "outside" });
const show = (where) => console.log(where, storage.getStore());
const bound = storage.run("inside", () => {
  process.nextTick(show, "tick");
  Promise.resolve().then(() => show("promise"));
  setImmediate(() => storage.exit(show, "exit"));
  return AsyncResource.bind(show);
});
show("main");
bound("bound");

const traced = tracingChannel("job");
traced.subscribe({
  start: () => console.log("start"),
  error: ({ error }) => console.log("error", error),
  asyncEnd: () => console.log("end"),
});
traced.tracePromise(() => Promise.reject("boom")).catch(() => {});

const fail = () => {
  throw new Error("in a domain");
};
const guard = domain.create().on("error", (error) => console.log(error.message, error.domainThrown));
setImmediate(() => guard.run(() => setTimeout(fail, 1)));
