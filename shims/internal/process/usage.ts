// What the process has used of the sandbox's budgets.

import { heapUsed } from "binding:engine";
import * as kernel from "binding:kernel";
import { ERR_INVALID_ARG_VALUE_RANGE } from "internal/errors";
import { assertNumber, assertObject } from "internal/validate";

interface CpuUsage {
  user: number;
  system: number;
}

const cpuMicroseconds = (): number => Math.floor(kernel.resources()[3] / 1e3);

export function cpuUsage(since?: unknown): CpuUsage {
  const usage = { user: cpuMicroseconds(), system: 0 };
  if (!since) return usage;
  assertObject(since, "prevValue");
  for (const key of ["user", "system"] as const) {
    const earlier = since[key];
    assertNumber(earlier, `prevValue.${key}`);
    if (!(earlier >= 0 && earlier <= Number.MAX_SAFE_INTEGER))
      throw new ERR_INVALID_ARG_VALUE_RANGE(`prevValue.${key}`, earlier);
    usage[key] -= earlier;
  }
  return usage;
}

/** The heap, buffers and all else share one linear memory, which never shrinks. */
export function memoryUsage(): Record<string, number> {
  const size = kernel.memorySize();
  return { rss: size, heapTotal: size, heapUsed: heapUsed(), external: 0, arrayBuffers: 0 };
}

memoryUsage.rss = (): number => kernel.memorySize();

export function constrainedMemory(): number {
  return kernel.resources()[1];
}

export function availableMemory(): number {
  const [, limit, used] = kernel.resources();
  return Math.max(limit - used, 0);
}

/** Counters that a sandbox does not have. Node reports 0 for those that a platform lacks. */
const ABSENT_COUNTERS = `sharedMemorySize unsharedDataSize unsharedStackSize minorPageFault majorPageFault swappedOut
  fsRead fsWrite ipcSent ipcReceived signalsCount voluntaryContextSwitches involuntaryContextSwitches`.split(/\s+/);

export function resourceUsage(): Record<string, number> {
  return {
    userCPUTime: cpuMicroseconds(),
    systemCPUTime: 0,
    maxRSS: kernel.memorySize() / 1024,
    ...Object.fromEntries(ABSENT_COUNTERS.map((name) => [name, 0])),
  };
}
