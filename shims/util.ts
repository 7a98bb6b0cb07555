import { builtins } from "internal/builtins";
import { errnoMessage, errnoName, systemErrors } from "internal/errno";
import { ERR_INVALID_ARG_TYPE, ERR_MISSING_ARGS, ERR_OUT_OF_RANGE, errnoException } from "internal/errors";
import { kResistStopPropagation } from "internal/events/abort";
import { process } from "internal/process/object";
import { signalNumbers } from "internal/signal_names";
import { unavailableFunctions } from "internal/unavailable";
import { stripEscapes } from "internal/util/ansi";
import { type CallSite, callSites } from "internal/util/call_sites";
import { debuglog } from "internal/util/debuglog";
import { isDeepStrictEqual } from "internal/util/deep_equal";
import { deprecate } from "internal/util/deprecate";
import { diff } from "internal/util/diff";
import { format, formatWithOptions } from "internal/util/format";
import { inspect } from "internal/util/inspect";
import { MIMEParams, MIMEType } from "internal/util/mime";
import { parseArgs } from "internal/util/parse_args";
import { parseEnv } from "internal/util/parse_env";
import { callbackify, promisify } from "internal/util/promisify";
import { styleText } from "internal/util/style_text";
import * as validate from "internal/validate";
import { AbortController, type AbortSignal, isAbortSignal } from "internal/web/abort";
import { TextDecoder, TextEncoder } from "internal/web/encoding";
import { markTransferable } from "internal/web/transfer";
import types from "util/types";

const MOST_CALL_SITES = 200;

function inherits(child: Function, parent: Function): void {
  if (child === undefined || child === null) throw new ERR_INVALID_ARG_TYPE("ctor", "Function", child);
  if (parent === undefined || parent === null) throw new ERR_INVALID_ARG_TYPE("superCtor", "Function", parent);
  if (parent.prototype === undefined) throw new ERR_INVALID_ARG_TYPE("superCtor.prototype", "Object", undefined);
  Object.defineProperty(child, "super_", { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

function _extend(target: object, source: unknown): object {
  return typeof source === "object" && source !== null
    ? Object.assign(target, Object.fromEntries(Object.entries(source)))
    : target;
}

function checkedErrno(status: unknown): number {
  validate.assertNumber(status, "err");
  if (status >= 0 || !Number.isSafeInteger(status)) throw new ERR_OUT_OF_RANGE("err", "a negative integer", status);
  return status;
}

function _exceptionWithHostPort(
  status: number,
  syscall: string,
  address?: string,
  port?: number,
  local?: string,
): Error {
  const place = `${address ?? ""}${port ? `:${port}` : ""}${local ? ` - Local (${local})` : ""}`;
  return Object.assign(errnoException(checkedErrno(status), syscall, place), port ? { address, port } : { address });
}

interface SourceMaps {
  findSourceMap(file: string): { findEntry(line: number, column: number): Record<string, unknown> } | undefined;
}

function describeSite(site: CallSite, followsSourceMap: boolean): object {
  const file = site.getFileName() ?? "";
  const line = site.getLineNumber() ?? 0;
  const column = site.getColumnNumber() ?? 0;
  const map = followsSourceMap ? (builtins.get("module") as SourceMaps).findSourceMap(file) : undefined;
  const {
    originalSource = file,
    originalLine = line - 1,
    originalColumn = column - 1,
  } = map?.findEntry(line - 1, column - 1) ?? {};
  return Object.assign(Object.create(null), {
    functionName: site.getFunctionName() ?? "",
    // The engine does not number scripts, and a name is as good an identity.
    scriptId: file,
    scriptName: originalSource,
    lineNumber: Number(originalLine) + 1,
    columnNumber: Number(originalColumn) + 1,
    column: Number(originalColumn) + 1,
  });
}

function getCallSites(count: unknown = 10, options?: unknown): object[] {
  if (options === undefined) return typeof count === "object" ? sitesWith(10, count) : sitesWith(count, {});
  return sitesWith(count, options);
}

function sitesWith(count: unknown, options: unknown): object[] {
  validate.assertObject(options, "options");
  const { sourceMap = Boolean(process.sourceMapsEnabled) } = options;
  validate.assertBoolean(sourceMap, "options.sourceMap");
  validate.assertNumber(count, "frameCount", 1, MOST_CALL_SITES);
  return callSites(Math.floor(count), getCallSites).map((site) => describeSite(site, sourceMap));
}

function stripVTControlCharacters(text: string): string {
  validate.assertString(text, "str");
  return stripEscapes(text);
}

function toUSVString(text: unknown): string {
  if (arguments.length === 0) throw new ERR_MISSING_ARGS("input");
  return `${text}`.toWellFormed();
}

function transferableAbortSignal(signal: AbortSignal): AbortSignal {
  if (!isAbortSignal(signal)) throw new ERR_INVALID_ARG_TYPE("signal", "AbortSignal", signal);
  return markTransferable(signal);
}

function transferableAbortController(): AbortController {
  const controller = new AbortController();
  markTransferable(controller.signal);
  return controller;
}

const onceCollected = new FinalizationRegistry<() => void>((cleanUp) => cleanUp());

/** Once `resource` has been collected, the signal is no longer watched. */
function watchAbort(signal: validate.SignalLike, resource: WeakRef<object>, resolve: () => void): () => void {
  const listener = (): void => resource.deref() && resolve();
  signal.addEventListener("abort", listener, { once: true, [kResistStopPropagation]: true });
  return () => signal.removeEventListener("abort", listener);
}

async function aborted(signal: validate.SignalLike, resource: object): Promise<void> {
  if (signal === undefined) throw new ERR_INVALID_ARG_TYPE("signal", "AbortSignal", signal);
  validate.assertAbortSignal(signal, "signal");
  if (Object(resource) !== resource) throw new ERR_INVALID_ARG_TYPE("resource", "Object", resource);
  if (signal.aborted) return;
  const { promise, resolve } = Promise.withResolvers<void>();
  onceCollected.register(resource, watchAbort(signal, new WeakRef(resource), resolve));
  return promise;
}

function convertProcessSignalToExitCode(name: string): number {
  validate.assertOneOf(name, "signalCode", Object.keys(signalNumbers));
  return 128 + signalNumbers[name];
}

export default {
  _errnoException: (status: number, syscall: string, suffix?: string): Error =>
    errnoException(checkedErrno(status), syscall, suffix),
  _exceptionWithHostPort,
  _extend: deprecate(_extend, "The `util._extend` API is deprecated. Please use Object.assign() instead.", "DEP0060"),
  callbackify,
  convertProcessSignalToExitCode,
  debug: debuglog,
  debuglog,
  deprecate,
  format,
  styleText,
  formatWithOptions,
  getCallSites,
  getSystemErrorMap: () => new Map(Array.from(systemErrors, ([status, entry]) => [status, [...entry]])),
  getSystemErrorName: (status: number): string => errnoName(checkedErrno(status)),
  getSystemErrorMessage: (status: number): string => errnoMessage(checkedErrno(status)),
  inherits,
  inspect,
  isArray: deprecate(
    Array.isArray,
    "The `util.isArray` API is deprecated. Please use `Array.isArray()` instead.",
    "DEP0044",
  ),
  isDeepStrictEqual,
  promisify,
  stripVTControlCharacters,
  toUSVString,
  transferableAbortSignal,
  transferableAbortController,
  aborted,
  types,
  parseEnv,
  parseArgs,
  TextDecoder,
  TextEncoder,
  MIMEType,
  MIMEParams,
  diff,
  ...unavailableFunctions("util", ["setTraceSigInt"]),
};
