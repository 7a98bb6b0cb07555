// Which tests run: `only`, `--test-name-pattern` and `--test-skip-pattern`.

import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE } from "internal/errors";
import type { TestNode } from "internal/test/node";
import { isRegExp } from "internal/util/types";

export interface Selection {
  /** `required` is `--test-only`. Otherwise `only` counts where there is no other file that it would leave running. */
  only: "required" | "honoured" | "ignored";
  names: RegExp[];
  skips: RegExp[];
}

export function toPatterns(given: unknown, name: string): RegExp[] {
  return [given ?? []].flat().map((pattern: unknown, index) => {
    if (isRegExp(pattern)) return pattern;
    if (typeof pattern !== "string") throw new ERR_INVALID_ARG_TYPE(`${name}[${index}]`, ["string", "RegExp"], pattern);
    const [, source = pattern, flags] = /^\/(.*)\/([a-z]*)$/s.exec(pattern) ?? [];
    try {
      return new RegExp(source, flags);
    } catch (error) {
      throw new ERR_INVALID_ARG_VALUE(name, pattern, `is an invalid regular expression. ${(error as Error).message}`);
    }
  });
}

function matches(node: TestNode, patterns: RegExp[]): boolean {
  if (!node.parent) return false;
  const names = [node.name, node.path.join(" ").trim()];
  return patterns.some((pattern) => names.some((name) => name.search(pattern) >= 0)) || matches(node.parent, patterns);
}

function passesOnly(node: TestNode, mode: Selection["only"]): boolean {
  const parent = node.parent!;
  if (mode === "ignored" || node.only || node.holdsOnly) return true;
  return !parent.runsOnly && !parent.holdsOnly && !(mode === "required" && (!parent.parent || node.only === false));
}

/** A suite must have declared its tests by now. */
export function isSelected(node: TestNode, selection: Selection): boolean {
  const { only, names, skips } = selection;
  if (!passesOnly(node, only) || (skips.length > 0 && matches(node, skips))) return false;
  return (
    names.length === 0 ||
    matches(node, names) ||
    (node.type === "suite" && node.children.some((child) => isSelected(child, selection)))
  );
}
