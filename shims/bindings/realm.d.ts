declare module "binding:realm" {
  // Engine values that are no JavaScript values: they may be stored and passed back, and nothing else.
  export type Bytecode = { readonly __bytecode: never };
  export type ModuleHandle = { readonly __module: never };

  export type Attributes = Record<string, string>;

  /** Answers `import()` and `import.meta` for the code compiled with it, and for what that code `eval`s. */
  export interface Origin {
    import(specifier: string, attributes: Attributes | undefined): unknown;
    readonly meta?: object;
  }

  /** A set of built-ins with its global object. Arguments are not checked, and a wrong one traps. */
  export interface Realm {
    createRealm(): Realm;
    getGlobal(): typeof globalThis;
    /** Replaces the global object with one that shows and changes the properties of `sandbox`. */
    attachSandbox(sandbox: object): void;
    /** The origin of an `eval` that no script called. */
    setOrigin(origin: Origin): void;
    forbidEval(): void;
    /** Calls `run`, then the microtasks that it queued and no others. */
    callWithOwnJobs<T>(run: () => T): T;

    /** If it `awaits`, it may do so at its top level, and running it gives a promise of `{ value }`. */
    compileScript(
      source: string,
      filename: string,
      firstLine: number,
      origin: Origin,
      firstColumn?: number,
      awaits?: boolean,
    ): Bytecode;
    /** A script that gives a function, or `undefined` unless all after `prefixLength` bytes is that one function. */
    compileFunction(
      source: string,
      filename: string,
      firstLine: number,
      origin: Origin,
      firstColumn: 0,
      prefixLength: number,
    ): Bytecode | undefined;
    /** Moves a script that has never run into this realm, if it can. */
    adoptScript(script: Bytecode): boolean;
    runScript(script: Bytecode): unknown;

    compileModule(source: string, name: string, firstLine: number, origin: Origin, firstColumn?: number): ModuleHandle;
    /** An instantiated module whose body is `evaluate`. `names` must differ. */
    createModule(names: string[], evaluate: () => void): ModuleHandle;
    /** Only for what `createModule` made. False if it has no such export. */
    setExport(module: ModuleHandle, name: string, value: unknown): boolean;
    /** Alternates each specifier with its attributes. */
    getRequests(module: ModuleHandle): (string | Attributes | undefined)[];
    link(module: ModuleHandle, request: number, dependency: ModuleHandle): void;
    /** Every request in the graph must be linked. */
    instantiate(module: ModuleHandle): void;
    findBadImport(
      module: ModuleHandle,
    ): [request: number, name: string, "missing" | "ambiguous" | "circular"] | undefined;
    /** It must be instantiated, and not be running. */
    evaluate(module: ModuleHandle): Promise<undefined>;
    /** See `Status` in internal/modules/linking. */
    getStatus(module: ModuleHandle): number;
    getError(module: ModuleHandle): unknown;
    /** It must be instantiated. */
    getNamespace(module: ModuleHandle): Record<string, unknown>;
    hasTopLevelAwait(module: ModuleHandle): boolean;
    /** The top-level `await` at which it is stopped. */
    locateAwait(module: ModuleHandle): import("binding:engine").SourceLocation | undefined;
  }

  export const mainRealm: Realm;

  /** Stops `run`, past any `catch`, at a `deadline` on the clock of `now` or on a caught SIGINT. Says which it was. */
  export function runLimited(
    run: () => void,
    deadline: number,
    heedsSigint: boolean,
  ): "timeout" | "interrupt" | undefined;
}
