import { IncomingMessage } from "internal/http/incoming";

export default { IncomingMessage };
