import { assertString } from "internal/validate";
import { emitWarning } from "internal/warnings";

const warnedCodes = new Set<string>();

/** Emits a deprecation warning, unless one with this code has been emitted. */
export function warnDeprecated(message: string, code: string, origin?: Function): void {
  if (warnedCodes.has(code)) return;
  warnedCodes.add(code);
  emitWarning(message, "DeprecationWarning", code, origin);
}

export function deprecate<F extends Function>(
  original: F,
  message: string,
  code?: string,
  { modifyPrototype = true }: { modifyPrototype?: boolean } = {},
): F {
  if (code !== undefined) assertString(code, "code");
  let hasWarned = false;
  function deprecated(this: unknown, ...args: unknown[]): unknown {
    if (!hasWarned) {
      hasWarned = true;
      if (code === undefined) emitWarning(message, "DeprecationWarning", deprecated);
      else warnDeprecated(message, code, deprecated);
    }
    return new.target ? Reflect.construct(original, args, new.target) : Reflect.apply(original, this, args);
  }
  if (modifyPrototype) {
    Object.setPrototypeOf(deprecated, original);
    if (original.prototype) deprecated.prototype = original.prototype;
    Object.defineProperty(deprecated, "length", { value: original.length });
  }
  return deprecated as Function as F;
}
