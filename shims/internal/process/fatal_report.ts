// The text that Node prints for an uncaught exception.

import { locateThrow } from "binding:engine";
import { unhandledErrorOrigins } from "internal/events/emitter";
import { excerpt } from "internal/modules/compile";
import { originalPlace } from "internal/modules/source_maps/cache";
import { process } from "internal/process/object";
import { inspect } from "internal/util/inspect";

/** The file and line, that line's text, and a mark under the place. */
function describePlace(thrown: unknown, isRejection: boolean): string {
  const place = locateThrow(thrown, isRejection);
  if (!place) return "";
  const { file, line, sourceLine, start, length } = originalPlace(place);
  return excerpt(file, line, sourceLine, start, length);
}

function describeObject(thrown: object): string {
  try {
    const text = inspect(thrown, { customInspect: false, depth: 5 });
    const origin = unhandledErrorOrigins.get(thrown);
    // Where an `error` event was emitted goes after the stack, and before any properties.
    return origin === undefined ? text : text.replace(/( \{\n[^]*)?$/, (properties) => origin + properties);
  } catch {
    return "[toString() threw an exception]";
  }
}

export function describeFatal(thrown: unknown, isRejection = false): string {
  const place = describePlace(thrown, isRejection);
  if (Object(thrown) !== thrown) {
    const hint = "(Use `node --trace-uncaught ...` to show where the exception was thrown)";
    return `\n${place}${String(thrown)}\n${hint}\n\nNode.js ${process.version}\n`;
  }
  const description = describeObject(thrown as object);
  // A SyntaxError's stack can start with its place already.
  const heading = place === "" || /^.+:\d+\n.*\n[\s^]*\n\w*Error/.test(description) ? "" : `${place}\n`;
  return `${heading}${description}\n\nNode.js ${process.version}\n`;
}
