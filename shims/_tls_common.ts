import { createSecureContext, SecureContext } from "internal/tls/context";

export default { createSecureContext, SecureContext };
