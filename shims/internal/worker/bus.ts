// What reaches threads that hold no port to each other, passed from parent to child and back:
// broadcasts, `postMessageToThread`, and changes to a shared environment.

import { onAnyVariableChange } from "internal/process/env";
import { process } from "internal/process/object";
import { deserializeMessage, type Message, serializeMessage } from "internal/serializer/message";
import { clearTimeout, setTimeout } from "internal/timers";
import { assertNumber } from "internal/validate";
import type { Endpoint } from "internal/worker/endpoint";
import { messagingErrors } from "internal/worker/errors";
import { thread } from "internal/worker/identity";
import { Receiver } from "internal/worker/receiver";

type Outcome = "delivered" | "failed" | "errored";

type Notice =
  | { kind: "broadcast"; name: string; value: unknown }
  | { kind: "joined"; threadId: number }
  | { kind: "letter"; from: number; to: number; serial: number; value: unknown }
  | { kind: "receipt"; to: number; serial: number; outcome: Outcome }
  | { kind: "variable"; name: string; value: string | undefined };

/** The connection to this thread's parent, or to one of its workers. */
class Neighbour {
  readonly receiver: Receiver;
  readonly sharesEnvironment: boolean;
  /** A worker's own id and those of its descendants. The parent has none. */
  readonly threadIds: Set<number> | undefined;

  constructor(endpoint: Endpoint, workerId: number | undefined, sharesEnvironment: boolean) {
    this.sharesEnvironment = sharesEnvironment;
    this.threadIds = workerId === undefined ? undefined : new Set([workerId]);
    this.receiver = new Receiver(endpoint, {
      onMessage: (message) => handle(message, this),
      onClose: () => neighbours.delete(this),
    });
    this.receiver.isStarted = true;
  }

  send(message: Message): void {
    this.receiver.endpoint?.send(message);
  }
}

const neighbours = new Set<Neighbour>();
const parent = (): Neighbour | undefined => [...neighbours].find((neighbour) => neighbour.threadIds === undefined);

/** The ends of this thread's `BroadcastChannel`s, by name. */
export const subscribers = new Map<string, Set<Endpoint>>();

/** `workerId` is `undefined` for the connection to the parent. Returns what delivers all that it has sent. */
export function joinBus(endpoint: Endpoint, workerId: number | undefined, sharesEnvironment: boolean): () => void {
  if (workerId !== undefined) parent()?.send(serializeMessage({ kind: "joined", threadId: workerId }));
  const neighbour = new Neighbour(endpoint, workerId, sharesEnvironment);
  neighbours.add(neighbour);
  if (sharesEnvironment) onAnyVariableChange(shareVariable);
  return () => neighbour.receiver.drain();
}

export function drainBus(): void {
  for (const { receiver } of neighbours) receiver.drain();
}

let variableSource: Neighbour | undefined;

function shareVariable(name: string, value: string | undefined): void {
  for (const neighbour of neighbours) {
    if (neighbour.sharesEnvironment && neighbour !== variableSource)
      neighbour.send(serializeMessage({ kind: "variable", name, value }));
  }
}

export function broadcast(name: string, value: unknown, source: Endpoint | Neighbour): void {
  const message = serializeMessage(value);
  for (const endpoint of subscribers.get(name) ?? []) if (endpoint !== source) endpoint.accept(message);
  const others = [...neighbours].filter((neighbour) => neighbour !== source);
  const notice = others.length > 0 ? serializeMessage({ kind: "broadcast", name, value }) : undefined;
  for (const neighbour of others) neighbour.send(notice!);
}

const receipts = new Map<number, (outcome: Outcome) => void>();
let lastSerial = 0;

function routeTo(threadId: number): Neighbour | undefined {
  return [...neighbours].find((neighbour) => neighbour.threadIds?.has(threadId)) ?? parent();
}

function deliverLetter({ from, value }: Notice & { kind: "letter" }): Outcome {
  try {
    return process.emit("workerMessage", value, from) ? "delivered" : "failed";
  } catch {
    return "errored";
  }
}

function handle(message: Message, source: Neighbour): void {
  const { value, transferred } = deserializeMessage(message);
  const notice = value as Notice;
  if (notice.kind === "broadcast") return broadcast(notice.name, notice.value, source);
  if (notice.kind === "joined") {
    source.threadIds?.add(notice.threadId);
    return parent()?.send(message);
  }
  if (notice.kind === "variable") {
    variableSource = source;
    if (notice.value === undefined) delete process.env[notice.name];
    else process.env[notice.name] = notice.value;
    variableSource = undefined;
    return;
  }
  const next = notice.to === thread.threadId ? undefined : routeTo(notice.to);
  if (next !== undefined && next !== source) return next.send(serializeMessage(notice, transferred));
  if (notice.kind === "receipt")
    return notice.to === thread.threadId ? receipts.get(notice.serial)?.(notice.outcome) : undefined;
  const outcome = notice.to === thread.threadId ? deliverLetter(notice) : "failed";
  source.send(serializeMessage({ kind: "receipt", to: notice.from, serial: notice.serial, outcome }));
}

export async function postMessageToThread(
  threadId: number,
  value?: unknown,
  transferList?: unknown[] | number,
  timeout?: unknown,
): Promise<void> {
  if (typeof transferList === "number" && timeout === undefined) [transferList, timeout] = [undefined, transferList];
  if (timeout !== undefined) assertNumber(timeout, "timeout", 0);
  if (threadId === thread.threadId) throw new messagingErrors.sameThread();
  const next = routeTo(threadId);
  if (next === undefined) throw new messagingErrors.failed();
  const serial = ++lastSerial;
  next.send(
    serializeMessage(
      { kind: "letter", from: thread.threadId, to: threadId, serial, value },
      transferList as unknown[] | undefined,
    ),
  );
  const outcome = await new Promise<Outcome | "timeout">((resolve) => {
    const timer = timeout === undefined ? undefined : setTimeout(() => resolve("timeout"), timeout);
    receipts.set(serial, (answer) => {
      clearTimeout(timer);
      resolve(answer);
    });
  });
  receipts.delete(serial);
  if (outcome !== "delivered") throw new messagingErrors[outcome]();
}
