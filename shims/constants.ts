// The deprecated flat list of every module's constants.

import crypto from "crypto";
import { constants as fs } from "internal/fs/constants";
import { constants as os } from "internal/os/constants";

export default Object.freeze({
  ...os.dlopen,
  ...os.errno,
  ...os.priority,
  ...os.signals,
  ...fs,
  ...Reflect.get(crypto, "constants"),
});
