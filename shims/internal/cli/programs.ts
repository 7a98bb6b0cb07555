// What `node` can run besides a script. Each is added by the module that implements it.

/** `repl` starts the REPL. `test` and `watch` take over `process.argv`, and load no `--require` or `--import`. */
export const programs: Partial<Record<"repl" | "test" | "watch", () => void>> = {};

/** Each runs once the flags are known, before any of the user's code. */
export const beforeProgram: (() => void)[] = [];
