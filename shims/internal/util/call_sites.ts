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

/** Up to `count` frames, starting at the caller of `below`. */
export function callSites(count: number, below: Function): CallSite[] {
  const { stackTraceLimit, prepareStackTrace } = stackControls;
  try {
    Reflect.set(Error, "stackTraceLimit", count);
    Reflect.set(Error, "prepareStackTrace", (_: unknown, sites: CallSite[]) => sites);
    const holder: { stack?: unknown } = {};
    captureStack(holder, below);
    return Array.isArray(holder.stack) ? holder.stack : [];
  } finally {
    Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
    Reflect.set(Error, "prepareStackTrace", prepareStackTrace);
  }
}

const FRAMES_SEARCHED = 8;

/** Whether the nearest caller outside the built-in modules is an installed package, whose user can't act on a warning. */
export function isCalledFromPackage(): boolean {
  const files = callSites(FRAMES_SEARCHED, isCalledFromPackage).map((site) => site.getFileName());
  return files.find((file) => file && !file.startsWith("node:"))?.includes("/node_modules/") ?? false;
}
