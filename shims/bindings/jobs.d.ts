declare module "binding:jobs" {
  /** Throws what a job throws, and leaves the later jobs queued. */
  export function runMicrotasks(): void;
  export function enqueueMicrotask(job: () => void): void;
  /** `tracker` hears of a rejection with no handler, and again if one is added. */
  export function trackRejections(
    tracker: (promise: Promise<unknown>, reason: unknown, isHandled: boolean) => void,
  ): void;
}
