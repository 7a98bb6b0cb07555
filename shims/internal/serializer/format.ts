// The parts of V8's serialization format that are not plain data, which the binding handles.

export const VERSION = 15;
export const OLDEST_VERSION = 13;

function codes<Name extends string>(letters: Record<Name, string>): Record<Name, number> {
  return Object.fromEntries(
    Object.entries<string>(letters).map(([name, letter]) => [name, letter.charCodeAt(0)]),
  ) as Record<Name, number>;
}

export const Tag = codes({
  version: "\xff",
  bigInt: "Z",
  date: "D",
  trueObject: "y",
  falseObject: "x",
  numberObject: "n",
  bigIntObject: "z",
  stringObject: "s",
  regExp: "R",
  map: ";",
  mapEnd: ":",
  set: "'",
  setEnd: ",",
  buffer: "B",
  resizableBuffer: "~",
  transferredBuffer: "t",
  sharedBuffer: "u",
  view: "V",
  hostObject: "\\",
  error: "r",
});

export const ErrorTag = codes({ message: "m", cause: "c", stack: "s", end: "." });

export const ERROR_TYPES: Record<string, ErrorConstructor | undefined> = {
  E: EvalError,
  R: RangeError,
  F: ReferenceError,
  S: SyntaxError,
  T: TypeError,
  U: URIError,
};

export type ViewType = (new (buffer: ArrayBufferLike, offset: number, length?: number) => ArrayBufferView) & {
  BYTES_PER_ELEMENT?: number;
};

export const VIEW_TYPES = {
  b: Int8Array,
  B: Uint8Array,
  C: Uint8ClampedArray,
  w: Int16Array,
  W: Uint16Array,
  d: Int32Array,
  D: Uint32Array,
  h: Float16Array,
  f: Float32Array,
  F: Float64Array,
  q: BigInt64Array,
  Q: BigUint64Array,
  "?": DataView,
} as Record<string, unknown> as Record<string, ViewType>;

export const VIEW_TRACKS_LENGTH = 1;
export const VIEW_IS_RESIZABLE = 2;

/** Each flag at the position of its bit. */
export const REGEXP_FLAGS = "gimyusldv";
