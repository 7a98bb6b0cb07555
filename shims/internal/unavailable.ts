import { named } from "internal/define";
import { ERR_FEATURE_UNAVAILABLE_ON_PLATFORM } from "internal/errors";

/** Functions by these names, each of which throws to say that `owner.name` cannot exist here. */
export function unavailableFunctions(owner: string, names: string[]): Record<string, () => never> {
  const refuser = (name: string): (() => never) =>
    named(name, function (): never {
      throw new ERR_FEATURE_UNAVAILABLE_ON_PLATFORM(`${owner}.${name}`);
    });
  return Object.fromEntries(names.map((name) => [name, refuser(name)]));
}
