declare module "binding:engine" {
  /** The value that is captured when a job is queued or at `then` or `await`, and restored for the job. */
  export function getAsyncContext(): unknown;
  export function setAsyncContext(value: unknown): void;
  /** Frees unreachable cycles. Everything else is freed as soon as it is unreachable. */
  export function collectGarbage(): void;
  /** The bytes that the engine has allocated, the snapshot's included. */
  export function heapUsed(): number;
}
