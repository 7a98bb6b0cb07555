// Deprecated. Node's TLS needed it to run over any duplex stream, which ours does directly.

import { ERR_FEATURE_UNAVAILABLE_ON_PLATFORM } from "internal/errors";

export default class JSStreamSocket {
  constructor() {
    throw new ERR_FEATURE_UNAVAILABLE_ON_PLATFORM("_stream_wrap");
  }
}
