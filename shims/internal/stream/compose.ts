// `stream.compose`: a pipeline seen from outside as one duplex.

import { AbortError, ERR_INVALID_ARG_VALUE, ERR_MISSING_ARGS } from "internal/errors";
import { Duplex } from "internal/stream/duplex";
import { duplexFrom, forwardReads, forwardWrites, Latch } from "internal/stream/duplex_from";
import { finished } from "internal/stream/finished";
import { destroyAny } from "internal/stream/lifecycle";
import { runPipeline } from "internal/stream/pipeline";
import * as probe from "internal/stream/probe";
import type { Readable } from "internal/stream/readable";
import type { Writable } from "internal/stream/writable";
import { forwardToWebWriter, pullFromWebReader } from "internal/webstream/from_web";
import type { ReadableStream } from "internal/webstream/readable";
import type { WritableStream } from "internal/webstream/writable";

const canRead = (stage: unknown): boolean =>
  !!probe.isReadable(stage) || probe.isWebReadable(stage) || probe.isWebPair(stage);
const canWrite = (stage: unknown): boolean =>
  !!probe.isWritable(stage) || probe.isWebWritable(stage) || probe.isWebPair(stage);
const sideOf = (stage: unknown, side: "readable" | "writable"): unknown =>
  probe.isWebPair(stage) ? (stage as Record<string, unknown>)[side] : stage;

export function compose(...given: unknown[]): Duplex {
  if (given.length === 0) throw new ERR_MISSING_ARGS("streams");
  if (given.length === 1) return duplexFrom(given[0]);
  const last = given.length - 1;
  const stages = given.map((stage, index) =>
    typeof stage === "function" && index % last === 0 ? duplexFrom(stage) : stage,
  );
  for (const [index, stage] of stages.entries()) {
    if (!probe.isNodeStream(stage) && !probe.isWebStream(stage)) continue;
    if (index < last && !canRead(stage))
      throw new ERR_INVALID_ARG_VALUE(`streams[${index}]`, given[index], "must be readable");
    if (index > 0 && !canWrite(stage))
      throw new ERR_INVALID_ARG_VALUE(`streams[${index}]`, given[index], "must be writable");
  }

  const closing = new Latch();
  let isOver = false;
  const head = stages[0];
  const tail = runPipeline(stages, (error) => {
    isOver = true;
    if (closing.isHeld) closing.release(error);
    else if (error || (!readable && !writable)) duplex.destroy(error);
  });
  const [writable, readable] = [canWrite(head), canRead(tail)];
  const duplex: Duplex = new Duplex({
    readable,
    writable,
    writableObjectMode: !!(head as Writable | undefined)?.writableObjectMode,
    readableObjectMode: !!(tail as Readable | undefined)?.readableObjectMode,
    destroy(cause, done) {
      if (isOver) return done(cause);
      closing.hold(done);
      destroyAny(probe.isNodeStream(tail) ? tail : probe.isNodeStream(head) && head, cause || new AbortError());
      if (!probe.isNodeStream(tail)) closing.release(cause);
    },
  });

  if (writable) {
    if (probe.isNodeStream(head)) forwardWrites(duplex, head as Writable);
    else forwardToWebWriter(duplex, (sideOf(head, "writable") as WritableStream).getWriter());
    // Writing has finished only when the data has come out at the far end.
    const endHead = duplex._final!;
    const finishing = new Latch();
    let isFlushed = false;
    duplex._final = (done) => {
      if (isFlushed) done();
      else finishing.hold(done);
      endHead.call(duplex, (error) => error && finishing.release(error));
    };
    finished(sideOf(tail, "readable"), () => {
      isFlushed = true;
      finishing.release();
    });
  }
  if (readable) {
    if (probe.isNodeStream(tail)) forwardReads(duplex, tail as Readable);
    else pullFromWebReader(duplex, (sideOf(tail, "readable") as ReadableStream).getReader());
  }
  return duplex;
}
