import * as checks from "internal/util/types";

export default Object.fromEntries(Object.entries(checks).filter(([name]) => name.startsWith("is")));
