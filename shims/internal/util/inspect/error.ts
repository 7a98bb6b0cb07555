// How an error is shown: its stack, tidied, ahead of its properties.

import { collapseRepeats, colorFrame, elideShared } from "internal/util/inspect/frames";
import { type Names, title } from "internal/util/inspect/naming";
import type { Key } from "internal/util/inspect/outline";
import { render } from "internal/util/inspect/render";
import type { State } from "internal/util/inspect/state";
import { errorToString, isPrototypeOf, objectToString } from "internal/util/intrinsics";
import { isNativeError } from "internal/util/types";

const FRAME_START = "\n    at";
const errorPrototype = Error.prototype;

export const isErrorLike = (value: unknown): value is Error =>
  isNativeError(value) || isPrototypeOf(errorPrototype, value as object);

/** Errors are shown when things have already gone wrong, so a getter that throws is passed over. */
function peek(error: Error, key: string): unknown {
  try {
    return Reflect.get(error, key);
  } catch {
    return undefined;
  }
}

function stackText(state: State, error: Error): string {
  const stack = peek(error, "stack");
  if (!stack) return errorToString(error);
  if (typeof stack === "string") return stack;
  state.ancestors.push(error);
  state.indent += 4;
  const shown = render(state, stack, 0);
  state.indent -= 4;
  state.ancestors.pop();
  return `${errorToString(error)}\n    ${shown}`;
}

function adjustKeys(state: State, error: Error, stack: string, keys: Key[]): void {
  for (const key of state.showHidden ? [] : ["name", "message", "stack"]) {
    if (!keys.includes(key)) continue;
    const value = peek(error, key);
    if (value !== undefined && (typeof value !== "string" || stack.includes(value))) keys.splice(keys.indexOf(key), 1);
  }
  if ("cause" in error && !keys.includes("cause")) keys.push("cause");
  if (Array.isArray(peek(error, "errors")) && !keys.includes("errors")) keys.push("errors");
}

/** Puts the error's class in the heading, where a subclass has left its parent's name. */
function withClassName(stack: string, givenName: unknown, names: Names): string {
  let name = givenName === undefined || givenName === null ? "Error" : String(givenName);
  let fallback = "Error";
  if (names.type === null) {
    name = /^([A-Z][\w ()[\]-]+)(?::|\n {4}at)/.exec(stack)?.[1] ?? /^\w*Error$/.exec(stack)?.[0] ?? "";
    fallback = name || fallback;
  } else if (typeof givenName !== "string" && givenName !== undefined && givenName !== null) {
    return stack.replace(name, () => `${name} [${title(names, fallback)}]`);
  } else if (!name.endsWith("Error") || !stack.startsWith(name) || !":\n".includes(stack.charAt(name.length))) {
    return stack;
  }
  const heading = title(names, fallback);
  if (name === "") return `${heading}: ${stack}`;
  return (heading.includes(name) ? heading : `${heading} [${name}]`) + stack.slice(name.length);
}

function framesOf(state: State, error: Error, text: string): string[] {
  const frames = text.split("\n");
  const cause = peek(error, "cause");
  const causeStack = isErrorLike(cause) ? peek(cause, "stack") : undefined;
  const start = typeof causeStack === "string" ? causeStack.indexOf(FRAME_START) : -1;
  if (start >= 0) elideShared(state, frames, (causeStack as string).slice(start + 1).split("\n"));
  const shown = collapseRepeats(state, frames);
  return state.colors ? shown.map((frame) => colorFrame(state, frame)) : shown;
}

/** Also removes from `keys` what the text already says, and adds the hidden ones worth showing. */
export function errorText(state: State, error: Error, names: Names, keys: Key[]): string {
  let stack: string;
  try {
    stack = stackText(state, error);
  } catch {
    return objectToString(error);
  }
  adjustKeys(state, error, stack, keys);
  stack = withClassName(stack, peek(error, "name"), names);

  // A message can quote another stack, whose frames are not this error's.
  const message = peek(error, "message");
  const messageAt = typeof message === "string" && message !== "" ? stack.indexOf(message) : -1;
  const framesAt = stack.indexOf(FRAME_START, messageAt > 0 ? messageAt + (message as string).length : 0);
  const text =
    framesAt < 0
      ? `[${stack}]`
      : [stack.slice(0, framesAt), ...framesOf(state, error, stack.slice(framesAt + 1))].join("\n");
  return state.indent === 0 ? text : text.replaceAll("\n", `\n${" ".repeat(state.indent)}`);
}
