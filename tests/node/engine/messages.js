// The engine's own errors, in V8's words.
const config = { server: {}, port: 80, list: [1], make: () => ({}) };
const key = "port";
class Base {
  #secret = 1;
  static peek = (other) => other.#secret;
}
const mistakes = [
  "config.server.listen()",
  "config.server?.listen()",
  "config[key]()",
  "config['port']()",
  "config.list[0]()",
  "config.make().go(1, 2)",
  "config.server.listen(...config.list)",
  "(0, config.port)()",
  "'text'.nothing()",
  "new config.port()",
  "new config.make()",
  "config.port`x`",
  "config.client.name",
  "config.client[key]",
  "config.client.name = 1",
  "const { a } = config.client",
  "const {} = null",
  "(({ a }) => a)()",
  "const [a] = config",
  "const [a] = config.client",
  "for (const a of config.client);",
  "for (const a of config.make());",
  "[...config.port]",
  "new Map(5)",
  "[].map(5)",
  "[].map()",
  "[].reduce((a) => a)",
  "Base()",
  "Map()",
  "Base.peek({})",
  "new (class extends Base { constructor() { this.a = 1; } })()",
  "new (class extends Base { constructor() { super(); super(); } })()",
  "const a = 1; a++",
  "f(); const f = () => 1",
  "(() => f())(); const f = () => 1",
  "missing",
  "'use strict'; Object.freeze([1])[0] = 2",
  "'use strict'; Object.freeze({}).a = 2",
  "'use strict'; delete Object.freeze({ a: 1 }).a",
  "'use strict'; ({ get a() {} }).a = 2",
  "'use strict'; 'text'.a = 2",
  "Object.freeze([]).push(1)",
  "Object.defineProperty(Object.freeze({ a: 1 }), 'a', { value: 2 })",
  "Object.keys(null)",
  "'a' in 'text'",
  "1 instanceof 1",
  "1 instanceof config",
  "1n + 1",
  "1n / 0n",
  "`${Symbol()}`",
  "+Symbol()",
  "`${Object.create(null)}`",
  "JSON.stringify(1n)",
  "new Date(NaN).toISOString()",
  "decodeURIComponent('%')",
  "new DataView(new ArrayBuffer(1)).getInt32(0)",
  "let a; let a",
  "1 +",
  "a b",
  "f(1 2)",
  "'open",
  "({ a: 1 b: 2 })",
  "var 1",
  "import a from 'a'",
  "export default 1",
  "await f()",
  "1 = 2",
  "const a",
  "break",
];
for (const source of mistakes) {
  try {
    new Function("config", "key", "Base", source)(config, key, Base);
    console.log(source, "returned");
  } catch (error) {
    console.log(source, "->", String(error));
  }
}
