// The function that a CommonJS file is the body of.

import { mainRealm } from "binding:realm";
import { Module } from "internal/modules/commonjs/module";
import { compileFunction, compileScript, withoutShebang } from "internal/modules/compile";
import { FileOrigin } from "internal/modules/esm/origin";
import { withoutBom } from "internal/modules/source";

const PARAMETERS = "exports, require, module, __filename, __dirname";

export const WRAPPER = [`(function (${PARAMETERS}) { `, "\n});"] as const;

export function wrap(script: string): string {
  return Module.wrapper[0] + script + Module.wrapper[1];
}

export function compileCommonJs(content: string, filename: string): Function {
  const source = withoutBom(content);
  const where = { filename, origin: new FileOrigin(filename) };
  if (Module.wrap === wrap && Module.wrapper[0] === WRAPPER[0] && Module.wrapper[1] === WRAPPER[1]) {
    return compileFunction(mainRealm, source, PARAMETERS, where);
  }
  return mainRealm.runScript(compileScript(mainRealm, Module.wrap(withoutShebang(source)), where)) as Function;
}
