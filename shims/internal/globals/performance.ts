import { defineGlobals, defineReplaceable } from "internal/define";
import { performance } from "internal/perf/performance";
import { Navigator, navigator } from "internal/web/navigator";
import { classes } from "perf_hooks";

defineGlobals({ ...classes, Navigator });
defineReplaceable("performance", performance, { enumerable: true });
defineReplaceable("navigator", navigator, { enumerable: true });
