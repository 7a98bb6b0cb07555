// `util.debuglog`: logging that `NODE_DEBUG` switches on.

import { process } from "internal/process/object";
import { shouldColorize } from "internal/util/colorize";
import { formatValues } from "internal/util/format";
import { inspect } from "internal/util/inspect";
import { emitWarning } from "internal/warnings";

type Logger = (...values: unknown[]) => void;

function isSelected(section: string): boolean {
  const patterns = process.env.NODE_DEBUG?.split(",").map((name) => name.split("*").map(RegExp.escape).join(".*"));
  return patterns !== undefined && new RegExp(`^(?:${patterns.join("|")})$`, "i").test(section);
}

function writerFor(section: string): Logger {
  if (section === "HTTP" || section === "HTTP2") {
    emitWarning(
      `Setting the NODE_DEBUG environment variable to '${section.toLowerCase()}' can expose sensitive data ` +
        "(such as passwords, tokens and authentication headers) in the resulting log.",
    );
  }
  return (...values) => {
    const options = { colors: shouldColorize(process.stderr) };
    process.stderr.write(`${section} ${inspect(process.pid, options)}: ${formatValues(values, options)}\n`);
  };
}

export function debuglog(name: string, onFirstUse?: (logger: Logger) => void): Logger & { readonly enabled: boolean } {
  let enabled: boolean | undefined;
  let write: Logger | undefined;
  const isEnabled = (): boolean => (enabled ??= isSelected(name));
  const withFlag = (logger: Logger) =>
    Object.defineProperty(logger, "enabled", { get: isEnabled, enumerable: true, configurable: true }) as Logger & {
      enabled: boolean;
    };
  return withFlag((...values) => {
    if (!write) {
      write = withFlag(isEnabled() ? writerFor(name.toUpperCase()) : () => {});
      if (typeof onFirstUse === "function") onFirstUse(write);
    }
    write(...values);
  });
}
