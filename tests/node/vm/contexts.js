const vm = require("node:vm");

function show(label, run) {
  try {
    console.log(label, run());
  } catch (error) {
    console.log(label, error.name, error.code, error.message);
  }
}

const sandbox = vm.createContext({ given: 1 });
const inside = (code, options) => vm.runInContext(code, sandbox, options);
inside("var declared = given + 1, empty; let lexical = 3; function f() {} assigned = 4; globalThis[0] = 5");
console.log(sandbox, inside("lexical"), inside("this === globalThis"), inside("Object.keys(this).sort()"));
show("delete", () => [inside("[delete assigned, delete declared, typeof assigned]"), "assigned" in sandbox]);
show("unknown", () => inside("unknown"));
show("strict", () => inside("'use strict'; unknown = 1"));
show("redeclared", () => inside("let declared"));
show("own built-ins", () => [
  inside("Array") === Array,
  inside("[]") instanceof inside("Array"),
  inside("typeof Intl"),
]);
show("proxy", () => vm.runInNewContext("anything", new Proxy({}, { get: (_, name) => name })));
show("plain global", () => vm.runInContext("var x = 1; this", vm.createContext(vm.constants.DONT_CONTEXTIFY)).x);
show("no eval", () => vm.runInNewContext("eval('1')", {}, { contextCodeGeneration: { strings: false } }));
show("own random", () => vm.runInNewContext("Math.random()") === vm.runInNewContext("Math.random()"));

for (const code of ["[count++] instanceof Array", "((strings) => strings instanceof Array)`${count++}`"]) {
  const script = new vm.Script(code);
  const boxes = [{ count: 0 }, { count: 10 }];
  console.log(
    boxes.map((box) => script.runInNewContext(box)),
    script.runInContext(boxes[0]),
    boxes,
  );
}

show("timeout", () => inside("for (;;) try { for (;;); } catch {} finally {}", { timeout: 5 }));
show("outer timeout", () =>
  vm.runInNewContext("inner()", { inner: () => inside("for (;;);", { timeout: 1e4 }) }, { timeout: 5 }),
);
show("own jobs", () => {
  const box = {};
  vm.runInNewContext("Promise.resolve().then(() => (done = true))", box, { microtaskMode: "afterEvaluate" });
  return box;
});

const place = "new Error().stack.match(/at.*/)[0]";
show("offsets", () => vm.runInThisContext(place, { filename: "named.js", lineOffset: 9, columnOffset: 20 }));
show("function", () => String(vm.compileFunction("return a + b", ["a", "b"])));
show("extensions", () =>
  vm.compileFunction("return [a, given]", [], { parsingContext: sandbox, contextExtensions: [{ a: 7 }] })(),
);
try {
  new vm.Script("1;\nlet a b", { filename: "bad.js" }).runInThisContext();
} catch (error) {
  console.log(error.stack.split("\n").slice(0, 5));
}

// The context is garbage while a job that it queued is still waiting.
for (let i = 0; i < 200; i++) {
  const { promise, resolve } = Promise.withResolvers();
  void promise.then((value) => value === 199 && console.log("jobs outlive their contexts"));
  vm.runInNewContext("resolve(i)", { resolve, i });
}
