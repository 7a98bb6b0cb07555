// What each process sets up for itself, because a snapshot must not hold it.

const hooks: (() => void)[] = [];

/** Runs `hook` in every process, once its arguments and environment are known and before its program. */
export function onStart(hook: () => void): void {
  hooks.push(hook);
}

export function runStartHooks(): void {
  for (let i = 0; i < hooks.length; i++) hooks[i]();
}

const finishers: (() => void)[] = [];

/** Runs `finish` once, before the snapshot, when every built-in module and global is there. */
export function whenShimsLoaded(finish: () => void): void {
  finishers.push(finish);
}

export function finishShims(): void {
  for (const finish of finishers) finish();
}
