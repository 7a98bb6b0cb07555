import { diffMessage, generatedMessage, hasDiff } from "internal/assert/messages";
import { defineHidden } from "internal/define";
import { captureStack } from "internal/util/call_sites";
import { inspect, type InspectOptions } from "internal/util/inspect";
import { assertObject } from "internal/validate";

export interface AssertionOptions {
  message?: unknown;
  actual?: unknown;
  expected?: unknown;
  operator?: string;
  /** The stack starts at this function's caller. */
  stackStartFn?: Function;
  stackStartFunction?: Function;
  diff?: "simple" | "full";
}

const MOST_LINES = 10;
const LONGEST_STRING = 512;

function abridged(value: unknown): unknown {
  if (typeof value !== "string") return value;
  const lines = value.split("\n", MOST_LINES + 1);
  if (lines.length > MOST_LINES) return `${lines.slice(0, MOST_LINES).join("\n")}\n...`;
  return value.length > LONGEST_STRING ? `${value.slice(LONGEST_STRING)}...` : value;
}

function messageFor({ message, actual, expected, operator, diff }: AssertionOptions): string {
  const mismatch = { actual, expected, operator, isFull: diff === "full" };
  if (message === undefined || message === null) return generatedMessage(mismatch);
  return hasDiff(operator) ? diffMessage(mismatch, String(message)) : String(message);
}

export class AssertionError extends Error {
  declare generatedMessage: boolean;
  declare code: string;
  declare actual: unknown;
  declare expected: unknown;
  declare operator: string | undefined;

  constructor(options: AssertionOptions) {
    assertObject(options as unknown, "options");
    super(messageFor(options));
    const { actual, expected, operator, diff = "simple" } = options;
    this.generatedMessage = !options.message;
    // The code belongs in the stack's heading, but not in the name.
    defineHidden(this, { name: "AssertionError [ERR_ASSERTION]" });
    captureStack(this, options.stackStartFn ?? options.stackStartFunction ?? new.target);
    void this.stack;
    Object.assign(this, { name: "AssertionError", code: "ERR_ASSERTION", actual, expected, operator, diff });
  }

  override toString(): string {
    return `${this.name} [${this.code}]: ${this.message}`;
  }

  /** The message already shows the two values, so here they are kept short. */
  [inspect.custom](_depth: number, options: InspectOptions): string {
    const { actual, expected } = this;
    Object.assign(this, { actual: abridged(actual), expected: abridged(expected) });
    try {
      return inspect(this, { ...options, customInspect: false, depth: 0 });
    } finally {
      Object.assign(this, { actual, expected });
    }
  }
}
