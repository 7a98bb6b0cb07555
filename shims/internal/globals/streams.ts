import { defineGlobals } from "internal/define";
import webStreams from "stream/web";

defineGlobals(webStreams);
