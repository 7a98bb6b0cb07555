// The current stack, as the engine's call-site objects.

export interface CallSite {
  getFileName(): string | null | undefined;
  getFunctionName(): string | null;
  getLineNumber(): number | null;
  getColumnNumber(): number | null;
}

interface StackControls {
  stackTraceLimit: number;
  prepareStackTrace?: (error: unknown, sites: CallSite[]) => unknown;
  captureStackTrace(target: object, below?: Function): void;
}

export const stackControls = Error as unknown as StackControls;

/** Gives `target` a stack that starts at the caller of `below`. */
export const captureStack: StackControls["captureStackTrace"] = stackControls.captureStackTrace;

function withControl<T>(name: keyof StackControls, value: unknown, action: () => T): T {
  const before = stackControls[name];
  Reflect.set(Error, name, value);
  try {
    return action();
  } finally {
    Reflect.set(Error, name, before);
  }
}

/** Stacks that `action` captures have up to `count` frames, whatever limit the program has set. */
export const withStackDepth = <T>(count: number, action: () => T): T => withControl("stackTraceLimit", count, action);

/** Up to `count` frames, starting at the caller of `below`. */
export function callSites(count: number, below: Function): CallSite[] {
  const holder: { stack?: unknown } = {};
  const capture = (): unknown => {
    withStackDepth(count, () => captureStack(holder, below));
    return holder.stack;
  };
  const sites = withControl("prepareStackTrace", (_: unknown, given: CallSite[]) => given, capture);
  return Array.isArray(sites) ? sites : [];
}

const FRAMES_SEARCHED = 16;

/** Whether the nearest caller outside the built-in modules is an installed package, whose user can't act on a warning. */
export function isCalledFromPackage(): boolean {
  const files = callSites(FRAMES_SEARCHED, isCalledFromPackage).map((site) => site.getFileName());
  return /[/\\]node_modules[/\\]/.test(files.find((file) => file && !file.startsWith("node:")) ?? "");
}
