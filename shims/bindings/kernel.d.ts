// A negative number is an errno.
declare module "binding:kernel" {
  /** Milliseconds on the monotonic clock, with a fraction. */
  export function now(): number;
  export function pid(): number;
  export function parentPid(): number;
  export function exit(status: number): never;

  export interface Command {
    file: string;
    args: string[];
    env: [name: string, value: string][];
    cwd: string | undefined;
    descriptors: (number | undefined)[];
    detached: boolean;
    /** The child is in a group of its own, and is killed when this process ends. */
    attached?: boolean;
  }
  export function spawn(command: Command): [pid: number, exit: number] | number;
  /** Returns only if it fails. */
  export function exec(command: Command): number;
  /** `signal` is 0 if the child exited by itself. */
  export function wait(exit: number): [code: number, signal: number] | number;

  export function kill(target: number, signal: number): number;
  export function setDisposition(signal: number, disposition: "default" | "ignore" | "catch"): number;
  export function openSignals(): number;
  export function takeSignals(): number[];

  export function resources(): [parallelism: number, memoryLimit: number, memoryUsed: number, cpuNanoseconds: number];
  /** The bytes of this process's linear memory. */
  export function memorySize(): number;
  export function cwd(): string | number;
  export function chdir(path: string): number;
  export function umask(mask: number | undefined): number;
}
