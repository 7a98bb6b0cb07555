// TypeScript files, and `module.stripTypeScriptTypes`.

import * as binding from "binding:modules";
import { Buffer } from "internal/buffer";
import { excerpt, lineOf } from "internal/modules/compile";
import {
  ERR_INVALID_TYPESCRIPT_SYNTAX,
  ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING,
  ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX,
} from "internal/modules/errors";
import { getOption } from "internal/options";
import { assertBoolean, assertObject, assertOneOf, assertString } from "internal/validate";
import { warnExperimental } from "internal/warnings";

function compile(source: string, name: string, transforms: boolean, keepsMap: boolean): string {
  const output = binding.compileTypeScript(source, name, transforms);
  if (Array.isArray(output)) {
    const [code, map] = output;
    if (map === undefined || !keepsMap) return code;
    return `${code}\n\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(map).toString("base64")}`;
  }
  const { message, isUnsupported, line, column, length } = output;
  const error = new (isUnsupported ? ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX : ERR_INVALID_TYPESCRIPT_SYNTAX)(message);
  const text = lineOf(source, line) ?? "";
  error.stack = `${excerpt(name, line, text, column, Math.max(Math.min(length, text.length - column), 1))}\n${error.stack}`;
  throw error;
}

export function compileTypeScript(source: string, name: string): string {
  if (name.includes("/node_modules/")) throw new ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING(name);
  const transforms = getOption("--experimental-transform-types") as boolean;
  if (transforms) warnExperimental("Transform Types");
  return compile(source, name, transforms, true);
}

export function stripTypeScriptTypes(code: unknown, options: unknown = {}): string {
  warnExperimental("stripTypeScriptTypes");
  assertString(code, "code");
  assertObject(options, "options");
  const { mode = "strip", sourceMap = false, sourceUrl = "" } = options;
  assertOneOf(mode, "options.mode", ["strip", "transform"]);
  assertBoolean(sourceMap, "options.sourceMap");
  assertString(sourceUrl, "options.sourceUrl");
  if (mode === "strip") assertOneOf(sourceMap, "options.sourceMap", [false, undefined]);
  const compiled = compile(code, sourceUrl, mode === "transform", sourceMap);
  return sourceUrl && !sourceMap ? `${compiled}\n\n//# sourceURL=${sourceUrl}` : compiled;
}
