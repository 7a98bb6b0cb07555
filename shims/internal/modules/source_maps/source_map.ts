// `module.SourceMap`.

import { decodeMappings } from "binding:modules";
import { ERR_INVALID_ARG_TYPE } from "internal/errors";

export interface Payload {
  sources?: string[];
  sourceRoot?: string;
  sourcesContent?: (string | null)[];
  names?: string[];
  mappings?: string;
  sections?: { offset: { line: number; column: number }; map: Payload }[];
}

export interface Entry {
  generatedLine: number;
  generatedColumn: number;
  originalSource: string | undefined;
  originalLine: number | undefined;
  originalColumn: number | undefined;
  name: string | undefined;
}

/** The numbers of a mapping: its line and column, then its source, line, column and name, or -1 for each that it lacks. */
const WIDTH = 6;

interface Section {
  line: number;
  column: number;
  map: Payload;
  /** Decoded when first searched. */
  mappings?: Int32Array;
}

function copy(payload: Payload): Payload {
  return Object.fromEntries(
    Object.entries(payload).map(([name, value]) => [name, Array.isArray(value) ? [...value] : value]),
  );
}

function findIn(section: Section, line: number, column: number): Entry | undefined {
  const { map } = section;
  const mappings = (section.mappings ??= decodeMappings(`${map.mappings ?? ""}`, section.line, section.column));
  let [low, high] = [0, mappings.length / WIDTH];
  while (low < high) {
    const middle = (low + high) >> 1;
    const isAfter =
      mappings[middle * WIDTH] > line || (mappings[middle * WIDTH] === line && mappings[middle * WIDTH + 1] > column);
    if (isAfter) high = middle;
    else low = middle + 1;
  }
  if (low === 0) return undefined;
  const [generatedLine, generatedColumn, source, originalLine, originalColumn, name] = mappings.subarray(
    (low - 1) * WIDTH,
    low * WIDTH,
  );
  const original =
    source < 0 ? { originalLine: undefined, originalColumn: undefined } : { originalLine, originalColumn };
  return {
    generatedLine,
    generatedColumn,
    originalSource: map.sources?.[source],
    ...original,
    name: map.names?.[name],
  };
}

export class SourceMap {
  readonly #payload: Payload;
  readonly #sections: Section[];
  readonly #lineLengths: number[] | undefined;

  constructor(payload: unknown, { lineLengths }: { lineLengths?: number[] } = {}) {
    if (typeof payload !== "object" || payload === null) throw new ERR_INVALID_ARG_TYPE("payload", ["Object"], payload);
    const map = (this.#payload = copy(payload));
    this.#sections = map.sections?.map((section) => ({ ...section.offset, map: section.map })) ?? [
      { line: 0, column: 0, map },
    ];
    this.#lineLengths = lineLengths?.length ? lineLengths : undefined;
  }

  get payload(): Payload {
    return copy(this.#payload);
  }

  get lineLengths(): number[] | undefined {
    return this.#lineLengths?.slice();
  }

  /** Both count from 0. */
  findEntry(lineOffset: number, columnOffset: number): Partial<Entry> {
    for (const section of this.#sections.toReversed()) {
      const entry = section.line <= lineOffset ? findIn(section, lineOffset, columnOffset) : undefined;
      if (entry !== undefined) return entry;
    }
    return {};
  }

  /** Both count from 1. */
  findOrigin(lineNumber: number, columnNumber: number): object {
    const { name, originalSource, originalLine, originalColumn, generatedLine, generatedColumn } = this.findEntry(
      lineNumber - 1,
      columnNumber - 1,
    );
    if (originalSource === undefined) return {};
    return {
      name,
      fileName: originalSource,
      lineNumber: originalLine! + lineNumber - generatedLine!,
      columnNumber: originalColumn! + columnNumber - generatedColumn!,
    };
  }
}
