const vm = require("node:vm");

async function main() {
  const context = vm.createContext({ log: console.log });
  const sources = {
    main: "import { odd } from 'odd'; import { unit } from 'made'; log(odd(3), unit, import.meta.name, (await import('even')).even(3));",
    odd: "import { even } from 'even'; export const odd = (n) => n > 0 && even(n - 1);",
    even: "import { odd } from 'odd'; export const even = (n) => n === 0 || odd(n - 1);",
  };
  const made = new vm.SyntheticModule(["unit"], () => made.setExport("unit", "cm"), { context });
  const known = { made };
  const find = (name) =>
    (known[name] ??= new vm.SourceTextModule(sources[name], {
      context,
      identifier: "all share this name",
      initializeImportMeta: (meta) => (meta.name = name),
      importModuleDynamically: find,
    }));
  const root = find("main");
  console.log(root.status, root.dependencySpecifiers);
  await root.link(find);
  console.log(root.status, root.hasAsyncGraph(), known.odd.hasAsyncGraph());
  await root.evaluate();
  console.log(root.status, known.even.namespace);

  for (const source of ["import { no } from 'odd'", "throw 1", "for (;;);"]) {
    const module = new vm.SourceTextModule(source, { context });
    const failure = await module
      .link(find)
      .then(() => module.evaluate({ timeout: 20 }))
      .catch((error) => error);
    console.log(failure.message ?? failure);
  }
  console.log(await vm.runInThisContext("import('fs')").catch((error) => error.code));
}

if (vm.SourceTextModule) void main();
else require("node:child_process").fork(__filename, { execArgv: ["--experimental-vm-modules", "--no-warnings"] });
