import { type Channel, channel } from "internal/diagnostics/channel";

const EVENTS = ["created", "start", "finish", "error", "close", "bodyChunkSent", "bodySent"] as const;
type StreamEvent = (typeof EVENTS)[number];

const [client, server] = ["client", "server"].map(
  (side) =>
    Object.fromEntries(EVENTS.map((event) => [event, channel(`http2.${side}.stream.${event}`)])) as Record<
      StreamEvent,
      Channel
    >,
);

export function publish(isServer: boolean, event: StreamEvent, message: object): void {
  const target = (isServer ? server : client)[event];
  if (target.hasSubscribers) target.publish(message);
}
