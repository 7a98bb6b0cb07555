// `node --check`.

import { mainRealm } from "binding:realm";
import { Module } from "internal/modules/commonjs/module";
import { compileCommonJs } from "internal/modules/commonjs/wrapper";
import { compileModule } from "internal/modules/compile";
import { declaredFormat, needsModuleSyntax } from "internal/modules/detect";
import { FileOrigin } from "internal/modules/esm/origin";
import { readSource } from "internal/modules/source";
import { compileTypeScript } from "internal/modules/typescript";

/** `format` is `undefined` if the syntax decides. */
export function checkSource(given: string, filename: string, format: string | undefined): void {
  const source = format?.endsWith("typescript") ? compileTypeScript(given, filename) : given;
  if (!format?.startsWith("module")) {
    try {
      return void compileCommonJs(source, filename);
    } catch (error) {
      if (format?.startsWith("commonjs") || !needsModuleSyntax(error, source, filename)) throw error;
    }
  }
  compileModule(mainRealm, source, { filename, origin: new FileOrigin(filename) });
}

export function checkFile(path: string): void {
  const filename = Module._resolveFilename(path);
  checkSource(readSource(filename), filename, declaredFormat(filename));
}
