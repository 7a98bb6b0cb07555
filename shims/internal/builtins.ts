/** What `require` returns for each built-in module, by its name without `node:`. Filled once all shims have loaded. */
export const builtins = new Map<string, unknown>();
