import inspector from "inspector";

class Session extends inspector.Session {
  override async post(...request: unknown[]): Promise<unknown> {
    return super.post(...request);
  }
}

export default { ...inspector, Session };
