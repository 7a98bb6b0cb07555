// The text that Node prints for an uncaught exception.

import { process } from "internal/process/object";
import { inspect } from "internal/util/inspect";

function describeValue(thrown: unknown): string {
  if (typeof thrown !== "function" && (typeof thrown !== "object" || thrown === null)) {
    return `${String(thrown)}\n(Use \`node --trace-uncaught ...\` to show where the exception was thrown)`;
  }
  try {
    return inspect(thrown, { customInspect: false, depth: 5 });
  } catch {
    return "[toString() threw an exception]";
  }
}

export function describeFatal(thrown: unknown): string {
  return `${describeValue(thrown)}\n\nNode.js ${process.version}\n`;
}
