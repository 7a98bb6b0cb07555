declare module "binding:modules" {
  /** How a look-up behaves. A failed one throws what `makeError` returns. */
  export interface Rules {
    readonly conditions: readonly string[];
    readonly keepsSymlinks: boolean;
    isBuiltin(name: string): boolean;
    warn(code: string, message: string): void;
    makeError(code: string, message: string, details: [name: string, value: string][]): Error;
  }

  /** The file that `require` finds in the absolute `folders`. */
  export function findRequired(
    rules: Rules,
    request: string,
    folders: string[],
    extensions: string[],
  ): string | undefined;
  /** The file, or `node:` built-in, for a `#name` or for the name of the package that the file `parent` is in. */
  export function findInScope(rules: Rules, request: string, parent: string): string | undefined;
  /** The URL that `import` finds. */
  export function findImported(rules: Rules, specifier: string, parentURL: string): string;
  /** The folder of the package that a bare `specifier` names. */
  export function findPackage(rules: Rules, specifier: string, importer: string): string;
  /** The nearest `package.json` above `path`, and its `type`. */
  export function findScope(rules: Rules, path: string): [manifest: string, type?: "module" | "commonjs"] | undefined;

  /** 0 for a file, 1 for a folder, or an errno. */
  export function stat(path: string): number;
  export function readText(path: string): string | number;
  /** Blocks until stdin ends. */
  export function readInput(): string | number;
  /** `path` is absolute and normal. */
  export function toFileUrl(path: string): string;

  /** What a CommonJS source exports, and the modules that it forwards. Each is a word or a quoted literal. */
  export function findExports(source: string): [names: string[], forwarded: string[]];
  /** Which of `require`, `module` and the like an ES module counts on. */
  export function findMixture(source: string): [names: string[], hasExportStatement: boolean];

  /** Six numbers for each of a source map's mappings, sorted by their generated positions, which start at the one given. */
  export function decodeMappings(mappings: string, line: number, column: number): Int32Array;

  export interface Problem {
    message: string;
    isUnsupported: boolean;
    line: number;
    column: number;
    length: number;
  }
  export function compileTypeScript(
    source: string,
    name: string,
    transforms: boolean,
  ): [code: string, map?: string] | Problem;
}
