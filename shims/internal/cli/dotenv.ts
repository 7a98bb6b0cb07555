// `.env` files.

import { readText } from "binding:modules";
import { systemError } from "internal/errors";
import { process } from "internal/process/object";
import { toPathIfFileURL } from "internal/url/file";
import { parseEnv } from "internal/util/parse_env";
import { assertString } from "internal/validate";

/** A variable that is already set keeps its value. */
export function addToEnvironment(variables: Record<string, string>): void {
  for (const [name, value] of Object.entries(variables)) {
    if (!Object.hasOwn(process.env, name)) process.env[name] = value;
  }
}

export function loadEnvFile(given: unknown = ".env"): void {
  const path = ArrayBuffer.isView(given) ? String(given) : toPathIfFileURL(given ?? ".env");
  assertString(path, "path");
  const text = readText(path);
  if (typeof text === "number") throw systemError(text, { syscall: "open", path });
  addToEnvironment(parseEnv(text));
}
