import { process } from "internal/process/object";

export interface MaybeTerminal {
  isTTY?: boolean;
  getColorDepth?(): number;
}

/** Whether text for this stream should have colours. */
export function shouldColorize(stream: MaybeTerminal | undefined): boolean {
  const forced = process.env.FORCE_COLOR;
  if (forced !== undefined) return ["", "1", "2", "3", "true"].includes(forced);
  return Boolean(stream?.isTTY) && (typeof stream?.getColorDepth !== "function" || stream.getColorDepth() > 2);
}
