import { onFirstLoad } from "internal/modules/builtin";
import { warnDeprecated } from "internal/util/deprecate";

onFirstLoad.set("sys", () => warnDeprecated("sys is deprecated. Use `node:util` instead.", "DEP0025"));

export { default } from "util";
