import { ERR_INVALID_ARG_TYPE, ERR_INVALID_ARG_VALUE } from "internal/errors";
import { process } from "internal/process/object";
import { colors } from "internal/util/ansi";
import { shouldColorize } from "internal/util/colorize";
import { assertBoolean, assertObject, assertOneOf, assertString } from "internal/validate";

const RESET_INTENSITY = 22;
const RESET_FOREGROUND = 39;

function codesOf(format: unknown): [open: number | string, close: number] {
  if (typeof format === "string" && format.startsWith("#")) {
    if (!/^#(?:[\da-f]{3}){1,2}$/i.test(format))
      throw new ERR_INVALID_ARG_VALUE("format", format, "must be a valid hex color (#RGB or #RRGGBB)");
    const digits = format.length === 4 ? format.replace(/\w/g, "$&$&") : format;
    return [`38;2;${[1, 3, 5].map((at) => Number.parseInt(digits.slice(at, at + 2), 16)).join(";")}`, RESET_FOREGROUND];
  }
  const codes = typeof format === "string" ? colors[format] : undefined;
  if (!codes) assertOneOf(format, "format", Object.getOwnPropertyNames(colors));
  return codes as [number, number];
}

function isStream(value: unknown): boolean {
  return ["pipe", "write", "getReader", "getWriter"].some(
    (method) => typeof Reflect.get(Object(value), method) === "function",
  );
}

export function styleText(
  format: string | string[],
  text: string,
  options: { validateStream?: boolean; stream?: object } = {},
): string {
  assertString(text, "text");
  assertObject(options as unknown, "options");
  const { validateStream = true } = options;
  assertBoolean(validateStream, "options.validateStream");
  const stream = validateStream ? (options.stream ?? process.stdout) : undefined;
  if (stream !== undefined && !isStream(stream))
    throw new ERR_INVALID_ARG_TYPE("stream", ["ReadableStream", "WritableStream", "Stream"], stream);

  const styles = (Array.isArray(format) ? format : [format]).filter((name) => name !== "none").map(codesOf);
  if (stream && !shouldColorize(stream)) return text;
  let [start, body, end] = ["", text, ""];
  for (const [openCode, closeCode] of styles) {
    const [open, close] = [`\x1b[${openCode}m`, `\x1b[${closeCode}m`];
    // Where a nested style ends, this one resumes. Bold and dim do not replace each other, so their reset stays.
    const resume = closeCode === RESET_INTENSITY ? close + open : open;
    body = body.replaceAll(close, (_, at: number) => (at + close.length < body.length ? resume : close));
    [start, end] = [start + open, close + end];
  }
  return start + body + end;
}
