import { defineError } from "internal/errors";

const ERR_NOT_IN_SINGLE_EXECUTABLE_APPLICATION = defineError(
  "ERR_NOT_IN_SINGLE_EXECUTABLE_APPLICATION",
  Error,
  "Operation cannot be invoked when not in a single-executable application",
);

function refuse(): never {
  throw new ERR_NOT_IN_SINGLE_EXECUTABLE_APPLICATION();
}

export default {
  isSea: (): boolean => false,
  getAsset: refuse,
  getRawAsset: refuse,
  getAssetAsBlob: refuse,
  getAssetKeys: refuse,
};
