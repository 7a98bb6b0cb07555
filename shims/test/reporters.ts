import { ERR_FEATURE_UNAVAILABLE_ON_PLATFORM } from "internal/errors";
import { junit } from "internal/test/reporters/junit";
import { tap } from "internal/test/reporters/tap";
import { dot, spec } from "internal/test/reporters/text";

function lcov(): never {
  throw new ERR_FEATURE_UNAVAILABLE_ON_PLATFORM("test coverage");
}

export default { dot, junit, spec, tap, lcov };
