// There is no inspector. The module loads and says that none is active, since many packages only ask that.

import globalConsole from "console";
import { defineError } from "internal/errors";
import { EventEmitter } from "internal/events/emitter";
import { unavailableFunctions } from "internal/unavailable";

const ERR_INSPECTOR_NOT_AVAILABLE = defineError("ERR_INSPECTOR_NOT_AVAILABLE", Error, "Inspector is not available");
const ERR_INSPECTOR_NOT_ACTIVE = defineError("ERR_INSPECTOR_NOT_ACTIVE", Error, "Inspector is not active");
const ERR_INSPECTOR_NOT_CONNECTED = defineError("ERR_INSPECTOR_NOT_CONNECTED", Error, "Session is not connected");

class Session extends EventEmitter {
  connect(): void {
    throw new ERR_INSPECTOR_NOT_AVAILABLE();
  }

  connectToMainThread(): void {
    throw new ERR_INSPECTOR_NOT_AVAILABLE();
  }

  post(..._request: unknown[]): unknown {
    throw new ERR_INSPECTOR_NOT_CONNECTED();
  }

  disconnect(): void {}
}

export default {
  open(): never {
    throw new ERR_INSPECTOR_NOT_AVAILABLE();
  },
  close(): void {},
  url: (): undefined => undefined,
  waitForDebugger(): never {
    throw new ERR_INSPECTOR_NOT_ACTIVE();
  },
  /** It prints only to a connected inspector. */
  console: Object.fromEntries(Object.keys(globalConsole).map((name) => [name, (): void => {}])),
  Session,
  Network: unavailableFunctions("inspector.Network", [
    "requestWillBeSent",
    "responseReceived",
    "loadingFinished",
    "loadingFailed",
    "dataSent",
    "dataReceived",
  ]),
};
