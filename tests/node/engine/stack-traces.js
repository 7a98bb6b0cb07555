// The frames and positions of `error.stack`, down to this file's top level.
function show(title, error) {
  const lines = error.stack.replaceAll(__filename, "FILE").split("\n");
  console.log(title, lines.filter((line) => !/node:|\.next /.test(line)).join("\n"));
}
function attempt(title, run) {
  try {
    run();
  } catch (error) {
    show(title, error);
  }
}
const fail = () => {
  throw new Error("failed");
};

class Shape {
  constructor(probe) {
    probe?.();
  }
  get area() {
    return fail();
  }
  static of() {
    return new this(fail);
  }
}
function Legacy() {}
Legacy.prototype.run = function () {
  fail();
};
const api = { original: fail, nothing: null };
api.assigned = function () {
  return api["original"]();
};

attempt("getter", () => new Shape().area);
attempt("static", () => Shape.of());
attempt("prototype", () => new Legacy().run());
attempt("alias", api.assigned);
attempt("built-in", () => [1].map(fail));
attempt("call and bind", () => fail.bind(null).call(1));
attempt("read", () => "é😀" + api.nothing.field);
attempt("element", () => api.nothing[0]);
attempt("write", () => (api.nothing.field = 1));
attempt("operator", () => 1n * Shape.length);
attempt("eval", () => (0, eval)("\n  null.a"));
attempt("named eval", () => (0, eval)("null.a\n//# sourceURL=made-up.js"));
attempt("generator", () => {
  function* steps() {
    yield fail();
  }
  steps().next();
});

class Custom extends Error {
  constructor() {
    super("first");
    this.name = "Custom";
    this.message = "second";
  }
}
show("subclass", new Custom());

function outer() {
  return inner();
}
function inner() {
  const holder = { name: "Holder" };
  Error.captureStackTrace(holder, inner);
  return holder;
}
show("captured", outer());

const error = new Error("own");
console.log(Reflect.ownKeys(error), Object.getOwnPropertyDescriptor(error, "stack"));
console.log(Object.create(error).stack === error.stack);
error.stack = 5;
console.log(error.stack, Object.getOwnPropertyDescriptor(Error, "stackTraceLimit"));
for (const limit of [0, undefined, 1]) {
  Error.stackTraceLimit = limit;
  console.log(new Error("limited").stack?.split("\n").length);
}
Error.stackTraceLimit = 10;
attempt("coded", () => require("node:path").join(1));

async function leaf() {
  await null;
  fail();
}
async function branch() {
  await leaf().then((value) => value);
}
(async function root() {
  await branch();
})().catch((reason) => show("async", reason));
