// `util.inspect`. The work is in `inspect/`: `render` walks a value, `outline` knows each kind of object,
// and `layout` decides where lines break.

import { colors } from "internal/util/ansi";
import { render } from "internal/util/inspect/render";
import { defaultOptions, type InspectOptions, kCustomInspect, newState, styles } from "internal/util/inspect/state";
import { assertObject } from "internal/validate";

export type { InspectOptions };
export { kCustomInspect };

/** What an object's own inspection method is given. */
export type CustomOptions = InspectOptions & { stylize(text: string, style: string): string };

export function inspect(value: unknown, options?: InspectOptions | boolean): string {
  const state = newState(options);
  if (arguments.length > 2) {
    // The oldest form: inspect(value, showHidden, depth, colors).
    const [, , depth = state.depth, colors = state.colors] = arguments;
    const positional = typeof options === "boolean" ? { showHidden: options } : options;
    return render(newState({ depth, colors, ...positional }), value, 0);
  }
  return render(state, value, 0);
}

inspect.custom = kCustomInspect as typeof kCustomInspect;
inspect.defaultOptions = defaultOptions;
inspect.colors = colors;
inspect.styles = styles;

Object.defineProperty(inspect, "defaultOptions", {
  enumerable: false,
  get: () => defaultOptions,
  set(options: unknown) {
    assertObject(options, "options");
    Object.assign(defaultOptions, options);
  },
});

/** The usual inspection of a class that keeps its state private: `Name { field: value }`. */
export function inspectFields(name: string, fields: object, depth: number | null, options: InspectOptions): string {
  if (depth !== null && depth < 0) return `[${name}]`;
  return `${name} ${inspect(fields, { ...options, depth: typeof options.depth === "number" ? options.depth - 1 : null })}`;
}
