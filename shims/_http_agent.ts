import { Agent, shared } from "internal/http/agent";

export default { Agent, globalAgent: shared.globalAgent };
