import { columnWidth } from "binding:buffer";
import { stripEscapes } from "internal/util/ansi";

/** How many terminal columns the text fills. */
export function getStringWidth(text: string, ignoreEscapes = true): number {
  return columnWidth(ignoreEscapes ? stripEscapes(text) : text);
}
