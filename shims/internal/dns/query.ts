// One question to the servers that a program chose, over the sandbox's own network and so under its policy.

import { type Answer, decodeAnswers, encodeQuery } from "binding:dns";
import * as net from "binding:net";
import * as pipes from "binding:pipes";
import { asBuffer, Buffer } from "internal/buffer";
import { randomBytes } from "internal/crypto/random";
import { EAGAIN, EPERM } from "internal/errno";
import { deferCompletion, Watcher } from "internal/loop";
import { isIP } from "internal/net/address";
import { allowFlag } from "internal/net/errors";
import { Socket } from "internal/net/socket";
import { clearTimeout, setTimeout } from "internal/timers";

export interface Server {
  ip: string;
  port: number;
}

export interface Route {
  servers: Server[];
  /** The address to send from, by family. */
  sources: Record<number, string>;
  /** Of the first round through the servers. It doubles with each, up to `maxTimeout`. */
  timeout: number;
  maxTimeout: number;
  tries: number;
}

export interface Failure {
  code: string;
  explanation?: string;
}

type Stop = () => void;
type OnReply = (reply: Buffer | Failure) => void;

const HEADER_LENGTH = 12;
const IS_REPLY = 0x8000;
const IS_TRUNCATED = 0x0200;
const RESPONSE_CODES = [undefined, "EFORMERR", "ESERVFAIL", "ENOTFOUND", "ENOTIMP", "EREFUSED"];
/** Another try, or another server, may do better. */
const PASSING_FAILURES = ["ETIMEOUT", "ECONNREFUSED", "ESERVFAIL", "ENOTIMP", "EREFUSED", "EPERM"];

export const formatServer = ({ ip, port }: Server): string => `${isIP(ip) === 6 ? `[${ip}]` : ip}:${port}`;

function failureOf(status: number | undefined, server: Server): Failure {
  if (status !== EPERM) return { code: "ECONNREFUSED" };
  return {
    code: "EPERM",
    explanation: `: the sandbox may not ask its server without ${allowFlag(formatServer(server))}`,
  };
}

/** A message with another id or question is stale or forged. */
function isReplyTo(query: Buffer, message: Buffer): boolean {
  const questionOf = (bytes: Buffer): string => bytes.toString("latin1", HEADER_LENGTH, query.length);
  return (
    message.length >= query.length &&
    message.readUInt16BE(0) === query.readUInt16BE(0) &&
    (message.readUInt16BE(2) & IS_REPLY) !== 0 &&
    questionOf(message).toLowerCase() === questionOf(query).toLowerCase()
  );
}

function askOverUdp(query: Buffer, server: Server, source: string, onReply: OnReply): Stop {
  const fd = net.bindDatagrams(source, 0, false);
  let status = fd < 0 ? fd : net.connectDatagrams(fd, server.ip, server.port);
  if (status >= 0) status = net.sendDatagram(fd, undefined, undefined, query);
  if (status < 0) {
    if (fd >= 0) pipes.close(fd);
    deferCompletion(() => onReply(failureOf(status, server)), "QUERYWRAP");
    return () => {};
  }
  const watcher = new Watcher(fd, "QueryReqWrap");
  const receive = (): void => {
    watcher.whenReadable(receive);
    const got = net.receiveDatagram(fd);
    if (typeof got === "number") return void (got === EAGAIN || onReply(failureOf(got, server)));
    if (isReplyTo(query, asBuffer(got[0]))) onReply(asBuffer(got[0]));
  };
  watcher.whenReadable(receive);
  return () => {
    watcher.close();
    pipes.close(fd);
  };
}

/** Each message follows its length. */
function askOverTcp(query: Buffer, server: Server, onReply: OnReply): Stop {
  const socket = new Socket().connect({ host: server.ip, port: server.port });
  let received = Buffer.alloc(0);
  socket.on("data", (chunk: Buffer) => {
    received = Buffer.concat([received, chunk]);
    if (received.length < 2 || received.length < 2 + received.readUInt16BE(0)) return;
    onReply(isReplyTo(query, received.subarray(2)) ? received.subarray(2) : { code: "EBADRESP" });
  });
  socket.on("error", (error: { errno?: number }) => onReply(failureOf(error.errno, server)));
  socket.on("end", () => onReply({ code: "ECONNREFUSED" }));
  socket.write(Buffer.concat([Uint8Array.of(query.length >> 8, query.length), query]));
  return () => void socket.destroy();
}

function interpret(query: Buffer, reply: Buffer): Answer[] | Failure {
  const status = reply.readUInt16BE(2) & 0xf;
  return (status === 0 && decodeAnswers(reply, query.length)) || { code: RESPONSE_CODES[status] ?? "EBADRESP" };
}

/** Never calls back at once, nor after the function that it returns has been called. */
export function ask(name: string, type: number, route: Route, done: (outcome: Answer[] | Failure) => void): Stop {
  const { servers, sources, timeout, maxTimeout, tries } = route;
  const encoded = encodeQuery((randomBytes(2) as Buffer).readUInt16BE(0), name, type);
  let stopCurrent: Stop | undefined;
  const stop = (): void => {
    stopCurrent?.();
    stopCurrent = undefined;
  };
  const attempt = (query: Buffer, count: number, isOverTcp: boolean): void => {
    const server = servers[count % servers.length];
    const onReply: OnReply = (reply) => {
      if (stopCurrent !== stopThis) return;
      stop();
      if (!("code" in reply) && !isOverTcp && reply.readUInt16BE(2) & IS_TRUNCATED) return attempt(query, count, true);
      const outcome = "code" in reply ? reply : interpret(query, reply);
      const mayRetry = "code" in outcome && PASSING_FAILURES.includes(outcome.code);
      if (mayRetry && count + 1 < tries * servers.length) attempt(query, count + 1, false);
      else done(outcome);
    };
    const patience = Math.min(timeout * 2 ** Math.floor(count / servers.length), maxTimeout);
    const timer = setTimeout(() => onReply({ code: "ETIMEOUT" }), patience);
    const hangUp = isOverTcp
      ? askOverTcp(query, server, onReply)
      : askOverUdp(query, server, sources[isIP(server.ip)], onReply);
    const stopThis = (stopCurrent = () => {
      clearTimeout(timer);
      hangUp();
    });
  };
  if (encoded && servers.length > 0) {
    attempt(asBuffer(encoded), 0, false);
  } else {
    stopCurrent = () => {};
    deferCompletion(() => stopCurrent && done({ code: encoded ? "ENOSERVER" : "EBADNAME" }), "QUERYWRAP");
  }
  return stop;
}
