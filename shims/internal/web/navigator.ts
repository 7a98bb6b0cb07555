import { builtins } from "internal/builtins";
import { shapeAsWebInterface } from "internal/define";
import { ERR_ILLEGAL_CONSTRUCTOR } from "internal/errors";
import { defaultLocale } from "internal/intl/default_locale";
import { process } from "internal/process/object";

let isMade = false;

export class Navigator {
  #languages: readonly string[] | undefined;

  constructor() {
    if (isMade) throw new ERR_ILLEGAL_CONSTRUCTOR();
    isMade = true;
  }

  get hardwareConcurrency(): number {
    return (builtins.get("os") as { availableParallelism(): number }).availableParallelism();
  }

  get language(): string {
    return defaultLocale();
  }

  get languages(): readonly string[] {
    return (this.#languages ??= Object.freeze([defaultLocale()]));
  }

  get userAgent(): string {
    return `Node.js/${Number.parseInt(process.versions.node)}`;
  }

  get platform(): string {
    return `Linux ${process.arch === "x64" ? "x86_64" : process.arch}`;
  }
}

shapeAsWebInterface(Navigator);

export const navigator = new Navigator();
