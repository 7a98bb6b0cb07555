import { installIntl } from "internal/intl/namespace";

installIntl(globalThis);
