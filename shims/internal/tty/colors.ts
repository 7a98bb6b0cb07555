// How many bits of colour a terminal shows, judged from the environment.

import { process } from "internal/process/object";
import { assertInteger } from "internal/validate";

type Environment = Record<string, string | undefined>;

const FORCED: Record<string, number> = { "": 4, 1: 4, true: 4, 2: 8, 3: 24 };
const CI_DEPTHS = {
  APPVEYOR: 8,
  BUILDKITE: 8,
  CIRCLECI: 24,
  DRONE: 8,
  GITEA_ACTIONS: 24,
  GITHUB_ACTIONS: 24,
  GITLAB_CI: 8,
  TRAVIS: 8,
};
const SIXTEEN_COLORS =
  /ansi|color|linux|direct|^(?:con\d*x\d|rxvt|screen|xterm|vt100|vt220)|^(?:eterm|cons25|console|cygwin|dtterm|gnome|hurd|jfbterm|konsole|kterm|mlterm|putty|st)$/;

export function getColorDepth(env: Environment = process.env): number {
  if (env.FORCE_COLOR !== undefined) return Object.hasOwn(FORCED, env.FORCE_COLOR) ? FORCED[env.FORCE_COLOR] : 1;
  if (env.NODE_DISABLE_COLORS || env.NO_COLOR || env.TERM === "dumb") return 1;
  if (env.TMUX) return 24;
  if ("TF_BUILD" in env && "AGENT_NAME" in env) return 4;
  if ("CI" in env)
    return Object.entries(CI_DEPTHS).find(([name]) => name in env)?.[1] ?? (env.CI_NAME === "codeship" ? 8 : 1);
  if (env.TEAMCITY_VERSION !== undefined) return /^(?:9\.0*[1-9]\d*|\d{2,})\./.test(env.TEAMCITY_VERSION) ? 4 : 1;
  if (env.TERM_PROGRAM === "iTerm.app") return /^(?:[0-2]\.|$)/.test(env.TERM_PROGRAM_VERSION ?? "") ? 8 : 24;
  if (env.TERM_PROGRAM === "HyperTerm" || env.TERM_PROGRAM === "MacTerm") return 24;
  if (env.TERM_PROGRAM === "Apple_Terminal") return 8;
  if (env.COLORTERM === "truecolor" || env.COLORTERM === "24bit") return 24;
  const term = env.TERM?.toLowerCase() ?? "";
  if (/truecolor|^(?:mosh|rxvt-unicode-24bit|terminator|xterm-kitty)$/.test(term)) return 24;
  if (term.startsWith("xterm-256")) return 8;
  return SIXTEEN_COLORS.test(term) || env.COLORTERM ? 4 : 1;
}

export function hasColors(count?: unknown, env?: Environment): boolean {
  if (env === undefined && (count === undefined || (typeof count === "object" && count !== null))) {
    return 2 ** getColorDepth(count as Environment | undefined) >= 16;
  }
  assertInteger(count, "count", 2);
  return 2 ** getColorDepth(env) >= count;
}
