// The sandbox as a machine: Linux on x64, with one user and the sandbox's budgets as its hardware.

import * as kernel from "binding:kernel";
import { Buffer } from "internal/buffer";
import { EACCES, errnoMessage, errnoName } from "internal/errno";
import { constants } from "internal/os/constants";
import { process } from "internal/process/object";
import { userMethods } from "internal/process/user";
import { SystemError } from "internal/system_error";
import { assertInt32 } from "internal/validate";

const HOME = "/home/user";

/** All processes share the cores equally, so a priority is only remembered. */
const priorities = new Map<number, number>();

function failure(errno: number, syscall: string): Error {
  return new SystemError("ERR_SYSTEM_ERROR", "A system error occurred", {
    errno,
    code: errnoName(errno),
    message: errnoMessage(errno),
    syscall,
  });
}

function livePid(pid: number, syscall: string): number {
  const status = pid === 0 ? 0 : kernel.kill(pid < 0 ? 2 ** 31 - 1 : pid, 0);
  if (status < 0) throw failure(status, syscall);
  return pid || kernel.pid();
}

function getPriority(pid: unknown = 0): number {
  assertInt32(pid, "pid");
  return priorities.get(livePid(pid, "uv_os_getpriority")) ?? 0;
}

function setPriority(first: unknown, second?: unknown): void {
  const [pid, priority] = second === undefined ? [0, first] : [first, second];
  assertInt32(pid, "pid");
  assertInt32(priority, "priority", -20, 19);
  const target = livePid(pid, "uv_os_setpriority");
  // Only root may raise one.
  if (priority < getPriority(target)) throw failure(EACCES, "uv_os_setpriority");
  priorities.set(target, priority);
}

function cpus(): object[] {
  const [count, , , busyNanoseconds] = kernel.resources();
  const user = Math.round(busyNanoseconds / 1e6 / count);
  const idle = Math.max(Math.round(kernel.now()) - user, 0);
  return Array.from({ length: count }, () => ({
    model: "WebAssembly",
    speed: 0,
    times: { user, nice: 0, sys: 0, idle, irq: 0 },
  }));
}

function networkInterfaces(): object {
  const shared = { mac: "00:00:00:00:00:00", internal: true };
  return {
    lo: [
      { address: "127.0.0.1", netmask: "255.0.0.0", family: "IPv4", ...shared, cidr: "127.0.0.1/8" },
      {
        address: "::1",
        netmask: "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff",
        family: "IPv6",
        ...shared,
        cidr: "::1/128",
        scopeid: 0,
      },
    ],
  };
}

function userInfo(options?: { encoding?: string }): object {
  const encoding = options?.encoding;
  const [username, homedir, shell] = ["user", HOME, "/bin/sh"].map((text) =>
    encoding === "buffer"
      ? Buffer.from(text)
      : Buffer.from(text).toString(Buffer.isEncoding(encoding) ? encoding : "utf8"),
  );
  return { __proto__: null, uid: userMethods.getuid(), gid: userMethods.getgid(), username, homedir, shell };
}

/** Each of these also stands for its result, as in `${os.tmpdir}`. */
const facts = {
  arch: () => "x64",
  availableParallelism: () => kernel.resources()[0],
  endianness: () => "LE",
  freemem: () => Math.max(kernel.resources()[1] - kernel.resources()[2], 0),
  homedir: () => process.env.HOME ?? HOME,
  hostname: () => "nodecell",
  machine: () => "x86_64",
  platform: () => "linux",
  release: () => "6.1.0",
  tmpdir: () => (process.env.TMPDIR || process.env.TMP || process.env.TEMP || "/tmp").replace(/(?<=.)\/$/, ""),
  totalmem: () => kernel.resources()[1],
  type: () => "Linux",
  uptime: () => kernel.now() / 1000,
  version: () => "#1 nodecell",
};
for (const fact of Object.values(facts)) Object.assign(fact, { [Symbol.toPrimitive]: () => fact() });

const fixed = (value: unknown): PropertyDescriptor => ({ value, enumerable: true, configurable: true });
const functions = { ...facts, cpus, getPriority, loadavg: () => [0, 0, 0], networkInterfaces, setPriority, userInfo };

export default Object.defineProperties(functions, {
  constants: fixed(constants),
  EOL: fixed("\n"),
  devNull: fixed("/dev/null"),
});
