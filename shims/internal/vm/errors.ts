import { defineError } from "internal/errors";

export const ERR_SCRIPT_EXECUTION_TIMEOUT = defineError(
  "ERR_SCRIPT_EXECUTION_TIMEOUT",
  Error,
  (timeout: number) => `Script execution timed out after ${timeout}ms`,
);
export const ERR_SCRIPT_EXECUTION_INTERRUPTED = defineError(
  "ERR_SCRIPT_EXECUTION_INTERRUPTED",
  Error,
  "Script execution was interrupted by `SIGINT`",
);
export const ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING = defineError(
  "ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING",
  TypeError,
  "A dynamic import callback was not specified.",
);
export const ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING_FLAG = defineError(
  "ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING_FLAG",
  TypeError,
  "A dynamic import callback was invoked without --experimental-vm-modules",
);
export const ERR_VM_MODULE_ALREADY_LINKED = defineError(
  "ERR_VM_MODULE_ALREADY_LINKED",
  Error,
  "Module has already been linked",
);
export const ERR_VM_MODULE_CACHED_DATA_REJECTED = defineError(
  "ERR_VM_MODULE_CACHED_DATA_REJECTED",
  Error,
  "cachedData buffer was rejected",
);
export const ERR_VM_MODULE_CANNOT_CREATE_CACHED_DATA = defineError(
  "ERR_VM_MODULE_CANNOT_CREATE_CACHED_DATA",
  Error,
  "Cached data cannot be created for a module which has been evaluated",
);
export const ERR_VM_MODULE_DIFFERENT_CONTEXT = defineError(
  "ERR_VM_MODULE_DIFFERENT_CONTEXT",
  Error,
  "Linked modules must use the same context",
);
export const ERR_VM_MODULE_LINK_FAILURE = defineError(
  "ERR_VM_MODULE_LINK_FAILURE",
  Error,
  (message: string) => message,
);
export const ERR_VM_MODULE_NOT_MODULE = defineError(
  "ERR_VM_MODULE_NOT_MODULE",
  Error,
  "Provided module is not an instance of Module",
);
export const ERR_VM_MODULE_STATUS = defineError(
  "ERR_VM_MODULE_STATUS",
  Error,
  (rule: string) => `Module status ${rule}`,
);
export const ERR_MODULE_LINK_MISMATCH = defineError(
  "ERR_MODULE_LINK_MISMATCH",
  TypeError,
  (expected: number, given: number) => `Expected ${expected} modules, one for each request, but got ${given}`,
);
