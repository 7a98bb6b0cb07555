// The sandbox's one user, who cannot become another.

import { EPERM } from "internal/errno";
import { defineError, ERR_INVALID_ARG_TYPE, systemError } from "internal/errors";
import { assertArray, assertUint32 } from "internal/validate";

const ID = 1000;
const NAME = "user";

const ERR_UNKNOWN_CREDENTIAL = defineError(
  "ERR_UNKNOWN_CREDENTIAL",
  Error,
  (kind: string, id: string) => `${kind} identifier does not exist: ${id}`,
);

function assertId(id: unknown, name: string): asserts id is number | string {
  if (typeof id === "number") assertUint32(id, name);
  else if (typeof id !== "string") throw new ERR_INVALID_ARG_TYPE(name, ["number", "string"], id);
}

function assertKnown(id: number | string, kind: string): void {
  if (typeof id === "string" && id !== NAME && id !== "root") throw new ERR_UNKNOWN_CREDENTIAL(kind, id);
}

function refusal(syscall: string): Error {
  return Object.assign(systemError(EPERM, { syscall }), { message: "EPERM, Operation not permitted" });
}

function setter(syscall: string, kind: string): (id: unknown) => void {
  return (id) => {
    assertId(id, "id");
    assertKnown(id, kind);
    if (id !== ID && id !== NAME) throw refusal(syscall);
  };
}

export const isOwnId = (id: number): boolean => id === ID;

export const userMethods = {
  getuid: (): number => ID,
  geteuid: (): number => ID,
  getgid: (): number => ID,
  getegid: (): number => ID,
  getgroups: (): number[] => [ID],
  setuid: setter("setuid", "User"),
  seteuid: setter("seteuid", "User"),
  setgid: setter("setgid", "Group"),
  setegid: setter("setegid", "Group"),

  setgroups(groups: unknown): never {
    assertArray(groups, "groups");
    for (const [index, group] of groups.entries()) assertId(group, `groups[${index}]`);
    for (const group of groups) assertKnown(group as number | string, "Group");
    throw refusal("setgroups");
  },

  initgroups(user: unknown, extraGroup: unknown): never {
    assertId(user, "user");
    assertId(extraGroup, "extraGroup");
    assertKnown(extraGroup, "Group");
    throw refusal("initgroups");
  },
};
