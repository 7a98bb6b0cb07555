// The text of `console.table`.

import { peekEntries } from "binding:types";
import { inspect, type InspectOptions } from "internal/util/inspect";
import { isMap, isMapIterator, isSet, isSetIterator, isTypedArray } from "internal/util/types";
import { getStringWidth } from "internal/util/width";

type Column = [heading: string, cells: (string | undefined)[]];
type Show = (value: unknown) => string;

function draw(columns: Column[]): string {
  const rowCount = Math.max(...columns.map(([, cells]) => cells.length));
  const texts = columns.map(([heading, cells]) => [
    heading,
    ...Array.from({ length: rowCount }, (_, row) => cells[row] ?? ""),
  ]);
  const widths = texts.map((cells) => cells.reduce((widest, cell) => Math.max(widest, getStringWidth(cell)), 0));
  const rule = (left: string, middle: string, right: string): string =>
    left + widths.map((width) => "─".repeat(width + 2)).join(middle) + right;
  const [head, ...body] = texts[0].map((_, row) => {
    const padded = texts.map((cells, column) => cells[row] + " ".repeat(widths[column] - getStringWidth(cells[row])));
    return `│ ${padded.join(" │ ")} │`;
  });
  return [rule("┌", "┬", "┐"), head, rule("├", "┼", "┤"), ...body, rule("└", "┴", "┘")].join("\n");
}

function collectionColumns(collection: object, show: Show): Column[] {
  const [flat, isPaired] = peekEntries(collection);
  const cells = flat.map(show);
  const columns: Column[] =
    isPaired && !isSetIterator(collection)
      ? ["Key", "Values"].map((heading, side) => [heading, cells.filter((_, index) => index % 2 === side)])
      : [["Values", cells]];
  return [["(iteration index)", columns[0][1].map((_, index) => show(index))], ...columns];
}

function propertyColumns(data: Record<string, unknown>, properties: string[] | undefined, show: Show): Column[] {
  const rowNames = Object.keys(data);
  const cellsByKey: Record<string, Column[1]> = Object.create(null);
  const primitives: Column[1] = [];
  for (const [row, name] of rowNames.entries()) {
    const item = data[name] as Record<string, unknown>;
    const isPrimitive = Object(item) !== item;
    if (isPrimitive && !properties) primitives[row] = show(item);
    for (const key of properties ?? (isPrimitive ? [] : Object.keys(item))) {
      (cellsByKey[key] ??= [])[row] = !isPrimitive && Object.hasOwn(item, key) ? show(item[key]) : "";
    }
  }
  const columns: Column[] = [["(index)", rowNames], ...Object.entries(cellsByKey)];
  return primitives.length > 0 ? [...columns, ["Values", primitives]] : columns;
}

export function tableText(data: object, properties: string[] | undefined, options: InspectOptions | undefined): string {
  const show: Show = (value) => {
    const isList = Array.isArray(value) || isTypedArray(value);
    const isWide = typeof value === "object" && value !== null && !isList && Object.keys(value).length > 2;
    return inspect(value, { depth: isWide ? -1 : 0, maxArrayLength: 3, breakLength: Infinity, ...options });
  };
  const isCollection = isMap(data) || isSet(data) || isMapIterator(data) || isSetIterator(data);
  return draw(
    isCollection ? collectionColumns(data, show) : propertyColumns(data as Record<string, unknown>, properties, show),
  );
}
