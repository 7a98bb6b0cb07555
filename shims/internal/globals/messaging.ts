import { defineGlobals } from "internal/define";
import { BroadcastChannel } from "internal/worker/broadcast";
import { MessageChannel, MessagePort } from "internal/worker/port";

defineGlobals({ BroadcastChannel, MessageChannel, MessagePort });
