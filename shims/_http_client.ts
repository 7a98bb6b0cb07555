import { ClientRequest } from "internal/http/client";

export default { ClientRequest };
