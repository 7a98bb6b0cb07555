// What `import()` and `import.meta` mean in a piece of code.

import { toFileUrl } from "binding:modules";
import type { Attributes, Origin } from "binding:realm";
import { ERR_INVALID_ARG_TYPE } from "internal/errors";
import { resolveNow } from "internal/modules/esm/graph";
import { importModule, workingFolderUrl } from "internal/modules/esm/import";
import { nameOf } from "internal/modules/source";
import { getOption } from "internal/options";
import { dirname } from "internal/path/posix";
import { isURL, URL } from "internal/url/url";

/** A script's. Its name is a path, a URL, or anything else for the working directory. */
export class FileOrigin implements Origin {
  readonly #name: string;

  constructor(name: string) {
    this.#name = name;
  }

  import(specifier: string, attributes: Attributes | undefined): Promise<unknown> {
    const name = this.#name;
    const parent = name[0] === "/" ? toFileUrl(name) : URL.canParse(name) ? name : workingFolderUrl();
    return importModule(specifier, parent, attributes);
  }
}

function resolverFor(url: string): (specifier: unknown, parent?: unknown) => string {
  return function resolve(specifier, parent = undefined) {
    const from = parent !== undefined && getOption("--experimental-import-meta-resolve") ? parent : url;
    if (typeof from !== "string" && !isURL(from)) throw new ERR_INVALID_ARG_TYPE("parentURL", ["string", "URL"], from);
    try {
      return resolveNow(`${specifier}`, `${from}`).url;
    } catch (error) {
      // The file need not exist.
      const { code, url: missing } = Object(error);
      if (missing && (code === "ERR_MODULE_NOT_FOUND" || code === "ERR_UNSUPPORTED_DIR_IMPORT")) return missing;
      throw error;
    }
  };
}

export class ModuleOrigin implements Origin {
  readonly #url: string;
  readonly #isMain: boolean;
  #meta: Record<string, unknown> | undefined;

  constructor(url: string, isMain: boolean) {
    this.#url = url;
    this.#isMain = isMain;
  }

  import(specifier: string, attributes: Attributes | undefined): Promise<unknown> {
    return importModule(specifier, this.#url, attributes);
  }

  get meta(): Record<string, unknown> {
    if (this.#meta !== undefined) return this.#meta;
    const url = this.#url;
    const place = url.startsWith("file:") ? { dirname: dirname(nameOf(url)), filename: nameOf(url) } : undefined;
    return (this.#meta = { __proto__: null, ...place, main: this.#isMain, resolve: resolverFor(url), url });
  }
}
