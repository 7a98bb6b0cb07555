import { compileGlob, matchesCompiled } from "internal/path/glob";
import * as posixFunctions from "internal/path/posix";
import * as win32Functions from "internal/path/win32";
import { assertString } from "internal/validate";

export * from "internal/path/posix";

type Functions = typeof posixFunctions;
export type PathModule = { -readonly [Name in keyof Functions]: Functions[Name] } & {
  matchesGlob(path: string, pattern: string): boolean;
  sep: string;
  delimiter: string;
  win32: PathModule;
  posix: PathModule;
};

function flavour(functions: Functions, sep: string, delimiter: string): PathModule {
  const {
    resolve,
    normalize,
    isAbsolute,
    join,
    relative,
    toNamespacedPath,
    dirname,
    basename,
    extname,
    format,
    parse,
  } = functions;
  const matchesGlob = (path: string, pattern: string): boolean => {
    assertString(path, "path");
    assertString(pattern, "pattern");
    return matchesCompiled(path.replaceAll(sep, "/"), compileGlob(pattern));
  };
  const inOrder = { resolve, normalize, isAbsolute, join, relative, toNamespacedPath, dirname, basename, extname };
  return { ...inOrder, format, parse, matchesGlob, sep, delimiter } as PathModule;
}

export const posix = flavour(posixFunctions, "/", ":");
export const win32 = flavour(win32Functions, "\\", ";");
for (const path of [posix, win32]) Object.assign(path, { win32, posix, _makeLong: path.toNamespacedPath });

export default posix;
