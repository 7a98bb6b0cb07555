// Web IDL's conversions, with the messages that Node's fetch gives.

export function requireArguments(count: number, needed: number, where: string): void {
  if (count >= needed) return;
  throw new TypeError(
    `${where}: ${needed} argument${needed === 1 ? "" : "s"} required, but${count ? " only" : ""} ${count} found.`,
  );
}

const BEYOND_LATIN1 = /[^\0-\xff]/;

export function toByteString(value: unknown): string {
  const text = `${value}`;
  const found = BEYOND_LATIN1.exec(text);
  if (!found) return text;
  throw new TypeError(
    `Cannot convert argument to a ByteString because the character at index ${found.index} ` +
      `has a value of ${text.charCodeAt(found.index)} which is greater than 255.`,
  );
}

export function toDictionary(value: unknown, where: string): Record<string, unknown> {
  if (value === undefined || value === null) return {};
  if (typeof value === "object" || typeof value === "function") return value as Record<string, unknown>;
  throw new TypeError(`${where}: Expected ${String(value)} to be one of: Null, Undefined, Object.`);
}

export function toChoice(value: unknown, choices: readonly string[], where: string): string {
  const text = `${value}`;
  if (choices.includes(text)) return text;
  throw new TypeError(`${where}: ${text} is not an accepted type. Expected one of ${choices.join(", ")}.`);
}

/** Makes a class iterable as pairs. Iterators see changes, since `pairsOf` is asked at each step. */
export function makePairIterable<T extends object>(
  type: { name: string; prototype: T },
  pairsOf: (self: T) => readonly (readonly [string, unknown])[],
): void {
  const iterate = (pick: (pair: readonly [string, unknown]) => unknown) =>
    function (this: T): Iterator<unknown> {
      let index = 0;
      pairsOf(this);
      const next = (): IteratorResult<unknown> => {
        const pair = pairsOf(this)[index];
        if (pair === undefined) return { value: undefined, done: true };
        index++;
        return { value: pick(pair), done: false };
      };
      return Object.defineProperty(Object.create(iteratorPrototype), "next", { value: next, writable: true });
    };
  const iteratorPrototype = Object.create(Iterator.prototype, {
    [Symbol.toStringTag]: { value: `${type.name} Iterator`, configurable: true },
  });
  const methods = {
    keys: iterate((pair) => pair[0]),
    values: iterate((pair) => pair[1]),
    entries: iterate((pair) => [pair[0], pair[1]]),
    forEach(this: T, callback: unknown, self?: unknown): void {
      if (typeof callback !== "function") {
        throw new TypeError(`Failed to execute 'forEach' on '${type.name}': parameter 1 is not of type 'Function'.`);
      }
      for (let i = 0, pair; (pair = pairsOf(this)[i]); i++) callback.call(self, pair[1], pair[0], this);
    },
  };
  Object.assign(type.prototype, methods);
  Object.defineProperty(type.prototype, Symbol.iterator, {
    value: methods.entries,
    writable: true,
    configurable: true,
  });
}

export const kInspect: unique symbol = Symbol.for("nodejs.util.inspect.custom");
