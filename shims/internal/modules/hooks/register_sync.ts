// `module.registerHooks`.

import { type Hook, syncHooks } from "internal/modules/hooks/registry";
import { assertFunction } from "internal/validate";

class ModuleHooks {
  resolve: unknown;
  load: unknown;
  #hooks: [stage: Hook[], hook: Hook][] = [];

  constructor(resolve: unknown, load: unknown) {
    if (resolve !== undefined) assertFunction(resolve, "hooks.resolve");
    if (load !== undefined) assertFunction(load, "hooks.load");
    this.resolve = resolve;
    this.load = load;
    if (resolve) this.#hooks.push([syncHooks.resolve, { run: resolve, name: "resolve" }]);
    if (load) this.#hooks.push([syncHooks.load, { run: load, name: "load" }]);
    for (const [stage, hook] of this.#hooks) stage.push(hook);
  }

  deregister(): void {
    for (const [stage, hook] of this.#hooks.splice(0)) stage.splice(stage.indexOf(hook), 1);
  }
}

export function registerHooks({ resolve, load }: { resolve?: unknown; load?: unknown }): ModuleHooks {
  return Object.freeze(new ModuleHooks(resolve, load)) as ModuleHooks;
}
