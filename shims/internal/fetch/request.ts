import { shapeAsWebInterface } from "internal/define";
import { extractBody, includeBody, type Message } from "internal/fetch/body";
import { fillHeaders, HeaderList, type Headers, headersFor } from "internal/fetch/headers";
import { kInspect, requireArguments, toChoice, toDictionary } from "internal/fetch/idl";
import { isToken } from "internal/http/fields";
import { URL } from "internal/url/url";
import { inspect } from "internal/util/inspect";
import { assertAbortSignal, type SignalLike } from "internal/validate";
import { AbortController, type AbortSignal } from "internal/web/abort";

/** The first of each is the default. */
const CHOICES = {
  mode: ["cors", "same-origin", "no-cors"],
  credentials: ["same-origin", "omit", "include"],
  cache: ["default", "no-store", "reload", "no-cache", "force-cache", "only-if-cached"],
  redirect: ["follow", "manual", "error"],
  referrerPolicy: [
    "",
    "no-referrer",
    "no-referrer-when-downgrade",
    "same-origin",
    "origin",
    "strict-origin",
    "origin-when-cross-origin",
    "strict-origin-when-cross-origin",
    "unsafe-url",
  ],
};
const CHOICE_NAMES = Object.keys(CHOICES) as (keyof typeof CHOICES)[];

export interface RequestState extends Message, Record<keyof typeof CHOICES, string> {
  url: URL;
  method: string;
  referrer: string;
  integrity: string;
  keepalive: boolean;
  /** The signal that the request follows. */
  signal: SignalLike | undefined;
  dispatcher: unknown;
}

const DEFAULTS = {
  ...(Object.fromEntries(CHOICE_NAMES.map((name) => [name, CHOICES[name][0]])) as Record<keyof typeof CHOICES, string>),
  method: "GET",
  referrer: "about:client",
  integrity: "",
  keepalive: false,
  signal: undefined,
  dispatcher: undefined,
  body: null,
};

export function parseUrl(input: unknown, base?: URL): URL {
  try {
    return new URL(`${input}`, base);
  } catch (cause) {
    throw new TypeError(`Failed to parse URL from ${input}`, { cause });
  }
}

function toMethod(given: unknown): string {
  const method = `${given}`;
  if (!isToken(method)) throw new TypeError(`'${method}' is not a valid HTTP method.`);
  if (/^(?:CONNECT|TRACE|TRACK)$/i.test(method)) throw new TypeError(`'${method}' HTTP method is unsupported.`);
  return /^(?:DELETE|GET|HEAD|OPTIONS|POST|PUT)$/i.test(method) ? method.toUpperCase() : method;
}

function applyInit(state: RequestState, init: Record<string, unknown>): void {
  for (const name of CHOICE_NAMES)
    if (init[name] !== undefined) state[name] = toChoice(init[name], CHOICES[name], "Request constructor");
  if (init.method !== undefined) state.method = toMethod(init.method);
  if (init.referrer !== undefined) state.referrer = init.referrer === "" ? "" : parseUrl(init.referrer).href;
  if (init.integrity !== undefined) state.integrity = `${init.integrity}`;
  if (init.keepalive !== undefined) state.keepalive = Boolean(init.keepalive);
  if (init.headers !== undefined) state.headers = fillHeaders(new HeaderList(), init.headers);
  if (init.dispatcher !== undefined) state.dispatcher = init.dispatcher;
  if (init.signal === undefined) return;
  const signal = init.signal ?? undefined;
  assertAbortSignal(signal, "init.signal");
  state.signal = signal;
}

function applyBody(state: RequestState, init: Record<string, unknown>): void {
  const isGiven = init.body !== undefined && init.body !== null;
  if ((isGiven || state.body) && (state.method === "GET" || state.method === "HEAD")) {
    throw new TypeError("Request with GET/HEAD method cannot have body.");
  }
  if (isGiven) {
    state.body = extractBody(init.body, state.headers);
    if (state.body.source === undefined && init.duplex === undefined) {
      throw new TypeError("RequestInit: duplex option is required when sending a body.");
    }
  } else if (state.body) {
    if (state.body.isUnusable)
      throw new TypeError("Cannot construct a Request with a Request object that has already been used.");
    state.body = state.body.transfer();
  }
}

export let stateOfRequest: (request: Request) => RequestState;

export class Request {
  #state: RequestState;
  #headers: Headers | undefined;
  #signal: AbortSignal | undefined;

  static {
    stateOfRequest = (request) => request.#state;
    includeBody(Request, stateOfRequest);
    for (const name of ["method", "referrer", "integrity", "keepalive", ...CHOICE_NAMES] as const) {
      Object.defineProperty(this.prototype, name, {
        get(this: Request) {
          return this.#state[name];
        },
        configurable: true,
      });
    }
    const fixed = { destination: "", duplex: "half", isReloadNavigation: false, isHistoryNavigation: false };
    for (const [name, value] of Object.entries(fixed))
      Object.defineProperty(this.prototype, name, { get: () => value, configurable: true });
  }

  constructor(input: unknown, given: unknown = undefined) {
    requireArguments(arguments.length, 1, "Request constructor");
    const init = toDictionary(given, "Request constructor");
    const source = typeof input === "object" && input !== null && #state in input ? input.#state : undefined;
    const state: RequestState = source
      ? { ...source, headers: new HeaderList().appendAll(source.headers) }
      : { ...DEFAULTS, url: parseUrl(input), headers: new HeaderList() };
    if (state.url.username || state.url.password) {
      throw new TypeError(`Request cannot be constructed from a URL that includes credentials: ${input}`);
    }
    applyInit(state, init);
    applyBody(state, init);
    this.#state = state;
  }

  get url(): string {
    return this.#state.url.href;
  }

  get headers(): Headers {
    return (this.#headers ??= headersFor(this.#state.headers));
  }

  get signal(): AbortSignal {
    if (this.#signal) return this.#signal;
    const controller = new AbortController();
    const source = this.#state.signal;
    if (source?.aborted) controller.abort(source.reason);
    else source?.addEventListener("abort", () => controller.abort(source.reason), { once: true });
    return (this.#signal = controller.signal);
  }

  clone(): Request {
    const state = this.#state;
    if (state.body?.isUnusable) throw new TypeError("unusable");
    const copy = new Request(state.url);
    copy.#state = { ...state, headers: new HeaderList().appendAll(state.headers), body: state.body?.clone() ?? null };
    return copy;
  }

  [kInspect](_depth: number, options: object): string {
    const names =
      `method url headers destination referrer referrerPolicy mode credentials cache redirect integrity keepalive
      isReloadNavigation isHistoryNavigation signal`.split(/\s+/);
    return `Request ${inspect(Object.fromEntries(names.map((name) => [name, Reflect.get(this, name)])), options)}`;
  }
}

shapeAsWebInterface(Request);
