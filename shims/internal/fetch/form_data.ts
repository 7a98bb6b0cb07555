import { shapeAsWebInterface } from "internal/define";
import { kInspect, makePairIterable, requireArguments } from "internal/fetch/idl";
import { inspect } from "internal/util/inspect";
import { File, isBlob } from "internal/web/blob";

export type Entry = readonly [name: string, value: string | File];

const toText = (value: unknown): string => `${value}`.toWellFormed();

function toEntry(method: string, args: unknown[]): Entry {
  requireArguments(args.length, 2, `FormData.${method}`);
  const [name, value, filename] = args;
  if (!isBlob(value)) {
    if (args.length > 2)
      throw new TypeError(`Failed to execute '${method}' on 'FormData': parameter 2 is not of type 'Blob'`);
    return [toText(name), toText(value)];
  }
  if (value instanceof File && filename === undefined) return [toText(name), value];
  const options = { type: value.type, lastModified: value instanceof File ? value.lastModified : undefined };
  return [toText(name), new File([value], filename === undefined ? "blob" : toText(filename), options)];
}

export let entriesOf: (form: FormData) => Entry[];

export class FormData {
  #entries: Entry[] = [];

  static {
    entriesOf = (form) => form.#entries;
    makePairIterable(FormData, entriesOf);
  }

  constructor(form: unknown = undefined) {
    if (form !== undefined)
      throw new TypeError("FormData constructor: Argument 1 could not be converted to: undefined.");
  }

  #named(method: string, args: unknown[]): Entry[] {
    requireArguments(args.length, 1, `FormData.${method}`);
    const name = toText(args[0]);
    return this.#entries.filter((entry) => entry[0] === name);
  }

  append(...args: unknown[]): void {
    this.#entries.push(toEntry("append", args));
  }

  delete(...args: unknown[]): void {
    const doomed = new Set(this.#named("delete", args));
    this.#entries = this.#entries.filter((entry) => !doomed.has(entry));
  }

  get(...args: unknown[]): Entry[1] | null {
    return this.#named("get", args)[0]?.[1] ?? null;
  }

  getAll(...args: unknown[]): Entry[1][] {
    return this.#named("getAll", args).map((entry) => entry[1]);
  }

  has(...args: unknown[]): boolean {
    return this.#named("has", args).length > 0;
  }

  set(...args: unknown[]): void {
    const entry = toEntry("set", args);
    const first = this.#entries.findIndex(([name]) => name === entry[0]);
    this.#entries = this.#entries.filter(([name]) => name !== entry[0]);
    this.#entries.splice(first < 0 ? Infinity : first, 0, entry);
  }

  [kInspect](_depth: number, options: object): string {
    const groups = Map.groupBy(this.#entries, ([name]) => name);
    const shown = Array.from(groups, ([name, group]) => [
      name,
      group.length > 1 ? group.map((entry) => entry[1]) : group[0][1],
    ]);
    return `FormData ${inspect(Object.fromEntries(shown), options)}`;
  }
}

shapeAsWebInterface(FormData);
