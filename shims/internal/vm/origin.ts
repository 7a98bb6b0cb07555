// `importModuleDynamically`: what `import()` does in code that `vm` compiled.

import type { Attributes, Origin } from "binding:realm";
import { FileOrigin } from "internal/modules/esm/origin";
import { getOption } from "internal/options";
import { isModuleNamespaceObject } from "internal/util/types";
import { assertFunction, type Callback } from "internal/validate";
import {
  ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING,
  ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING_FLAG,
  ERR_VM_MODULE_NOT_MODULE,
} from "internal/vm/errors";
import { isModule } from "internal/vm/module";
import { warnExperimental } from "internal/warnings";

export const USE_MAIN_CONTEXT_DEFAULT_LOADER = Symbol("vm_dynamic_import_main_context_default");

export class VmOrigin implements Origin {
  /** The script, function, module or context that the callback is told of. */
  referrer: unknown;
  readonly #callback: unknown;
  readonly #filename: string;

  constructor(callback: unknown, filename: string) {
    if (callback !== undefined && callback !== USE_MAIN_CONTEXT_DEFAULT_LOADER)
      assertFunction(callback, "options.importModuleDynamically");
    this.#callback = callback;
    this.#filename = filename;
  }

  async import(specifier: string, attributes: Attributes | undefined): Promise<unknown> {
    const callback = this.#callback;
    if (callback === USE_MAIN_CONTEXT_DEFAULT_LOADER) {
      warnExperimental("vm.USE_MAIN_CONTEXT_DEFAULT_LOADER");
      return new FileOrigin(this.#filename).import(specifier, attributes);
    }
    if (typeof callback !== "function") throw new ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING();
    if (!getOption("--experimental-vm-modules")) throw new ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING_FLAG();
    const found: unknown = await callback(specifier, this.referrer, attributes ?? Object.create(null), "evaluation");
    if (isModuleNamespaceObject(found)) return found;
    if (!isModule(found)) throw new ERR_VM_MODULE_NOT_MODULE();
    if (found.status === "errored") throw found.error;
    return found.namespace;
  }
}

export class VmModuleOrigin extends VmOrigin {
  initialize: Callback | undefined;
  #meta: object | undefined;

  get meta(): object {
    if (this.#meta === undefined) this.initialize?.call(undefined, (this.#meta = Object.create(null)), this.referrer);
    return (this.#meta ??= Object.create(null));
  }
}
