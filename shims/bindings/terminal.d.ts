// A negative number is an errno.
declare module "binding:terminal" {
  export function setRaw(fd: number, raw: boolean): number;
  export function windowSize(fd: number): [columns: number, rows: number] | number;
}
