// What all assertions share: the settings of the `Assert` that they were called on, and how they fail.

import { AssertionError, type AssertionOptions } from "internal/assert/error";
import { isErrorLike } from "internal/util/inspect/error";

export interface Settings {
  diff: "simple" | "full";
  strict: boolean;
  skipPrototype: boolean;
}

export const kSettings: unique symbol = Symbol("kSettings");

/** An assertion's `this`, which is anything at all when it is called on its own. */
export type Receiver = { [kSettings]?: Settings } | void;

export const settingsOf = (receiver: Receiver): Settings | undefined =>
  (receiver as { [kSettings]?: Settings } | undefined)?.[kSettings];

/** Throws the user's `message` if that is an error. With no message, `generated` describes the failure. */
export function failWith(receiver: Receiver, options: AssertionOptions, generated?: string): never {
  if (isErrorLike(options.message)) throw options.message;
  const isGenerated = generated !== undefined && !options.message;
  const error = new AssertionError({
    ...options,
    message: isGenerated ? generated : options.message,
    diff: settingsOf(receiver)?.diff,
  });
  if (isGenerated) error.generatedMessage = true;
  throw error;
}
